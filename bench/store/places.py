"""Where things are: a run folder's own files, its earlier runs, and its store."""

import os
import re
from pathlib import Path

from bench.store.records import STORE, Store
from bench.store.summary import Summary

EARLIER = "earlier"
SOURCES = "sources"
READINGS = "readings.zip"
_EARLIER_NAME = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d(_\d+)?")
_EXPORT_LINK = re.compile(  # a bracket in a user's own text has a backslash before it
    r"(?<!\\)\]\((figures/[a-z0-9-]+\.(?:pdf|png)|tables/[a-z0-9-]+\.(?:tex|csv))\)"
)


def is_earlier(folder: Path) -> bool:
    """Return whether a run folder is one that a later run moved aside."""
    return folder.parent.name == EARLIER and bool(_EARLIER_NAME.fullmatch(folder.name))


def home_of(folder: Path) -> Path:
    """Return the folder that a run was written to, which is where its relative paths start."""
    real = folder.resolve()
    return real.parents[1] if is_earlier(real) else real


def store_of(folder: Path) -> Store:
    """Return the store of the `--out` that holds a run folder. The store may not exist."""
    typed = Path(os.path.abspath(folder))  # noqa: PTH100, since this must not follow links
    outs = [typed.parent.parent, *home_of(folder).parents[:3], *typed.parents[:4]]
    return Store(next((out for out in outs if (out / STORE).is_dir()), outs[0]) / STORE)


def copy_of(folder: Path, summary: Summary, original: Path) -> Path | None:
    """Return a run's own copy of a plug-in's file or folder, if it has one."""
    if summary.provenance is None:
        return None
    root = (home_of(folder) / summary.provenance.sources_root).resolve()
    if not original.resolve().is_relative_to(root):
        return None
    copy = folder / SOURCES / original.resolve().relative_to(root)
    return copy if copy.exists() else None


def exported_files(folder: Path) -> set[str]:
    """Return the figures and tables that `report.md` links to. Any others are the user's own."""
    path = folder / "report.md"
    text = path.read_text("utf-8", "replace") if path.is_file() else ""
    return set(_EXPORT_LINK.findall(text))

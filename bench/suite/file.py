"""Find a suite's file and apply the overrides. Needs no torch, so refusals here are instant."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.errors import BadInput, unknown
from bench.refs.builtins import shipped_suites
from bench.suite.document import Document, match, read_document
from bench.suite.overrides import apply_profile, apply_sets
from bench.suite.schema import MOST_TRIALS, SuiteEntry, check


@dataclass(frozen=True)
class SuiteFile:
    entry: SuiteEntry
    name: str
    profile: str
    folders: list[Path]  # where its relative paths start
    document: Document
    command: str  # that opens the same suite; it names no folder of this machine


def open_suite(
    suite: str | Path,
    profile: str | None = None,
    sets: Sequence[str] = (),
    seeds: int | None = None,
) -> SuiteFile:
    path = _locate(Path(suite))
    document = read_document(path, str(suite))
    if not isinstance(document.value, dict):
        raise BadInput(f"{suite}: a suite is a map with keys such as `models:` and `claims:`.")
    profile = apply_profile(document, profile)
    apply_sets(document, [*([] if seeds is None else [f"seeds={seeds}"]), *sets])
    entry = check(SuiteEntry, document.value, (), document)
    if entry is None:
        raise BadInput(*document.problems)
    trials = entry.seeds * len(entry.models) * max(len(entry.regimes), 1)
    if trials > MOST_TRIALS:
        document.complain(
            ("seeds",),
            f"seeds × models × regimes makes {trials:,} trials, past the limit of {MOST_TRIALS:,}.",
        )
        document.raise_problems()
    # A path typed on the command line may also start where the user stands.
    folders = [path.resolve().parent, *([Path.cwd()] if sets else [])]
    words = ["bench", "run", path.name if Path(suite).is_absolute() else str(suite)]
    words += ["--profile", profile, *([] if seeds is None else ["--seeds", str(seeds)])]
    words += [word for setting in sets for word in ("--set", setting)]
    name = entry.name.strip() or path.stem
    return SuiteFile(entry, name, profile, folders, document, shlex.join(words))


def _locate(path: Path) -> Path:
    if path.is_file():
        return path
    shipped = shipped_suites()
    name = match(path.stem, shipped)
    if name and str(path.parent) in (".", "suites") and path.suffix in ("", ".yaml"):
        return shipped[name]
    raise BadInput(f"{path}: no such file, and {unknown('shipped suite', path.stem, shipped)}")

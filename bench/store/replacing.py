"""Replace a run folder whole or not at all, and keep the run that it held.

The new run is written to `.NAME.swap/new` beside the folder. Renaming the folder to
`.NAME.swap/old` commits the swap. Every later step is a rename that can be taken up again, so
whoever next opens the folder finishes a swap that was killed.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock

from bench.errors import BadInput
from bench.store.files import write_whole
from bench.store.places import EARLIER, READINGS, SOURCES, exported_files, store_of

SWAP = ".swap"
_FILES = {"run.json", "verdicts.json", "exhibits.json", "metrics.csv", "suite.yaml", READINGS}
_REPORTS = {"report.html", "report.md"}
_CURVES = "tensorboard/*/events.out.tfevents.*"


@dataclass
class Swap:
    """A run folder that is being replaced."""

    draft: Path
    """The empty folder to write the new run into."""
    earlier: Path | None = None
    """After the swap: where the earlier run went, unless there was none or it was the same."""


def check_replaceable(folder: Path) -> None:
    """Refuse a run folder that could not be replaced once the training is done."""
    recover(folder)
    real, earlier = folder.resolve(), folder / EARLIER
    if earlier.is_symlink() or earlier.is_file():
        raise BadInput(f"{earlier} is in the way of the earlier runs. Move it, or change --out.")
    if real.exists() and (os.path.ismount(real) or not os.access(real.parent, os.W_OK)):
        raise BadInput(
            f"{folder} can't be replaced, because it is a mount point or {real.parent} is "
            "read-only. Change --out."
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes from replacing a run folder, or writing its report, meanwhile."""
    root = store_of(folder).root.resolve()
    with ExitStack() as stack:
        if root.is_dir():
            with suppress(OSError):  # a read-only store
                stack.enter_context(FileLock(root / "reports.lock", is_singleton=True))
        yield


@contextmanager
def replacing(folder: Path) -> Iterator[Swap]:
    """Give a draft that takes the folder's place, unless the block raises an error."""
    with locked(folder):
        _finish(folder)
        real, cwd = folder.resolve(), Path.cwd()
        swap = Swap(_workspace(real) / "new")
        swap.draft.mkdir(parents=True)
        real.mkdir(exist_ok=True)
        shutil.copymode(real, swap.draft)
        try:
            yield swap
            real.rename(_workspace(real) / "old")
        except OSError as error:  # a full disk or, on Windows, a file that is open
            raise BadInput(
                f"{folder} can't be replaced, and was left as it was: {error}. The trials are "
                "stored, so running the command again will train nothing."
            ) from None
        finally:
            name = _finish(real)
        if cwd.is_relative_to(real):  # the working directory went with the old folder
            os.chdir(cwd if cwd.is_dir() else real)
        swap.earlier = folder / EARLIER / name if name else None


def is_workspace(path: Path) -> bool:
    """Return whether a folder belongs to a swap. No suite's folder starts with a dot."""
    return path.name.startswith(".") and path.name.endswith(SWAP)


def folder_replaced_by(draft: Path) -> Path:
    """Return the run folder whose place a draft will take."""
    return draft.parent.with_name(draft.parent.name[1 : -len(SWAP)])


def keep_first_account(draft: Path) -> None:
    """If a draft only repeats the run that it will replace, give it that run's `run.json`.

    The date, the commits and the command then stay those of the run that made the results.
    """
    if is_workspace(draft.parent) and _identity(first := folder_replaced_by(draft)) == _identity(
        draft
    ):
        write_whole(draft / "run.json", (first / "run.json").read_bytes())


def recover(folder: Path) -> None:
    """Finish a swap of this folder that was committed and then killed, if there is one."""
    if (_workspace(folder.resolve()) / "old").exists():
        with locked(folder):
            _finish(folder)


def remove_run(folder: Path) -> None:
    """Delete a run's own files, and its folder unless the user keeps something else there."""
    for name in sorted(_own_files(folder), key=lambda name: name != "run.json"):
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            with suppress(OSError):
                (folder / name).unlink()
    for path in [*sorted(folder.rglob("*"), reverse=True), folder, folder.parent]:
        with suppress(OSError):
            path.rmdir()


def _workspace(real: Path) -> Path:
    return real.with_name(f".{real.name}{SWAP}")


def _finish(folder: Path) -> str | None:
    """Complete a committed swap or discard any other. Return the earlier run's new name."""
    real = folder.resolve()
    work, name = _workspace(real), None
    old, new = work / "old", work / "new"
    if old.exists():
        if new.exists():
            _move(new, real, except_for=set())
        own, same = _own_files(old), _identity(old) == _identity(real)
        if same:  # curves that this run did not write again still describe it
            own -= {curve for curve in _curves(old) if not (real / curve).parent.exists()}
        _move(old, real, except_for={old / file for file in own})
        left = {path.relative_to(old).as_posix() for path in old.rglob("*") if not _is_dir(path)}
        if left - own or (left and not same):
            name = _earlier_name(old, real / EARLIER)
            (real / EARLIER).mkdir(exist_ok=True)
        old.rename(real / EARLIER / name if name else work / "discarded")
    if work.exists():
        shutil.rmtree(work, ignore_errors=True)
    return name


def _move(source: Path, target: Path, except_for: set[Path]) -> None:
    """Move a file or a tree. Whatever would overwrite something stays where it is."""
    if not os.path.lexists(target) and not any(p.is_relative_to(source) for p in except_for):
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)
    elif _is_dir(source) and (_is_dir(target) or not os.path.lexists(target)):
        for entry in list(source.iterdir()):
            _move(entry, target / entry.name, except_for)


def _is_dir(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _own_files(folder: Path) -> set[str]:
    """Return the files that a run wrote, as opposed to those that the user put there."""
    sources = {f"{SOURCES}/{name}" for name in _provenance(folder).get("sources", {})}
    return _FILES | _REPORTS | exported_files(folder) | sources | _curves(folder)


def _curves(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.glob(_CURVES)}


def _provenance(folder: Path) -> dict[str, Any]:
    """Read the provenance leniently, because the folder may be damaged or of any format."""
    try:
        return dict(json.loads((folder / "run.json").read_bytes())["provenance"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _identity(folder: Path) -> object:
    """Return what two runs have in common when one only repeats the other."""
    try:
        run = json.loads((folder / "run.json").read_bytes())
        run["command"] = None
        run["failures"] = [failure | {"detail": None} for failure in run["failures"]]
        run["provenance"] = [
            _provenance(folder).get(key) for key in ("data", "sources", "sources_root")
        ]
        return run, (folder / "suite.yaml").read_bytes(), (folder / "verdicts.json").read_bytes()
    except (OSError, ValueError, KeyError, TypeError):
        return object()  # which equals nothing


def _earlier_name(run: Path, earlier: Path) -> str:
    """Name a run by when it started or, if it doesn't say, by when it was written."""
    try:
        moment = datetime.fromisoformat(_provenance(run)["started"])
    except (KeyError, TypeError, ValueError):
        written = run / "run.json" if (run / "run.json").exists() else run
        moment = datetime.fromtimestamp(written.stat().st_mtime, UTC)
    stamp = f"{moment:%Y-%m-%d_%H-%M-%S}"
    names = (stamp if number == 1 else f"{stamp}_{number}" for number in count(1))
    return next(name for name in names if not os.path.lexists(earlier / name))

"""Find a suite's file and apply the overrides. Needs no torch, so refusals here are instant."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.errors import BadInput, unknown
from bench.names import match
from bench.suite.command import Command
from bench.suite.document import Document
from bench.suite.merge import drop_stars
from bench.suite.overrides import apply_sets, combine
from bench.suite.parents import lineage
from bench.suite.schema import MOST_TRIALS, SuiteEntry, check
from bench.suite.shipped import shipped_suites


@dataclass(frozen=True)
class SuiteFile:
    entry: SuiteEntry
    name: str
    profile: str
    profiles: list[str]
    folders: list[Path]  # where its relative paths start
    document: Document
    command: Command  # that opens the same suite
    files: list[Path]  # its parents, and last itself

    @property
    def source(self) -> str:
        return self.document.source

    @property
    def about(self) -> str:
        return self.entry.about


def open_suite(
    suite: str | Path,
    profile: str | None = None,
    sets: Sequence[str] = (),
    seeds: int | Sequence[int] | None = None,
    first_seed: int | None = None,
) -> SuiteFile:
    path = _locate(Path(suite))
    files = lineage(path, str(suite))
    document, profile, profiles = combine([*files.values()], profile)
    looks = None if seeds is None else tuple(seeds) if isinstance(seeds, Sequence) else (seeds,)
    flags = {"seeds": list(looks) if looks and looks[1:] else looks and looks[0]}
    flags |= {"first_seed": first_seed}
    apply_sets(document, [*(f"{k}={v}" for k, v in flags.items() if v is not None), *sets])
    drop_stars(document)
    entry = check(SuiteEntry, document.value, (), document)
    if entry is None:
        raise BadInput(*document.problems)
    arms = len(entry.models) * max(len(entry.regimes), 1)
    if entry.seeds[-1] * arms > MOST_TRIALS:
        document.complain(
            ("seeds",),
            f"seeds × models × regimes makes {entry.seeds[-1] * arms:,} trials, past the limit of "
            f"{MOST_TRIALS:,}.",
        )
        document.raise_problems()
    # A path typed on the command line may also start where the user stands.
    folders = [path.resolve().parent, *([Path.cwd()] if sets else [])]
    typed = path.name if Path(suite).is_absolute() else str(suite)
    command = Command(typed, profile, looks, first_seed, tuple(sets))
    name = entry.name.strip() or path.stem
    if any("\ud800" <= character <= "\udfff" for character in name + str(command)):
        raise BadInput(
            f"{str(suite)!a}: its path is not UTF-8, so no report could name it. Rename it."
        )
    return SuiteFile(entry, name, profile, profiles, folders, document, command, [*files])


def _locate(path: Path) -> Path:
    if path.is_file():
        return path
    shipped = shipped_suites()
    name = match(path.stem, shipped)
    if name and str(path.parent) in (".", "suites") and path.suffix in ("", ".yaml"):
        return shipped[name]
    raise BadInput(f"{path}: no such file, and {unknown('shipped suite', path.stem, shipped)}")

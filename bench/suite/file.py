"""Find a suite's file, parse it and merge its layers. No model or plug-in is imported yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from os import PathLike
from pathlib import Path
from typing import Any

from bench.errors import BadInput, unknown
from bench.names import folder_name, match
from bench.suite import layers
from bench.suite.command import Command
from bench.suite.grid import MOST_POINTS, grid_of
from bench.suite.merge import merge
from bench.suite.node import Node, Origin
from bench.suite.problems import Problems
from bench.suite.schema import MOST_TRIALS, SuiteEntry, check
from bench.suite.shipped import shipped_suites
from bench.suite.spelling import FILE_KEYS, SECTIONS

# A dict stands for a file in the working directory, with this ending after the suite's name. That
# file never exists. It decides where paths start, and where the dict's tuned choices are saved.
UNNAMED = ".python.yaml"


@dataclass(frozen=True)
class SuiteFile:
    """A suite after the merge, before anything is imported."""

    name: str
    about: str
    source: str  # its path or shipped name, as the user typed it
    profile: str
    profiles: tuple[str, ...]
    looks: tuple[int, ...]  # the seeds at each look
    first_seed: int
    only: tuple[str, ...]  # the models to run, as typed. It is empty for all
    showcase: dict[str, float]
    command: Command  # that opens the same suite
    files: tuple[Path, ...]  # its parents, and last itself
    folders: tuple[Path, ...]  # where its relative paths start
    tree: Node
    changed_at: int  # the highest rank of a layer that changes an entry of some section
    faults: tuple[str, ...]  # found so far; `read_suite` reports them with its own


def open_suite(
    suite: str | Path | Mapping[str, Any],
    profile: str | None = None,
    sets: Sequence[str] = (),
    seeds: int | Sequence[int] | None = None,
    first_seed: int | None = None,
) -> SuiteFile:
    """Merge a suite with its parents, one profile and the overrides of the command line."""
    path, suite, values = _given(suite)
    problems = Problems(Node(None, Origin(suite)))
    files = layers.read_files(path, suite, problems, values)
    profiles = layers.read_profiles([*files.values()], problems)
    if (chosen := match(profile or layers.DEFAULT_PROFILE, profiles)) is None:
        raise BadInput(f"{suite}: --profile: {unknown('profile', profile, profiles)}")

    looks = None if seeds is None else tuple(seeds) if isinstance(seeds, Sequence) else (seeds,)
    flags = {
        "seeds": looks and (looks[0] if len(looks) == 1 else [*looks]),
        "first_seed": first_seed,
    }
    settings = [*(f"{key}={value}" for key, value in flags.items() if value is not None), *sets]
    own = files[path.resolve()].origin
    # A path that is typed on the command line may also start where the user stands.
    typed = replace(own, folders=(*own.folders, Path.cwd())) if sets else own
    overrides = [layers.read_set(setting, SuiteEntry, typed, problems) for setting in settings]
    overrides.sort(key=layers.has_star, reverse=True)  # an entry's own key wins in either order

    bodies = [file.without(*FILE_KEYS) for file in files.values()]
    stack = sorted([*bodies, *profiles[chosen], *overrides], key=lambda layer: layer.origin.rank)
    # A parent's `only` would leave out every model that its child adds.
    stack = [layer.without("only") if layer.origin.rank < 0 else layer for layer in stack]
    layers.check_removals(stack, [one for each in profiles.values() for one in each], problems)
    tree = Node(merge(stack).value, own)
    entry = check(SuiteEntry, tree, problems)
    _require_few_trials(tree, entry.seeds[-1], problems)

    name = entry.name.strip() or (path.stem if values is None else "python")
    shown = path.name if Path(suite).is_absolute() else suite
    command = Command(shown, chosen, looks, first_seed, tuple(sets), from_python=values is not None)
    if any("\ud800" <= character <= "\udfff" for character in name + str(command)):
        raise BadInput(f"{suite!a}: its path is not UTF-8, so no report could name it. Rename it.")
    return SuiteFile(
        name=name,
        about=entry.about,
        source=suite,
        profile=chosen,
        profiles=tuple(profiles),
        looks=tuple(entry.seeds),
        first_seed=entry.first_seed,
        only=tuple(entry.only or ()),
        showcase={name: x for name, x in entry.showcase.items() if x is not None},
        command=command,
        files=tuple(files),
        folders=typed.folders,
        tree=tree,
        changed_at=max(layer.origin.rank for layer in stack if layer.only(SECTIONS).entries),
        faults=tuple(problems.messages),
    )


def _given(suite: object) -> tuple[Path, str, Any]:
    """Return a suite's path, its name in messages and, if it is a dict, its values."""
    if isinstance(suite, str | PathLike):
        return _locate(Path(suite)), str(suite), None
    if not isinstance(suite, Mapping):
        raise BadInput(
            f"a suite is a path, a shipped name or a dict, not a {type(suite).__name__}. To try "
            'a class, write {"extends": "digits", "models": {"mine": {"use": Net}}}.'
        )
    from bench.suite.python import from_python  # it imports torch

    values = from_python(suite, "suite")
    name = str(values.get(match("name", values)) or "").strip()
    return Path.cwd() / (folder_name(name) + UNNAMED), "suite", values


def _locate(path: Path) -> Path:
    if path.is_file():
        return path
    shipped = shipped_suites()
    name = match(path.stem, shipped)
    if name and str(path.parent) in (".", "suites") and path.suffix in ("", ".yaml"):
        return shipped[name]
    raise BadInput(f"{path}: no such file, and {unknown('shipped suite', path.stem, shipped)}")


def _require_few_trials(tree: Node, seeds: int, problems: Problems) -> None:
    """Refuse a suite past the limits before its grids are expanded."""
    models = 0
    for model in tree.at("models").entries.values():
        points = prod(len(axis.items) for axis in grid_of(tree, model).values())
        if points > MOST_POINTS:
            problem = f"it has {points:,} points, past the limit of {MOST_POINTS:,}."
            problems.refuse(model.at("grid"), problem)
        models += points
    asked = [(seeds, tree.at("seeds"))]
    for claim in tree.at("claims").entries.values():
        asked += [(x.value, x) for x in claim.at("seeds").items if isinstance(x.value, int)]
    seeds, node = max(asked, key=lambda pair: pair[0])
    if (trials := seeds * models * len(tree.at("regimes").entries)) > MOST_TRIALS:
        problems.refuse(
            node,
            f"seeds × models × regimes makes {trials:,} trials, past the limit of "
            f"{MOST_TRIALS:,}. Each point of a grid counts as a model.",
        )

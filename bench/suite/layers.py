"""List the layers of a suite: its parents, itself, the profile of each, and every `--set`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.errors import BadInput, unknown
from bench.fields import Entry
from bench.names import match, matcher
from bench.refs.objects import LISTED_UNDER, LISTING
from bench.store.places import SOURCES, home_of
from bench.suite.merge import EVERY
from bench.suite.node import Node, Origin
from bench.suite.parse import MOST_BYTES, MOST_DEPTH, parse
from bench.suite.problems import Problems
from bench.suite.schema import SuiteEntry
from bench.suite.shipped import shipped_parents
from bench.suite.spelling import SECTIONS, normalise

MOST_PARENTS = 16
DEFAULT_PROFILE = "quick"


def read_files(path: Path, source: str, problems: Problems, values: Any = None) -> dict[Path, Node]:
    """Read a suite and the files that it extends. The furthest parent comes first.

    A suite that was given as `values` stands for a file at `path`, which is not read.
    """
    files: dict[Path, Node] = {}
    while True:
        origin = Origin(source, rank=-len(files))
        is_given = values is not None and not files
        written = Node.of(values, origin) if is_given else _parse_file(path, origin, problems)
        file = _placed(normalise(written, SuiteEntry, problems), path, source)
        files[path.resolve()] = file.without("name") if files else file
        if (extends := file.at("extends")).value is None:
            return dict(reversed(files.items()))
        path, source = _locate_parent(extends, files, problems)
        if path.resolve() in files:
            names = [*(known.origin.place for known in files.values()), source]
            problems.refuse(extends, f"a cycle: {' extends '.join(names)}. Remove one `extends`.")


def _parse_file(path: Path, origin: Origin, problems: Problems) -> Node:
    try:
        with path.open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{origin.place}: {error.strerror}.") from None
    file = parse(content, origin, problems)
    if objects := [str(node.plain()) for node in file.at(LISTED_UNDER).items]:
        raise BadInput(
            f"{origin.place}: this suite was run from Python, and no file holds its objects: "
            f"{', '.join(objects)}. Run that script or notebook again. Or replace each with a "
            f"plug-in or a data file, and remove the key `{LISTED_UNDER}`; {SOURCES}/{LISTING} "
            "shows their code."
        )
    return file


def _placed(file: Node, path: Path, source: str) -> Node:
    """Tell each value of a suite where its relative paths start."""
    if not isinstance(file.value, dict):
        raise BadInput(f"{source}: a suite is a map with keys such as `models:` and `claims:`.")
    home = home_of(path.resolve().parent)  # a run's folder may have been moved into earlier/
    others = [os.path.normpath(home / str(node.value)) for node in file.at("paths_from").items]
    folders = (*(Path(other) for other in others if os.path.isdir(other)), home)  # noqa: PTH112
    return file.with_origins(lambda origin: replace(origin, folders=folders))


def _locate_parent(
    extends: Node, children: Mapping[Path, Node], problems: Problems
) -> tuple[Path, str]:
    """Find what the last of `children` extends: a file beside it, or a shipped suite."""
    if len(children) > MOST_PARENTS:
        problems.refuse(extends, f"past the limit of {MOST_PARENTS} parents.")
    if not (isinstance(typed := extends.value, str) and typed.isprintable()):
        problems.refuse(extends, "expected one shipped name, or one path.")
    folder, shipped = [*children][-1].parent, shipped_parents()
    # Unlike pathlib, os.path accepts any text without raising an error.
    path, stem = folder / os.path.expanduser(typed), typed.removesuffix(".yaml")  # noqa: PTH111
    if os.path.isfile(path):  # noqa: PTH113
        return path, typed
    if name := match(stem.removeprefix("suites/"), shipped):
        return shipped[name], shipped[name].name
    if os.path.isfile(f"{path}.yaml"):  # noqa: PTH113
        return Path(f"{path}.yaml"), f"{typed}.yaml"
    problems.refuse(
        extends, f"{path} does not exist, and {unknown('shipped suite', stem, shipped)}"
    )


def read_profiles(files: Sequence[Node], problems: Problems) -> dict[str, list[Node]]:
    """Gather each profile's layers from all files. A child removes a profile with null."""
    profiles: dict[str, list[Node]] = {DEFAULT_PROFILE: []}
    for file in files:
        own, find = file.at("profiles"), matcher(profiles)
        if not all(isinstance(node.value, dict | None) for node in [own, *own.entries.values()]):
            problems.refuse(own, "expected a map from each name to the keys that it changes.")
        for typed, profile in own.entries.items():
            if profile.value is None and (name := find(typed)):
                profiles.pop(name, None)
            else:
                layer = Node(profile.entries, profile.origin)
                profiles.setdefault(find(typed) or typed, []).append(layer)
    return {DEFAULT_PROFILE: []} | profiles


def read_set(setting: str, kind: type[Entry], origin: Origin, problems: Problems) -> Node:
    """Turn one `--set KEY=VALUE` into a layer over an entry of this kind."""
    dotted, equals, text = setting.partition("=")
    key = tuple(name.strip() for name in dotted.split("."))
    if not equals or not all(key) or len(key) > MOST_DEPTH or not dotted.isprintable():
        raise BadInput(f"--set {setting}: expected KEY=VALUE, such as train.epochs=1.")
    value = parse(text.encode(errors="surrogatepass"), Origin(f"--set {dotted}", key), problems)
    flag = replace(origin, place=f"{origin.place}, --set", rank=1)
    layer = value.under(*key).with_origins(lambda own: replace(flag, key=own.key))
    return normalise(layer, kind, problems)


def has_star(layer: Node) -> bool:
    """Say whether a layer writes "*" in some section."""
    return any(EVERY in layer.at(section).entries for section in SECTIONS)


def check_removals(layers: Sequence[Node], others: Sequence[Node], problems: Problems) -> None:
    """Refuse a null for an entry that no layer and no other profile defines: it is mistyped."""
    for section in SECTIONS:
        entries = [pair for one in [*layers, *others] for pair in one.at(section).entries.items()]
        known = [*layers[0].at(section).entries, *(n for n, x in entries if x.value is not None)]
        names = sorted({*known} - {EVERY})
        find = matcher({*names, *layers[0].at(section).entries, "plain", "clean"})
        for name, node in (pair for one in layers for pair in one.at(section).entries.items()):
            if node.value is None and not find(name):
                problem = unknown(section.removesuffix("s"), name, names)
                problems.add(node, f"null removes an entry, but this is an {problem}")

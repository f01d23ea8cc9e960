"""Find and open the run folders that a suite's `reference` and `--reference` name."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from bench.errors import BadInput, unknown
from bench.names import match
from bench.report.escape import one_line
from bench.report.live import Display
from bench.runner.settings import Settings
from bench.store.reference import Reference, open_reference
from bench.suite.file import SuiteFile
from bench.suite.node import Node, Origin
from bench.suite.problems import Problems
from bench.suite.shipped import shipped_references, shipped_suites


@dataclass(frozen=True)
class _Place:
    folder: Path
    shipped: str = ""  # its name, if it comes with the package


def open_references(
    file: SuiteFile, settings: Settings, display: Display, *, force: bool = False
) -> list[Reference]:
    """Open the suite's references, and then those of the command. With `force`, none is used."""
    flag = Origin("--reference", folders=(Path.cwd(),))
    nodes = [*file.tree.at("reference").items, *(Node(x, flag) for x in settings.references)]
    problems, places = Problems(file.tree), dict[_Place, Node]()
    for node in nodes:
        with problems.blaming(node):
            places.setdefault(_locate(node, file.profile), node)
    references = []
    for (place, node), name in zip(places.items(), _names([*places]), strict=True):
        with problems.blaming(node):
            references.append(open_reference(place.folder, name, packed=bool(place.shipped)))
    problems.raise_if_any()
    if references and force:
        display.warn("--force trains every trial here, so no reference is used.")
    return [] if force else references


def _locate(node: Node, profile: str) -> _Place:
    """Find a run folder or, if there is none of that name, a shipped reference."""
    is_text = isinstance(node.value, str | Path | int) and not isinstance(node.value, bool)
    if not (is_text and (typed := str(node.value)).strip() and typed.isprintable()):
        raise BadInput(
            f"expected a run folder, a shipped name, or a list of them; found {node.plain()!r:.60}."
        )
    # Unlike pathlib, os.path accepts any text without raising an error.
    paths = [start / os.path.expanduser(typed) for start in node.origin.folders]  # noqa: PTH111
    for path in paths:
        if os.path.lexists(path / "run.json"):
            return _Place(path.resolve())
    shipped = shipped_references()
    if name := match(typed, {*shipped_suites(), *shipped}):
        if profile in (profiles := shipped.get(name, {})):
            return _Place(profiles[profile], name)
        only = f" at the profile {profile}, only at {' and '.join(profiles)}" if profiles else ""
        raise BadInput(
            f"no readings of '{name}' ship with this package{only}. Name a run folder, such as the "
            f"one that `bench run {name}` writes, or remove the reference."
        )
    if found := next(filter(os.path.exists, paths), None):
        inside = sorted(p.parent for at in ("*", "*/*") for p in found.glob(f"{at}/run.json"))
        hint = ", ".join(str(typed / folder.relative_to(found)) for folder in inside[:5])
        hint = f"Try {one_line(hint)}" if hint else "`bench run` writes OUT/SUITE/PROFILE"
        raise BadInput(f"{typed} is not a run folder, as it has no run.json. {hint}.")
    other = f", and {unknown('shipped reference', typed, shipped)}" if shipped else "."
    raise BadInput(f"{os.path.normpath(paths[0])} does not exist{other}")


def _names(places: Sequence[_Place]) -> list[str]:
    """Name each folder by the end of its path, as a report may be published.

    That is OUT/SUITE/PROFILE, and more only where two folders would have the same name.
    """
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111
    inner = [
        p.folder.relative_to(home if home in p.folder.parents else p.folder.anchor) for p in places
    ]
    for length in count(3):
        ends = ["/".join(path.parts[-length:]) for path in inner]
        if len(set(ends)) == len(set(inner)):
            break
    texts = [one_line(end.encode(errors="replace").decode()) for end in ends]
    return [place.shipped or text for place, text in zip(places, texts, strict=True)]

"""Write a resolved suite as the `suite.yaml` of its run folder.

That file needs no parent, profile, `--set`, saved choice or reference, and running it plans the
same trials. If the suite holds Python objects, the file lists them, and running it is refused.
"""

import os
from collections.abc import Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from bench.refs.objects import LISTED_UNDER, PythonObject, objects_in
from bench.suite.choices import by_family
from bench.suite.file import SuiteFile
from bench.suite.grid import expand, grid_of
from bench.suite.node import Node
from bench.suite.problems import Problems
from bench.suite.recipes import is_fine_tuned
from bench.suite.schema import Map
from bench.suite.suite import Model, Suite


def as_yaml(file: SuiteFile, suite: Suite, folder: Path) -> str:
    """Return the text of a suite file that is to lie in `folder`."""
    models = {
        name: _model(file, suite, name, points) for name, points in by_family(suite.models).items()
    }
    tree = file.tree.updated({"models": file.tree.at("models").updated(models)})
    folders = [*dict.fromkeys([file.folders[0], *suite.starts.values()])]
    keys = {"name": suite.name} | _plain(tree.without("name", "reference"), suite, folders)
    if objects := [str(x) for x in objects_in(tree.plain()) if not _reference(x, suite)]:
        keys = {LISTED_UNDER: [*dict.fromkeys(objects)]} | keys
    if suite.starts:
        keys["paths_from"] = [_relative(start, folder.resolve()) for start in folders]
    _add_recipes(keys, suite)
    for claim in suite.claims:  # its `limit` names any check that was left out
        if claim.limit:
            keys["claims"][claim.family]["limit"] = claim.limit
    yaml, text = YAML(), StringIO()
    yaml.width, yaml.default_flow_style = 100, None
    yaml.representer.ignore_aliases = lambda _: True
    yaml.dump(keys, text)
    return text.getvalue()


def _model(file: SuiteFile, suite: Suite, family: str, members: dict[str, Model]) -> Node:
    """Return a model's entry with the axes that are left of its grid, or at its chosen point."""
    node = file.tree.at("models", family)
    grid, node = grid_of(file.tree, node), node.without("grid")
    if family not in members:
        return node.without("train").updated({"grid": Node(grid, node.origin)})
    points = expand(node, grid, Problems(suite.origins))
    chosen = members[family].chosen.items()
    return next(entry for point, entry in points if point.items() <= chosen).without("train")


def _plain(node: Node, suite: Suite, folders: list[Path]) -> Any:
    """Return plain values without the keys that were left out. Paths start at the first folder."""
    if isinstance(node.value, dict):
        kept = {name: x for name, x in node.entries.items() if x.origin not in suite.left_out}
        return {name: _plain(child, suite, folders) for name, child in kept.items()}
    if isinstance(node.value, list):
        return [_plain(x, suite, folders) for x in node.items if x.origin not in suite.left_out]
    if isinstance(node.value, PythonObject):
        return _reference(node.value, suite) or str(node.value)
    start, text = suite.starts.get(node.origin, folders[0]), str(node.value)
    is_module = ":" in text and ".py:" not in text.lower()
    if start == folders[0] or is_module or Path(text).expanduser().is_absolute():
        return node.value
    # A folder is in a trial's key as it was typed, so it stays so wherever `paths_from` finds it.
    first = next((one for one in folders if (one / text).exists()), None)
    return (
        text if first == start and (start / text).is_dir() else _relative(start / text, folders[0])
    )


def _reference(held: PythonObject, suite: Suite) -> str:
    """Return the text that names an installed class or function, if the suite took it as `use`."""
    return "" if any(held in ref.objects for ref in suite.refs()) else held.reference


def _relative(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()


def _add_recipes(keys: Map, suite: Suite) -> None:
    """Write each `train` key at the most general place where it is the same for all."""
    recipes = {
        (name, key): recipe.model_dump(mode="json")
        for key, regime in suite.regimes.items()
        for name, recipe in regime.recipes.items()
        if not suite.models[name].weights
    }
    keys["train"] = general = _shared([recipe for recipe in recipes.values() if recipe["epochs"]])
    for regime in keys["regimes"].values():
        regime.pop("train", None)
        regime.pop("recipes", None)
    for family, members in by_family(suite.models).items():
        own = {arm: recipe for arm, recipe in recipes.items() if arm[0] in members}
        shared = _shared([*own.values()])
        inherited = dict(general)
        if any(is_fine_tuned(model.ref) for model in members.values()):
            inherited.pop("lr", None)  # it would not take the suite's
        if train := {
            key: x for key, x in shared.items() if key not in inherited or inherited[key] != x
        }:
            keys["models"][family]["train"] = train
        for (name, regime), recipe in own.items():
            varied = [key.split(".")[1] for key in members[name].point if key.startswith("train.")]
            if rest := {key: x for key, x in recipe.items() if key not in shared or key in varied}:
                keys["regimes"][regime].setdefault("recipes", {})[name] = rest


def _shared(recipes: Sequence[Map]) -> Map:
    first = recipes[0] if recipes else {}
    return {key: x for key, x in first.items() if all(other[key] == x for other in recipes)}

"""Validate a suite's models. A model with a grid becomes one model for each point."""

from dataclasses import replace
from pathlib import Path

from bench.names import match
from bench.suite.file import SuiteFile
from bench.suite.grid import Point, checked_grid, expand, point_name
from bench.suite.matches import with_match
from bench.suite.merge import EVERY, overlay
from bench.suite.node import Node
from bench.suite.problems import attempt
from bench.suite.resolve import Resolver
from bench.suite.schema import ModelKeys, check
from bench.suite.suite import SEED, Model
from bench.trial.recipe import Resources


def read_models(
    file: SuiteFile, resolver: Resolver
) -> tuple[dict[str, Model | None], dict[str, Node]]:
    """Return the models by name, and the entry of each. None marks a faulty one."""
    models: dict[str, Model | None] = {}
    entries: dict[str, Node] = {}
    written, problems = file.tree.at("models").entries, resolver.problems
    for family, node in written.items():
        grid = attempt(checked_grid, file.tree, node, problems) or {}
        for point, entry in expand(node, grid, problems):
            name = point_name(family, point)
            if name in models or (point and name in written):
                problems.add(node.at("grid"), "two models would share a name.")
            if (model := attempt(_read_model, file, family, point, entry, resolver)) is None:
                name = family
            models[name], entries[name] = model, entry
    if not problems.count:
        _require_takers(entries, resolver)
    return models, entries


def _read_model(
    file: SuiteFile, family: str, point: Point, node: Node, resolver: Resolver
) -> Model:
    own = Node(node.at("resources").entries, node.origin)
    resources = check(Resources, overlay(file.tree.at("resources"), own), resolver.problems)
    ref, keys = resolver.resolve("model", node, ModelKeys)
    model = Model(ref, family, resources, keys.about, "" if point else keys.called, point)
    model = with_match(replace(model, most_seeds=keys.seeds), node, resolver)
    if keys.weights is None:
        return model
    for key in node.at("train").entries.values():
        if key.value is not None and (not key.origin.starred or "grid" in key.origin.key):
            resolver.problems.add(key, "a model with `weights` is not trained. Remove one.")
    where = node.at("weights")
    resolver.existing(keys.weights.replace(SEED, str(file.first_seed)), where)
    return replace(model, weights=resolver.starts[where.origin] / Path(keys.weights).expanduser())


def _require_takers(entries: dict[str, Node], resolver: Resolver) -> None:
    """Refuse an option under "*" that no model takes, unless a parent wrote it."""
    options = [pair for entry in entries.values() for pair in entry.entries.items()]
    taken = {name for name, node in options if node.origin not in resolver.left_out}
    for name, node in options:
        is_users = node.origin.starred and node.origin.rank >= 0 and node.value is not None
        if is_users and not match(name, taken):
            origin = replace(node.origin, key=("models", EVERY, name))
            resolver.problems.add(Node(None, origin), "no model takes this option.")

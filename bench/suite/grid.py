"""Expand a model's `grid`: dotted keys, each with a list of values to try."""

import json
from collections import Counter
from dataclasses import replace
from itertools import product
from typing import Any

from bench.names import match
from bench.suite.merge import overlay
from bench.suite.node import Node
from bench.suite.problems import Problems
from bench.suite.schema import ModelKeys
from bench.suite.spelling import normalise

MOST_POINTS = 1000
RATE = "train.lr"
_FIXED = {"use", "about", "called", "grid", "resources"}

Point = dict[str, Any]  # one value for each axis of a grid


def grid_of(suite: Node, model: Node) -> dict[str, Node]:
    """Return a model's axes, without those whose key a later layer has fixed."""

    def is_fixed(dotted: str, axis: Node) -> bool:
        def is_later(entry: Node) -> bool:
            return bool((node := _find(entry, dotted)) and node.origin.rank > axis.origin.rank)

        in_regimes = [is_later(one.only(["train"])) for one in suite.at("regimes").entries.values()]
        if is_later(model) or is_later(suite.only(["train"])) or all(in_regimes or [False]):
            return True
        own = _find(model, dotted)
        if own is None or own.origin.starred or own.origin.rank < axis.origin.rank:
            return False
        return own.origin.in_profile and not axis.origin.in_profile

    axes = model.at("grid").entries.items()
    return {key: axis for key, axis in axes if axis.value is not None and not is_fixed(key, axis)}


def _find(node: Node, dotted: str) -> Node | None:
    for name in dotted.split("."):
        if (known := match(name, node.entries)) is None:
            return None
        node = node.at(known)
    return node


def checked_grid(suite: Node, model: Node, problems: Problems) -> dict[str, Node]:
    """Validate a model's grid, and return its axes as `grid_of` does."""
    if not isinstance((grid := model.at("grid")).value, dict | None):
        problems.refuse(grid, f"expected keys with lists of values, as in {RATE}: [0.003, 0.01].")
    with problems.together():
        for dotted, axis in grid.entries.items():
            names, values = dotted.split("."), [item.plain() for item in axis.items[:MOST_POINTS]]
            if not all(names) or names[0] in _FIXED:
                problems.add(axis, "a grid varies the model's options and `train` keys.")
            elif axis.value in ([], {}):
                problems.add(axis, "list a value, or remove the key.")
            elif any(value in values[:n] for n, value in enumerate(values)):
                problems.add(axis, "a value is listed twice. Remove one.")
    return grid_of(suite, model)


def expand(model: Node, grid: dict[str, Node], problems: Problems) -> list[tuple[Point, Node]]:
    """Return each point of the grid with the model's entry there. An empty grid has one point."""
    found = []
    for values in product(*(axis.items for axis in grid.values())):
        entry = model
        for dotted, value in zip(grid, values, strict=True):
            change = normalise(value.under(*dotted.split(".")), ModelKeys, problems)
            entry = replace(overlay(entry, change, removes=False), origin=model.origin)
        found.append((dict(zip(grid, map(Node.plain, values), strict=True)), entry))
    return found


def point_name(model: str, point: Point) -> str:
    """Name one point of a model's grid, as in `mine[temperature=0.1,lr=0.01]`."""
    ends = {dotted: dotted.rpartition(".")[2] for dotted in point}
    counts = Counter(ends.values())
    parts = [f"{end if counts[end] == 1 else key}={shown(point[key])}" for key, end in ends.items()]
    return f"{model}[{','.join(parts)}]" if parts else model


def shown(value: Any) -> str:
    if isinstance(value, str) and value.isprintable():
        return value
    return json.dumps(value, default=str, separators=(",", ":"))

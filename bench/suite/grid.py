"""A model's `grid`: dotted keys, each with the values to try."""

import json
from collections import Counter
from itertools import product
from math import prod
from typing import Any

from bench.names import fold
from bench.suite.document import Document, Key
from bench.suite.merge import merge

MOST_POINTS = 1000
RATE = "train.lr"
_NULL = object()
_FIXED = {"use", "about", "called", "grid", "tuned", "resources"}

Grid = dict[str, list[Any]]
Point = dict[str, Any]


def read_grid(value: Any, key: Key, document: Document) -> Grid:
    """Empty, after a complaint, if anything is wrong with it."""
    if not isinstance(value, dict) or not value:
        document.complain(key, f"expected keys with lists of values, as in {RATE}: [0.003, 0.01].")
        return {}
    grid, before = _flattened(value), len(document.problems)
    for dotted, values in grid.items():
        names = dotted.split(".")
        if not all(names) or names[0] in _FIXED:
            document.complain((*key, dotted), "a grid varies the model's options and `train` keys.")
        elif not values:
            document.complain((*key, dotted), "list a value, or remove the key.")
        elif any(one in values[:n] for n, one in enumerate(values[:MOST_POINTS])):
            document.complain((*key, dotted), "a value is listed twice. Remove one.")
    if (count := prod(map(len, grid.values()))) > MOST_POINTS:
        document.complain(key, f"it has {count:,} points, past the limit of {MOST_POINTS:,}.")
    return grid if len(document.problems) == before else {}


def _flattened(value: dict[str, Any], prefix: str = "") -> Grid:
    grid: Grid = {}
    for name, item in value.items():
        dotted = prefix + ".".join(map(fold, str(name).split(".")))
        if isinstance(item, dict) and item:
            grid |= _flattened(item, f"{dotted}.")
        else:
            grid[dotted] = item if isinstance(item, list) else [item]
    return grid


def points(grid: Grid) -> list[Point]:
    """An empty grid has one point, which changes nothing."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def at_point(entry: Any, point: Point) -> Any:
    """Here null is a value, and removes nothing."""
    for dotted, change in point.items():
        change = _NULL if change is None else change
        for name in reversed(dotted.split(".")):
            change = {name: change}
        entry = merge(entry, change)
    return _with_nulls(entry)


def _with_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_nulls(item) for name, item in value.items()}
    return None if value is _NULL else value


def point_name(model: str, point: Point) -> str:
    """`mine[temperature=0.1,lr=0.01]`."""
    ends = Counter(dotted.rpartition(".")[2] for dotted in point)
    parts = [
        f"{end if ends[end := dotted.rpartition('.')[2]] == 1 else dotted}={shown(value)}"
        for dotted, value in point.items()
    ]
    return f"{model}[{','.join(parts)}]" if parts else model


def shown(value: Any) -> str:
    if isinstance(value, str) and value.isprintable():
        return value
    return json.dumps(value, default=str, separators=(",", ":"))

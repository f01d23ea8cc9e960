"""Give a parsed file one spelling, so that no later step has to know the others.

Our own keys lose their letter case, `name` becomes `{use: name}`, a condition's `level` becomes
`levels`, and a grid gets dotted keys. The names of entries and the options of plug-ins are the
user's, and stay as typed.
"""

from collections.abc import Iterator
from dataclasses import replace

from bench.data.options import DatasetKeys
from bench.fields import Entry
from bench.names import fold, matcher
from bench.suite import schema
from bench.suite.node import Node
from bench.suite.problems import Problems
from bench.trial.recipe import Optimizer, Recipe, Resources, Schedule

SECTIONS = ("models", "regimes", "conditions", "claims")
FILE_KEYS = ("extends", "profiles", "paths_from", "anchors")  # no profile or `--set` has these

_PARTS: dict[str, type[Entry]] = {"routing": schema.NoKeys, "backbone": schema.NoKeys}
# For each kind of entry, the keys that hold further entries, and the kind of those.
_INSIDE: dict[type[Entry], dict[str, type[Entry]]] = {
    schema.SuiteEntry: {
        "dataset": DatasetKeys,
        "train": Recipe,
        "resources": Resources,
        "models": schema.ModelKeys,
        "regimes": schema.RegimeEntry,
        "conditions": schema.ConditionKeys,
        "claims": schema.ClaimEntry,
        "rank": schema.RankEntry,
        "published": schema.PublishedEntry,
        "profiles": schema.SuiteEntry,
    },
    schema.ModelKeys: {
        "train": Recipe,
        "resources": Resources,
        "match": schema.MatchEntry,
        **_PARTS,
    },
    schema.NoKeys: _PARTS,
    schema.RegimeEntry: {
        "augment": schema.StepKeys,
        "train": Recipe,
        "recipes": Recipe,
        "dataset": DatasetKeys,
    },
    schema.ConditionKeys: {
        "dataset": DatasetKeys,
        "twin": DatasetKeys,
        "measure": schema.NoKeys,
        "routing": schema.NoKeys,
    },
    schema.ClaimEntry: {
        **dict.fromkeys(["model", "beats", "gates", "also"], schema.SideEntry),
        "checks": schema.CheckEntry,
        "metric": schema.NoKeys,
    },
    schema.CheckEntry: {"metric": schema.NoKeys},
    schema.RankEntry: {"metric": schema.NoKeys},
    schema.PublishedEntry: {"metric": schema.NoKeys},
    Recipe: {"optimizer": Optimizer, "schedule": Schedule},
}
_BY_NAME = (*SECTIONS, "profiles", "recipes")  # maps from the user's names to entries
_WITH_USE = (
    *(schema.NoKeys, schema.ModelKeys, schema.StepKeys, schema.ConditionKeys),
    *(DatasetKeys, Optimizer, Schedule),
)


def normalise(node: Node, kind: type[Entry], problems: Problems) -> Node:
    """Respell an entry of this kind and all entries inside it. Wrong values pass unchanged."""
    if isinstance(node.value, str) and kind in _WITH_USE:
        return Node({"use": node}, node.origin)
    if isinstance(node.value, str | int) and kind is schema.MatchEntry:
        return Node({"model": node}, node.origin)
    if not node.entries:
        return node
    file_keys = FILE_KEYS if kind is schema.SuiteEntry else ()
    find = matcher({"use", *kind.model_fields, *_INSIDE.get(kind, ()), *file_keys})
    entries: dict[str, Node] = {}
    for typed, child in node.entries.items():
        is_level = kind is schema.ConditionKeys and fold(typed) == "level"
        name = "levels" if is_level else find(typed) or typed
        if name in entries:
            problems.add(child, f"duplicate key '{name}'. Remove one.")
        entries[name] = _inside(child, kind, name, problems)
    return Node(entries, node.origin)


def _inside(node: Node, parent: type[Entry], name: str, problems: Problems) -> Node:
    if parent is schema.ModelKeys and name == "grid" and node.entries:
        return Node(dict(_axes(node)), node.origin)
    if (kind := _INSIDE.get(parent, {}).get(name)) is None:
        return node
    if name in _BY_NAME:
        entries = {key: normalise(entry, kind, problems) for key, entry in node.entries.items()}
        return node.updated(entries) if entries else node
    if isinstance(node.value, list) and name not in _PARTS:
        return replace(node, value=[normalise(item, kind, problems) for item in node.value])
    return normalise(node, kind, problems)


def _axes(grid: Node, prefix: str = "") -> Iterator[tuple[str, Node]]:
    for typed, node in grid.entries.items():
        dotted = prefix + ".".join(map(fold, typed.split(".")))
        yield from _axes(node, f"{dotted}.") if node.entries else [(dotted, node)]

"""Merge the layers of a suite into one tree. Every function here is pure.

The layers are each file and then its profile, from the furthest parent to the suite itself, and
last each `--set`. A later layer wins: maps merge, lists replace, and null removes a key.
`recipes.py` applies the same rule to `train`, which depends on both a model and a regime.
"""

from collections.abc import Sequence
from dataclasses import replace

from bench.data.options import DatasetKeys
from bench.names import fold, match, matcher
from bench.suite.node import Node, Origin
from bench.suite.spelling import SECTIONS

EVERY = "*"
RECIPE_PARTS = ("optimizer", "schedule")
_DEFAULTS = {"dataset": {"use": "mnist-5k"}, "conditions": {"clean": {}}}
# The keys of the whole suite that an entry of each section can also give for itself.
_GENERAL = {"models": ["resources", "seeds"], "regimes": ["dataset"], "claims": ["seeds"]}
_WORDS = ("about", "called")  # they describe a model, and a changed model loses them
_SAME_MODEL = {"resources", "seeds", "train", "size", *_WORDS}


def merge(layers: Sequence[Node]) -> Node:
    """Merge normalised layers, weakest first. The result has no "*" and at least one regime."""
    suite = written = Node.of(_DEFAULTS, layers[0].origin)
    for number, layer in enumerate(layers):
        sections = {
            name: _overlay_section(suite.at(name), layer.at(name), name, is_first=number == 0)
            for name in SECTIONS
            if layer.at(name).entries
        }
        suite = overlay(suite, layer.without(*sections)).updated(sections)
        written = overlay(written, layer.without(*SECTIONS), removes=False)  # with its nulls
    regimes = suite.at("regimes")
    if not regimes.without(EVERY).value:
        plain = overlay(
            Node({}, regimes.origin), regimes.entries.get(EVERY, Node({}, suite.origin))
        )
        suite = suite.updated({"regimes": regimes.updated({"plain": plain})})
    return suite.updated(
        {
            name: _settle(suite.at(name), written.only(_GENERAL.get(name, [])))
            for name in SECTIONS
            if suite.at(name).entries
        }
    )


def overlay(base: Node, change: Node, name: str = "", *, removes: bool = True) -> Node:
    """Lay `change` over `base`. Both stand under the key `name`.

    A null that has nothing to remove stays as a value. So does a null in `train`, where it also
    cancels the values that were given elsewhere. With `removes=False` every null is a value.
    """
    if not (isinstance(base.value, dict) and isinstance(change.value, dict)):
        return change
    if name == "dataset" and change.entries.keys() - DatasetKeys.model_fields.keys():
        base = base.without("called")  # another reader, or another option of it, is other data
    entries = _kept_beside(base, change.at("use").value, name)
    find = matcher(entries)
    for typed, node in change.entries.items():
        known = find(typed)
        key = known if known and known not in change.entries else typed
        before = entries.get(key, Node(None, node.origin))
        if node.value is None and before.value is not None and removes and name != "train":
            del entries[key]
        else:
            entries[key] = overlay(before, node, key, removes=removes)
    return Node(entries, base.origin if change.origin.starred else change.origin)


def _kept_beside(base: Node, use: object, name: str) -> dict[str, Node]:
    """Return the entries of `base` that last when a layer writes this `use` beside them."""
    former = base.at("use").value
    if use is None or fold(use) == fold(former):
        return dict(base.entries)
    if name in RECIPE_PARTS:  # one schedule's `factor` means something else to another
        return {}
    return {
        key: Node(node.value, replace(node.origin, former_use=str(former or "")))
        for key, node in base.entries.items()
    }


def is_untrained(model: Node) -> bool:
    """Say whether a model's own entry has `epochs: 0`. No general recipe trains such a model."""
    epochs = model.at("train", "epochs")
    return epochs.value in (0, "0") and not epochs.origin.starred


def _overlay_section(base: Node, change: Node, section: str, *, is_first: bool) -> Node:
    """Apply the layer's "*" to every entry, and then its own entries. Keep "*" for later ones."""
    star = change.at(EVERY)
    entries = {name: _spread(star, name, entry, entry) for name, entry in base.entries.items()}
    entries.setdefault(EVERY, star)
    find = matcher(base.entries)
    for typed, own in change.without(EVERY).entries.items():
        name = find(typed) or typed
        if own.value is None and not is_first:
            entries.pop(name, None)
            continue
        start = entries.get(name) or _spread(entries[EVERY], name, Node({}, own.origin), own)
        if section == "models" and own.entries.keys() - _SAME_MODEL:
            start = start.without(*(w for w in _WORDS if start.at(w).origin.rank < own.origin.rank))
        entries[name] = start if own.value is None else overlay(start, own)
    return Node(entries, change.origin)


def _spread(star: Node, name: str, entry: Node, own: Node) -> Node:
    def moved(origin: Origin) -> Origin:
        key = tuple(name if part == EVERY else part for part in origin.key)
        return replace(origin, key=key, starred=True)

    if star.value is None:
        return entry
    return overlay(
        entry, (star.without("train") if is_untrained(own) else star).with_origins(moved)
    )


def _settle(section: Node, general: Node) -> Node:
    """Drop the section's "*", and what a later file has since given for the whole suite."""
    entries = section.without(EVERY).entries
    settled = {name: _unbeaten(entry, general) for name, entry in entries.items()}
    return Node(settled, section.origin)


def _unbeaten(specific: Node, general: Node) -> Node:
    kept: dict[str, Node] = {}
    for name, node in specific.entries.items():
        other = general.entries.get(match(name, general.entries) or "")
        if other and node.entries:
            kept[name] = _unbeaten(node, other)
        elif other is None or other.origin.rank <= node.origin.rank:
            kept[name] = node
    return Node(kept, specific.origin) if specific.entries else specific

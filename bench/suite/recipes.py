"""Decide which `train` keys hold for one model in one regime. Every function here is pure."""

from collections.abc import Iterator

from bench.names import fold
from bench.refs.ref import Ref
from bench.suite.merge import RECIPE_PARTS, is_untrained, overlay
from bench.suite.node import Node
from bench.trial.recipe import Recipe
from bench_models.baselines.timm_classifier import TimmClassifier

_SUITE, _REGIME, _MODEL, _PAIR = range(4)  # where `train` keys stand, from general to specific
FINE_TUNING_LR, FINE_TUNING_LR_OF_SGD = 2e-4, 3e-3


def train_of(suite: Node, regime: Node, model: Node, pair: Node | None = None) -> Node:
    """Merge the `train` of the suite, the regime and the model, and the regime's recipe for it.

    A later file wins. Within a file the more specific key wins, and a key under "*" is as general
    as the suite's. Of two equally specific keys, the profile's wins. An untrained model always
    keeps its own keys.
    """
    places = [suite.at("train"), regime.at("train"), model.at("train"), *([pair] if pair else [])]

    def strength(found: tuple[int, str, Node, Node]) -> tuple[int, ...]:
        place, _, leaf, part = found
        origin, protected = leaf.origin, place == _MODEL and is_untrained(model)
        specific = _SUITE if origin.starred else place
        return protected, origin.rank, specific, origin.in_profile, place, _is_option(part)

    keys: dict[str, Node] = {}
    found = [one for place, train in enumerate(places) for one in _leaves(place, train)]
    for _, name, _, part in sorted(found, key=strength):
        if name in RECIPE_PARTS and _is_option(part):
            default = Node.of({"use": Recipe.model_fields[name].default.use}, part.origin)
            part = overlay(keys[name] if name in keys and keys[name].entries else default, part)
        keys[name] = part
    return Node(keys, places[0].origin)


def is_fine_tuned(ref: Ref) -> bool:
    """Say whether this is a pretrained network from timm, which needs a small learning rate."""
    return ref.target is TimmClassifier and "pretrained" in ref.changed


def for_fine_tuning(train: Node, model: Node, pair: Node | None, *, alone: bool) -> Node:
    """Return a fine-tuned model's `train` with a small learning rate, unless one is meant for it.

    One is meant for it if it stands in the model or its recipe, or in a `--set`. So is one in the
    suite's own file, if the regime trains fine-tuned models `alone`.
    """
    own = [model.at("train", "lr"), *([pair.at("lr")] if pair else [])]
    if any(lr.value is not None and not lr.origin.starred for lr in own):
        return train
    if (lr := train.at("lr")).value is not None and lr.origin.rank >= (0 if alone else 1):
        return train
    is_sgd = fold(train.at("optimizer", "use").value) == "sgd"
    small = FINE_TUNING_LR_OF_SGD if is_sgd else FINE_TUNING_LR
    return train.updated({"lr": Node(small, model.at("use").origin)})


def _is_option(part: Node) -> bool:
    """Say whether this only changes options of the optimizer or schedule that holds so far."""
    return isinstance(part.value, dict) and part.at("use").value is None


def _leaves(place: int, train: Node) -> Iterator[tuple[int, str, Node, Node]]:
    """Yield each value with its place, its key of `train`, and what it puts under that key."""
    for name, node in train.entries.items():
        if name in RECIPE_PARTS and isinstance(node.value, dict):
            for option, leaf in node.entries.items():
                if option != "use":
                    yield place, name, leaf, Node({option: leaf}, leaf.origin)
                elif leaf.value is not None:
                    yield place, name, leaf, node
        elif node.value is not None or _cancels(place, name, node):
            yield place, name, node, node


def _cancels(place: int, name: str, null: Node) -> bool:
    """Say whether a null brings back the default. Otherwise the more general value holds."""
    field = Recipe.model_fields.get(name)
    return place == _SUITE or "grid" in null.origin.key or field is None or field.default is None

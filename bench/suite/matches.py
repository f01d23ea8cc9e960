"""Validate each `match`, which asks for a baseline of another model's size."""

from collections.abc import Mapping
from dataclasses import replace

from bench.names import match
from bench.store.records import digest
from bench.suite.lookup import Lookup
from bench.suite.node import Node
from bench.suite.problems import attempt
from bench.suite.resolve import Resolver
from bench.suite.schema import MatchEntry, check
from bench.suite.suite import Match, Model
from bench.trial.sizing import SIZE_OPTIONS, can_be_sized

_SIZING = ("parameters", *SIZE_OPTIONS)  # the options that say the same thing as `match`


def with_match(model: Model, entry: Node, resolver: Resolver) -> Model:
    """Return the model with its `match`, in place of any size that was written more generally."""
    node, ref = entry.at("match"), model.ref
    if node.value is None:
        return model
    keys = check(MatchEntry, node, resolver.problems)
    own = [x for name, x in entry.entries.items() if match(name, _SIZING) and x.value is not None]
    is_itself = match(keys.model.partition("[")[0], [model.family])
    if not can_be_sized(ref) or entry.at("weights").value is not None:
        if not (node.origin.starred or node.origin.former_use):
            resolver.problems.refuse(node, _not_sizable(model))
    elif not (node.origin.starred and is_itself) and all(_wins(node, x, resolver) for x in own):
        resolver.left_out.update(size.origin for size in own)
        options, changed = (
            {name: value for name, value in given.items() if name not in _SIZING}
            for given in (ref.options, ref.changed)
        )
        ref = replace(ref, options=options, changed=changed)
        return replace(model, ref=ref, match=Match(keys.model, keys.by))
    resolver.left_out.add(node.origin)
    return model


def _not_sizable(model: Model) -> str:
    if can_be_sized(model.ref):
        return "a model with `weights` has its size already. Remove one."
    return (
        f"only a built-in CNN, `resnet` or `vit` can be sized, and not {model.ref.use}. Give "
        f"`match` to the baseline, as in {{use: cnn, match: {model.family}}}."
    )


def _wins(asked: Node, size: Node, resolver: Resolver) -> bool:
    """Say whether `match` beats a size: the model's own key does, and then the later one."""
    first, second = (
        (not origin.starred, origin.rank, origin.in_profile)
        for origin in (asked.origin, size.origin)
    )
    if first == second and not size.origin.starred:
        resolver.problems.refuse(size, "`match` chooses the size. Remove one of the two.")
    return first >= second


def with_targets(lookup: Lookup, entries: Mapping[str, Node]) -> dict[str, Model | None]:
    """Return the models with the target of each `match` looked up, and refuse a cycle.

    This comes after the saved choices, which leave only one point of a grid.
    """
    models, problems = dict(lookup.models), lookup.problems
    nodes = {name: entry.at("match") for name, entry in entries.items()}
    for name, model in lookup.models.items():
        if model and model.match:
            node = nodes.get(name) or problems.tree.at("models", model.family, "match")
            members = attempt(lookup.members, model.match.model, node) or []
            found = {member: target for member in members if (target := models[member])}
            # Points that differ only in how they are trained have one size.
            sizes = {digest(t.ref.identity, t.match): m for m, t in reversed(found.items())}
            points = tuple(member for member in found if member in sizes.values())
            named = (
                members[0] if len(members) == 1 else next((t.family for t in found.values()), "")
            )
            models[name] = replace(model, match=Match(named, model.match.by, points))
            if cycle := _cycle([name], models):
                problems.add(
                    node,
                    f"this goes in a circle ({' → '.join(cycle)}). Match a model that has a size "
                    "of its own.",
                )
                models[name] = replace(model, match=None)
    return models


def _cycle(path: list[str], models: Mapping[str, Model | None]) -> list[str]:
    """Follow the matches from the end of the path, and return it if they lead back to its start."""
    model = models[path[-1]]
    for point in model.match.points if model and model.match else ():
        if cycle := [*path, point] if point == path[0] else _cycle([*path, point], models):
            return cycle
    return []

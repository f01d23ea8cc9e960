"""Validate a suite's conditions, and the levels of a perturbation."""

from dataclasses import replace

from bench.data.perturbations.contract import levels_of
from bench.data.perturbations.normalize import normalize
from bench.names import fold
from bench.refs.ref import Ref
from bench.suite.metrics import MetricReader
from bench.suite.node import Node
from bench.suite.problems import Problems, attempt
from bench.suite.schema import ConditionKeys, NoKeys, check
from bench.suite.suite import CLEAN, Condition

_OF_CLEAN = ("called", "measure")
_OF_A_TWIN = ("about", "by", "called", "measure", "routing", "twin", "where")


def read_levels(
    ref: Ref, given: list[float] | None, node: Node, problems: Problems
) -> tuple[float, ...]:
    """Check levels against what the perturbation accepts, and return them in order."""
    rule = levels_of(ref.target)
    if given is None and rule.default is None:
        problems.refuse(node, f"{ref.use} needs this key: {rule.label.lower()}.")
    levels = sorted(set(given or [float(rule.default or 0)]))
    if levels[0] < 0 and not rule.signed:
        problems.add(node, f"{ref.use} starts at 0, not {levels[0]:g}.")
    if rule.most is not None and (most := max(map(abs, levels))) > rule.most:
        problems.add(node, f"{ref.use} goes up to {rule.most:g}, not {most:g}.")
    if rule.whole and any(level % 1 for level in levels):
        problems.add(node, f"{ref.use} takes whole numbers.")
    return tuple(levels)


def read_conditions(section: Node, metrics: MetricReader) -> dict[str, Condition | None]:
    """Return the conditions by name, with `clean` first. None marks a faulty one."""
    found: dict[str, Condition | None] = {CLEAN: Condition()}
    for name, node in section.entries.items():
        is_clean = fold(name) == CLEAN
        found[CLEAN if is_clean else name] = attempt(_read_condition, node, metrics, is_clean)
    return found


def _read_condition(node: Node, metrics: MetricReader, is_clean: bool) -> Condition:
    resolver, problems, ref = metrics.resolver, metrics.resolver.problems, None
    given = {name: value for name, value in node.entries.items() if value.value is not None}
    allowed = _OF_CLEAN if is_clean else _OF_A_TWIN if "twin" in given else given
    with problems.together():
        for key in (key for name, key in given.items() if name not in allowed):
            if key.origin.starred:  # it is meant for the conditions with a perturbation
                resolver.left_out.add(key.origin)
            else:
                problems.add(key, f"only these keys can stand here: {', '.join(allowed)}.")
        measures = [attempt(metrics.measure, item) for item in node.at("measure").items]
        routed = None
        if "routing" in given and "routing" in allowed:
            routed = attempt(resolver.resolve, "routing", node.at("routing"), NoKeys)
        if "use" in given and "use" in allowed:
            ref, keys = resolver.resolve("perturbation", node, ConditionKeys)
        else:
            keys = check(ConditionKeys, node.only(allowed), problems)
    if keys.transfer and not (ref and ref.sees_model):
        problems.add(node.at("transfer"), "only an attack can be transferred. Remove this key.")
    condition = Condition(
        levels=(0.0 if is_clean else 1.0,),
        perturbation=ref,
        twin=keys.twin or None,
        measures=tuple(filter(None, measures)),
        about=keys.about,
        called=keys.called,
        transfer=keys.transfer,
        dataset=keys.dataset,
        where=keys.where,
        by=keys.by,
        routing=routed[0] if routed else None,
    )
    if not (ref or is_clean or keys.twin or routed or condition.own_examples):
        problems.refuse(
            node, "name a perturbation in `use`, or give `where`, `by`, `dataset` or `routing`."
        )
    return _with_levels(condition, keys.levels, node, problems)


def _with_levels(
    condition: Condition, given: list[float] | None, node: Node, problems: Problems
) -> Condition:
    """Give a condition the levels of its perturbation, or else those of its `by`."""
    where = node.at("levels")
    if ref := condition.perturbation:
        if ref.target is normalize:
            problem = "normalize belongs in a regime, and then holds in every test."
            problems.add(node.at("use"), problem)
        levels = read_levels(ref, given, where, problems)
        if condition.by and len(levels) > 1:
            problems.add(where, f"`by` has the levels. Give {ref.use} one `level`.")
        label, given = levels_of(ref.target).label, None
        condition = replace(condition, levels=levels, label=label, strength=levels[0])
    elif given and not condition.by:
        problems.add(where, "levels need a perturbation in `use`, or `by`.")
    if not condition.by:
        return condition
    label = condition.by[0].upper() + condition.by[1:]
    return replace(condition, levels=tuple(sorted(set(given or ()))), label=label)

"""The notes that go with an answer: its checks, signs of masked gradients, and caveats."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bench.report.wording import counted, distinct, layer, level, listed
from bench.store.answers import Answer, CheckResult, Comparison, MaskingSign, SideScore
from bench.store.metrics import MetricInfo

NEARLY_PERFECT = 0.002


def check_sentence(check: CheckResult) -> str:
    """Say whether a check passed, with its value and its bounds."""
    if check.value is None:
        return f"A check could not be measured: {_checked(check)}."
    outcome = "passed" if check.passed else "failed"
    found = f"{_checked(check)} is {_value(check)}"
    return f"A check {outcome}: {found}, and must be {_bounds(check)}."


def passed_checks(checks: Sequence[CheckResult]) -> Iterator[str]:
    """Describe the checks that passed. Those that differ only in `minus` share a sentence."""
    alike: dict[tuple[str, ...], list[CheckResult]] = defaultdict(list)
    for check in (check for check in checks if check.passed):
        first = _tested(check.sides[0]), check.metric.noun, _bounds(check)
        alike[(*first, "minus" if check.minus else "")].append(check)
    for (tested, noun, bounds, _), group in alike.items():
        if len(group) > 1 and group[0].minus:
            gaps = listed([f"{_value(c)} for {c.sides[1].label}" for c in group], most=len(group))
            yield (
                f"{len(group)} checks passed: the {noun} of {tested} minus that of another model "
                f"must be {bounds}, and is {gaps}."
            )
        else:
            yield from map(check_sentence, group)


def _tested(side: SideScore) -> str:
    return f"{side.label}{at_layer(side)} under {side.condition}{at_levels(side)}"


def _checked(check: CheckResult) -> str:
    return f"the {check.metric.noun} of {' minus that of '.join(map(_tested, check.sides))}"


def _unit(check: CheckResult) -> str:
    return (" points" if check.minus else "%") if check.metric.percent else ""


def _value(check: CheckResult) -> str:
    """Give enough decimals to show on which side of a bound the value lies."""
    assert check.value is not None
    gaps = [round(check.value - x, 6) for x in (check.min, check.max) if x is not None]
    return check.metric.number(check.value, check.metric.deciding_decimals(gaps, 0)) + _unit(check)


def _bounds(check: CheckResult) -> str:
    low, high = (
        "" if x is None else f"{x * check.metric.scale:g}".replace("-", "−")
        for x in (check.min, check.max)
    )
    if low and high:
        words = f"from {low} to {high}"
    else:
        words = f"at least {low}" if low else f"at most {high}"
    return re.sub(r"(?<![\d.])1 points", "1 point", words + _unit(check))


def masking_sentence(sign: MaskingSign, label: str) -> str:
    """Describe a sign of masked gradients that was found in the arm called `label`."""
    finding = {
        "no-gradient": "gives no gradient to most images, so the attack has nothing to follow",
        "large-epsilon": f"keeps {sign.accuracy:.1%} at ε = {sign.level:g}, where an attack "
        "should leave no more than chance",
        "weaker-attack": f"scores {100 * sign.accuracy:.1f} points more at ε = {sign.level:g} "
        f"than under {sign.weaker}, which should be the weaker attack",
    }
    return f"Masked gradients: under {sign.condition}, {label} {finding[sign.kind]}."


def masking_found(side: SideScore) -> list[str]:
    """Describe each sign of masked gradients that was found in a side."""
    return [masking_sentence(sign, side.label) for sign in side.masked]


def comparison_caveats(comparison: Comparison, metric: MetricInfo) -> list[str]:
    """Return the caveats of one comparison."""
    found, sides, best = [], comparison.sides, metric.perfect
    if all(side.beats_blind is False for side in sides):
        found.append("Neither side is shown to beat chance.")
    gaps = [abs(s.mean - best) for s in sides if s.mean is not None and best is not None]
    if len(gaps) == 2 and max(gaps) <= NEARLY_PERFECT:
        found.append("Both sides have a nearly perfect score, so this test can't tell them apart.")
    if comparison.examples_left_out:
        found.append(
            f"The difference leaves out {counted(comparison.examples_left_out, 'example')} for "
            "which only some trials have a value. Each mean uses all of its own examples."
        )
    return distinct(found + [text for side in sides for text in _side_caveats(side)])


def _side_caveats(side: SideScore) -> list[str]:
    """Say which of a side's trials failed or have warnings."""
    found, trials = [], f"of {counted(side.seeds_planned, 'trial')} of {side.label}"
    if side.seeds < side.seeds_planned:
        found.append(f"{side.seeds_planned - side.seeds} {trials} failed.")
    elif side.mean is None:
        found.append(f"{side.label} gives no {side.metric} under this condition.")
    found += [f"{count} {trials} {warning}." for warning, count in side.warnings.items()]
    return found + masking_found(side)


def answer_caveats(answer: Answer) -> Iterator[str]:
    """Yield the caveats of an answer. An invalid one has only its causes."""
    if (deciding := answer.deciding_comparison) is None:
        return
    yield from deciding.caveats
    yield from (text for c in answer.checks for side in c.sides for text in _side_caveats(side))
    if answer.shown_at:
        yield (
            f"An answer was already shown at {answer.shown_at} seeds. This run is a further look, "
            "which its interval doesn't allow for. For a valid answer, start from new seeds, with "
            f"--first-seed {answer.fresh_seed}."
        )
    if answer.tries > 1:
        yield (
            f"This claim is tested at each of {answer.tries} points of a grid, and its interval "
            "allows for that. To choose one point on validation data, use bench tune --write."
        )
    for side in (side for comparison in answer.counted for side in comparison.sides):
        if side.masking is not None and len(side.masking) < 2:
            yield (
                f"Gradients may be masked under {side.condition}. For a full test of that, use "
                "pgd with a level of 0.5, and add fgsm and a transferred attack."
            )
        if side.fixed:
            yield (
                f"{side.model} was trained elsewhere, so its variance over seeds is taken as "
                "zero. The answer is about this one network, and not about its method."
            )
    if answer.limit:
        yield answer.limit


def at_levels(side: SideScore) -> str:
    """Return ` at level 45` or ` at site north` if a side takes only some levels, or nothing."""
    levels = side.called.levels or [*map(level, side.levels)]
    noun = side.called.by or ("level" if len(levels) == 1 else "levels")
    return "" if side.all_levels else f" at {noun} {listed(levels, most=8)}"


def at_layer(side: SideScore) -> str:
    """Return ` at the top layer` if a side's metric has a layer, and nothing otherwise."""
    name = side.metric.partition("/")[2]
    if not name:
        return ""
    return f" at {layer(side.metric)}" if name.isdigit() else f" at the {layer(side.metric)}"

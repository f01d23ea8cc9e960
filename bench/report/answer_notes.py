"""The notes that go with an answer: its checks, signs of masked gradients, and caveats."""

import re
from collections.abc import Iterator

from bench.report.wording import counted, distinct, layer, level, listed
from bench.store.answers import Answer, CheckResult, Comparison, MaskingSign, SideScore
from bench.store.metrics import MetricInfo

NEARLY_PERFECT = 0.002


def check_sentence(check: CheckResult) -> str:
    """Say whether a check passed, with its value and its bounds."""
    metric, value = check.metric, check.value
    tested = (f"{s.label}{at_layer(s)} under {s.condition}{at_levels(s)}" for s in check.sides)
    what = f"the {metric.noun} of {' minus that of '.join(tested)}"
    if value is None:
        return f"A check could not be measured: {what}."
    limits = {"at least": check.min, "at most": check.max}
    bounds = {words: bound for words, bound in limits.items() if bound is not None}
    # A value close to a bound gets enough decimals to show on which side it lies.
    places = metric.deciding_decimals([round(value - x, 6) for x in bounds.values()], 0)
    unit = (" points" if check.minus else "%") if metric.percent else ""
    wanted = listed([f"{words} {x * metric.scale:g}{unit}" for words, x in bounds.items()])
    wanted = re.sub(r"(?<![\d.])1 points", "1 point", wanted)
    outcome, number = "passed" if check.passed else "failed", metric.number(value, places)
    return f"A check {outcome}: {what} is {number}{unit}, and must be {wanted.replace('-', '−')}."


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

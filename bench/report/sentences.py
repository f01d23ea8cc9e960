"""Put an answer into words: its sentence, its advice and its caveats."""

from collections.abc import Callable, Iterator

from bench.report.answer_notes import (
    answer_caveats,
    at_layer,
    at_levels,
    check_sentence,
    comparison_caveats,
    masking_found,
)
from bench.report.wording import capitalised, counted, distinct, listed, plural
from bench.store.answers import (
    Answer,
    Cause,
    Comparison,
    Ruling,
    SideScore,
)
from bench.store.metrics import MetricInfo

UNEQUAL = 2  # a larger ratio of parameters or FLOPs is stated in the sentence
_SHOWN = {"supported": "better", "refuted": "worse", "not-better": "not better"}
_ADVICE = {
    "seeds": "To decide this, train about {seeds} new seeds:",
    "full-profile": "More seeds are unlikely to decide this. The full profile has more data:",
    "all-test-images": "More seeds can't decide this. To test on all the test {units}:",
    "too-few-images": "More seeds can't decide this. It needs more test {units}.",
    None: "",
    "too-many-seeds": "No practical number of seeds would decide this.",
}


def worded(answer: Answer) -> Answer:
    """Write an answer's sentence, advice and caveats from its data.

    An answer of release 0.2 lacks that data, and keeps the words that it has.
    """
    if (metric := answer.metric) is None:
        return answer
    comparisons = [c.updated(caveats=comparison_caveats(c, metric)) for c in answer.comparisons]
    answer, is_open = answer.updated(comparisons=comparisons), answer.answer == "open"
    units = plural(answer.group or answer.noun)
    advice = _ADVICE[answer.remedy].format(seeds=answer.seeds_needed, units=units)
    return answer.updated(
        sentence=" ".join([f"{answer.answer.capitalize()}.", *_sentences(answer, metric)]),
        advice=advice if is_open else "",
        command=answer.command if is_open else "",
        caveats=distinct(answer_caveats(answer)),
    )


def shown(verdict: Ruling) -> str:
    """Return the word that a reader sees for a stored verdict."""
    return _SHOWN.get(verdict, verdict)


def decimals(comparison: Comparison, metric: MetricInfo) -> int:
    """Return the fewest decimals at which the printed figures still give the same verdict."""
    figures = [comparison.estimate, comparison.low, comparison.high]
    means = [side.mean for side in comparison.sides]
    return max(metric.deciding_decimals(figures, comparison.margin), metric.decimals(means))


def scores(comparison: Comparison, metric: MetricInfo) -> list[str]:
    """Print the means of the model and the baseline."""
    places = min(decimals(comparison, metric), metric.decimals([]) + 1)
    places = max(places, metric.decimals(side.mean for side in comparison.sides))
    return [metric.value(side.mean, places) for side in comparison.sides]


def with_sizes(answer: Answer) -> Answer:
    """Add the unequal sizes to a sentence that release 0.2 stored, which does not have them."""
    if answer.sentence and answer.metric is None and (sizes := unequal_sizes(answer)):
        return answer.updated(sentence=f"{answer.sentence} The model has {sizes}.")
    return answer


def unequal_sizes(answer: Answer, name: Callable[[Comparison], str] = lambda c: c.baseline) -> str:
    """Say how much larger or smaller the model is than each rival of a very different size."""
    rivals = (c for c in answer.comparisons if c.role == "rival")
    sizes = [f"{ratios} of {name(c)}" for c in rivals if (ratios := _size_ratios(c))]
    return ", and ".join(filter(None, [", ".join(sizes[:-1]), *sizes[-1:]]))


def _size_ratios(comparison: Comparison) -> str:
    """Compare a model's size with a rival's, as in `11 times the FLOPs`, if they are unequal."""
    ours, theirs = comparison.sides
    parts = []
    for what, a, b in [
        ("parameters", ours.parameters, theirs.parameters),
        ("FLOPs", ours.flops, theirs.flops),
    ]:
        if max(a, b) > UNEQUAL * min(a, b) > 0:
            ratio = max(a, b) / min(a, b)
            number = f"{ratio:.1f}" if ratio < 10 else f"{ratio:,.0f}"
            parts.append(f"{number} times the {what}" if a > b else f"1/{number} of the {what}")
    return listed(parts)


def shared(comparisons: list[Comparison], field: str) -> bool:
    """Tell whether all the sides of these comparisons have the same value of a field."""
    values = [getattr(side, field) for comparison in comparisons for side in comparison.sides]
    return all(value == values[0] for value in values)


def _setting(answer: Answer) -> str:
    """Return what a claim's sides share: `trained with rotations, on rotated digits `."""
    model, text = answer.comparisons[0].sides[0], ""
    if shared(answer.counted, "regime") and not model.first_regime:
        text = f"{_regime(model)}, "
    if shared(answer.counted, "condition"):
        levels = at_levels(model) if shared(answer.counted, "levels") else ""
        text += (
            f"{_condition(answer, model)}{levels}, " if levels else f"{_condition(answer, model)} "
        )
    return text


def _name(answer: Answer, side: SideScore, *, opens: bool = False) -> str:
    """Return a side's name, with whatever sets it apart from the claim's other sides.

    If it `opens` a sentence, an article gets a capital. A model's own name keeps its letter case.
    """
    text = side.called.model or side.model
    if opens and side.called.model.startswith(("the ", "a ", "an ")):
        text = capitalised(text)
    if side.fixed:
        text += " (this one network)"
    if not shared(answer.counted, "metric"):
        text += at_layer(side)
    if not shared(answer.counted, "regime"):
        text += f" {_regime(side)}"
    if not shared(answer.counted, "condition"):
        text += f" {_condition(answer, side)}{at_levels(side)}"
    elif not shared(answer.counted, "levels"):
        text += at_levels(side) or " over all levels"
    return text


def _regime(side: SideScore) -> str:
    return side.called.regime or f"in the regime {side.regime}"


def _condition(answer: Answer, side: SideScore) -> str:
    if side.called.condition:
        return f"on {side.called.condition}"
    if side.condition == "clean" or side.condition.endswith("ed"):
        return f"on {side.condition} {plural(answer.noun)}"
    return f"under {side.condition}"


def _sentences(answer: Answer, metric: MetricInfo) -> Iterator[str]:
    """Yield the sentences that follow the answer's word."""
    if (deciding := answer.deciding_comparison) is None:
        yield from distinct(check_sentence(c) for c in answer.checks if not c.passed)
        yield from distinct(text for c in answer.causes for text in _cause(answer, c, metric))
        yield "So this experiment says nothing about the claim."
        return
    if answer.answer == "untested":
        (model, rival), units = deciding.sides, plural(answer.group or "example")
        needed = "scores from two finished seeds each"
        if model.fixed or rival.fixed:
            needed = "a score each, and one that is trained here needs two finished seeds"
        if all(side.mean is not None and (side.fixed or side.seeds > 1) for side in deciding.sides):
            needed = f"two {units} that have a value in every seed"
        yield f"{_name(answer, model, opens=True)} and {_name(answer, rival)} need {needed}."
        return
    yield from _deciding_sentences(answer, deciding, metric)
    others: dict[Ruling, list[str]] = {}
    for c in answer.counted:
        if c is not deciding and (c.role == "rival" or c.verdict != "supported"):
            others.setdefault(c.verdict, []).append(_name(answer, c.sides[1]))
    for verdict, rivals in others.items():
        yield f"Against {listed(rivals)} it is {shown(verdict)}."
    if sizes := unequal_sizes(answer, lambda c: _name(answer, c.sides[1])):
        yield f"The sides are unequal: it has {sizes}."


def _deciding_sentences(answer: Answer, deciding: Comparison, metric: MetricInfo) -> Iterator[str]:
    """Yield both scores of the deciding comparison, their difference, and its verdict."""
    (ours, theirs), places = deciding.sides, decimals(deciding, metric)
    score, other = scores(deciding, metric)
    if not metric.primary:
        score += f" in {metric.noun}"
    if shared(answer.counted, "metric"):
        score += at_layer(ours)
    if not metric.higher_is_better:
        score += " (the claim says lower)"
    setting, gate = _setting(answer), ", which is a gate" if deciding.role == "gate" else ""
    start = capitalised(setting) + _name(answer, ours, opens=not setting)
    yield f"{start} scores {score}, against {other} for {_name(answer, theirs)}{gate}."

    unit = " points" if metric.percent else ""
    difference = metric.number(deciding.estimate, places, signed=True) + unit
    span = metric.span(deciding.low, deciding.high, places, signed=True)
    sample = counted(answer.seeds, "seed")
    if answer.group:
        sample += f" and {deciding.examples:,} test {plural(answer.group)}"
    if answer.small_data:
        sample += f" on the small {answer.small_data} data only"
    yield f"The difference is {difference} ({span}) over {sample}, {_conclusion(deciding, metric)}."
    if deciding.estimate_all_seeds is not None:
        seeds = min(s.seeds + len(s.later_seed_numbers) for s in deciding.sides if not s.fixed)
        overall = metric.number(deciding.estimate_all_seeds, places, signed=True)
        yield f"Over all {seeds} seeds in this run, the difference is {overall}{unit}."


def _conclusion(comparison: Comparison, metric: MetricInfo) -> str:
    """Give a verdict, with its reason if the interval alone could suggest another."""
    text, margin = f"so it is {shown(comparison.verdict)}", metric.amount(comparison.margin)
    if comparison.verdict in ("supported", "refuted"):
        return text
    if (comparison.low or 0) > 0 if comparison.higher_is_better else (comparison.high or 0) < 0:
        under = "its estimate" if comparison.verdict == "inconclusive" else "its whole interval"
        return f"{text}: there is a lead, but {under} is under the margin of {margin}"
    if comparison.verdict != "inconclusive" and comparison.margin:
        return f"{text}: any lead is under the margin of {margin}"
    return text


def _cause(answer: Answer, cause: Cause, metric: MetricInfo) -> list[str]:
    """Describe why an answer is invalid. A failed check has `check_sentence` instead."""
    side, compared = cause.side, [s.arm for c in answer.counted for s in c.sides]
    name = _name(answer, side, opens=True) if side.arm in compared else f"In a check, {side.label}"
    if cause.kind == "at-chance":
        return [f"{name} ended at chance in {side.at_chance} of {counted(side.seeds, 'seed')}."]
    if cause.gate:
        scores = f"{metric.value(side.mean)} against {metric.value(cause.gate.mean)}"
        gate = _name(answer, cause.gate)
        return [f"{name} does not beat {gate}, which is a gate: {scores} in {metric.noun}."]
    return masking_found(side)[:1] if cause.kind == "masked" else []

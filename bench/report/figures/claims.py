"""The figures of the claims: each against its margin, and its trend with the size of the model."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from bench.report import comparisons
from bench.report.figures.chart import Chart
from bench.report.figures.dots import DotPlot, Row, dot_chart
from bench.report.figures.fonts import short
from bench.report.figures.lines import LinePlot, Point, Series, line_chart
from bench.report.figures.palette import MUTED, Pen, pens
from bench.report.index import Index
from bench.report.sentences import unequal_sizes
from bench.report.wording import distinct, large
from bench.store.answers import Answer, Comparison

_MARGIN = "a lead counts only if its estimate reaches the edge of the shaded margin"
_NOT_COUNTED = Pen(MUTED, "o", hollow=True, width=0.7)

Trend = dict[tuple[int, float], Comparison]  # by parameters, and by images seen in training


def forest(index: Index) -> list[Chart]:
    """Make a panel for each claim, with its differences and their intervals."""
    tested = [
        claim for claim in index.claims if any(c.estimate is not None for c in claim.comparisons)
    ]
    if not tested:
        return []
    caption = (
        f"Right of zero favours the claim, and {_MARGIN}. Bold marks the comparison that decides. "
        "A hollow mark does not count: it is a control, or its claim's answer is invalid."
    )
    if not any(claim.answer for claim in tested):
        caption = "Right of zero favours the claim. The margin is shaded."
    plots = [_forest_plot(index, claim) for claim in tested]
    return [dot_chart("forest", "Every claim against its margin", caption, plots, caption)]


def trend(index: Index) -> list[Chart]:
    """Plot the lead by model size, for claims that say the same about models of several sizes."""
    alike: dict[str, list[Comparison]] = defaultdict(list)
    for claim in index.claims:
        found = claim.deciding_comparison
        if found and found.estimate is not None and claim.answer != "invalid":
            alike[claim.says].append(found)
    trends: dict[str, Trend] = {}
    for says, group in alike.items():
        placed = {_size_and_length(index, comparison): comparison for comparison in group}
        one_metric = len({comparison.metric for comparison in group}) == 1
        if one_metric and len(placed) == len(group) and max(placed)[0] > 2 * min(placed)[0]:
            trends[says] = placed
    lengths = sorted({seen for placed in trends.values() for _, seen in placed})
    lines = dict(zip(lengths, pens(map(str, lengths)).values(), strict=True))
    plots = [_trend_plot(index, says, placed, lines) for says, placed in trends.items()]
    caption = (
        "The model's lead over the rival that decides, with the interval that decides. Above zero "
        f"favours the claim, and {_MARGIN}."
    )
    return line_chart("trend", "Each lead, by model size and length of training", caption, plots)


def _lead(comparison: Comparison) -> tuple[float | None, tuple[float | None, float | None]]:
    """Return the difference and its interval, with the sign at which more favours the claim."""
    sign = 1 if comparison.higher_is_better else -1
    values = (comparison.estimate, comparison.low, comparison.high)
    lead, low, high = (None if x is None else sign * x for x in values)
    return lead, (low, high)


def _forest_plot(index: Index, claim: Answer) -> DotPlot:
    rows, printed = [], [comparisons.printed(index, claim, c) for c in claim.comparisons]
    for c, texts in zip(claim.comparisons, printed, strict=True):
        counts = c.role != "control" and claim.answer != "invalid"
        pen = replace(index.pens[c.sides[1].model], marker="o") if counts else _NOT_COUNTED
        label = f"vs {short(texts['Baseline'], 40)}"
        rows.append(
            Row(
                f"{label} (gate)" if c.role == "gate" else label,
                pen,
                *_lead(c),
                word=texts["Verdict"],
                bold=counts and c.id == claim.deciding,
                margin=c.margin if counts else 0,
            )
        )
    metric = index.metric(claim.comparisons[0].metric)
    levels = distinct(texts["Confidence"] for texts in printed if texts["Role"] == "rival")
    axis = f"{'Lead in points' if metric.percent else 'Lead'} ({', '.join(levels)} intervals)"
    answer = f" {claim.answer.capitalize()}." if claim.answer else ""
    scope = f" ({short(own, 40)})" if (own := comparisons.scope(index, claim)) else ""
    titles = [
        f"“{short(comparisons.title(claim), 130)}”{scope}{answer}",
        comparisons.measure(index, claim),
    ]
    if sizes := unequal_sizes(claim):
        titles.append(f"The model has {sizes}.")
    return DotPlot(titles, axis, metric, rows, differences=True)


def _size_and_length(index: Index, comparison: Comparison) -> tuple[int, float]:
    trainings = [trial.training for trial in index.trials[comparison.sides[0].arm]]
    return trainings[0].parameters, fmean(t.epochs * t.examples for t in trainings)


def _trend_plot(index: Index, says: str, placed: Trend, lines: dict[float, Pen]) -> LinePlot:
    first, sizes = next(iter(placed.values())), sorted({size for size, _ in placed})
    metric, series = index.metric(first.metric), []
    for length, pen in lines.items():
        leads = {x: _lead(c) for x, size in enumerate(sizes) if (c := placed.get((size, length)))}
        points = [Point(x, lead or 0, ends) for x, (lead, ends) in leads.items()]
        series.append(Series(f"{large(length)} images seen in training", pen, points))
    return LinePlot(
        says or first.claim,
        "Parameters",
        f"Lead ({'points' if metric.percent else metric.noun})",
        metric,
        series,
        dict(enumerate(map(large, sizes))),
        discrete=True,
        margin=first.margin,
    )

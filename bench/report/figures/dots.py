"""Plots with a row for each arm: single-level results, rankings, and the drop from clean."""

from collections import Counter
from dataclasses import replace
from statistics import fmean

from bench.report import published, rankings, wording
from bench.report.figures import marks
from bench.report.figures.chart import Chart
from bench.report.figures.palette import pens
from bench.report.figures.rows import PUBLISHED, DotPanel, DotRow, rows_chart
from bench.report.index import CLEAN, ArmKey, Index, Measurement, arm_of
from bench.report.wording import distinct
from bench.store.answers import Ranking

_MOST_PANELS = 6


def single_level_charts(index: Index, measured: list[Measurement]) -> list[Chart]:
    """A figure for `clean`, one for each metric with several conditions, and one for the rest."""
    others = [m for m in measured if m.condition.name != CLEAN]
    uses = Counter(m.metric.name for m in others)
    parts = {
        CLEAN: [m for m in measured if m.condition.name == CLEAN],
        **{
            f"results {name}": [m for m in others if m.metric.name == name]
            for name in uses
            if uses[name] > 1
        },
        "results": [m for m in others if uses[m.metric.name] == 1],
    }
    charts = []
    for name, part in parts.items():
        for start in range(0, len(part), _MOST_PANELS):
            shown = part[start : start + _MOST_PANELS]
            metrics = distinct(m.metric for m in shown)
            what = "Results" if metrics[1:] else metrics[0].label
            first, *more = distinct(m.condition.name for m in shown)
            panels = [_single_level(index, m, titled=bool(more)) for m in shown]
            title = f"{what} by condition" if more else f"{what} {index.under(first)}"
            charts.append(rows_chart(index, name, title, wording.meanings(metrics), panels))
    return charts


def ranking_chart(index: Index, ranking: Ranking) -> Chart:
    metric, under = index.metric(ranking.metric), (ranking.condition, ranking.metric)
    cells = [cell for cell in index.summary.cells if (cell.condition, cell.metric) == under]
    rows = [
        DotRow(
            rank.model + f" ({standing.mark})" * bool(standing.mark),
            pens(index.models)[rank.model],
            rank.mean,
            (rank.low, rank.high),
            list(index.seed_means([c for c in cells if arm_of(c) == arm_of(rank)]).values()),
            heading=heading,
        )
        for heading, family in rankings.standings(index, ranking).items()
        for standing in family
        for rank in [standing.rank]
    ]
    return rows_chart(
        index,
        f"ranking {ranking.condition} {ranking.metric}",
        rankings.title(index, ranking),
        "In each family the best mean leads, and a model ties if the data can't tell it from that.",
        [DotPanel("", wording.axis_label(metric), metric, rows)],
    )


def drop_charts(index: Index) -> list[Chart]:
    """How much accuracy each condition costs each arm, averaged over the condition's levels."""
    panels = []
    for measured in index.measurements:
        if measured.metric.primary and measured.condition.name != CLEAN:
            rows = [
                row for arm in _plotted(index, measured) if (row := _drop(index, measured, arm))
            ]
            title = wording.capitalised(index.under(measured.condition.name))
            panels += [DotPanel(title, "Drop (points)", measured.metric, rows)] * bool(rows)
    caption = (
        "Clean accuracy minus accuracy under each condition, averaged over its levels, in "
        "percentage points. A smaller drop is a more robust model."
    )
    title = "Drop in accuracy from clean, mean over levels"
    return [rows_chart(index, "drop from clean", title, caption, panels)] if panels else []


def _plotted(index: Index, measured: Measurement) -> list[ArmKey]:
    """A floor's accuracy is chance, and would squash the differences between the others."""
    trained = list(filter(index.trained, measured.arms))
    return trained if trained and measured.metric.primary else measured.arms


def _drop(index: Index, measured: Measurement, arm: ArmKey) -> DotRow | None:
    clean = index.unchanged(arm, measured.condition.name)
    cells = [cell for cell in measured.cells if arm_of(cell) == arm]
    if clean is None:
        return None
    before, after = index.seeds(clean), index.seed_means(cells)
    seeds = [before[seed] - after[seed] for seed in before if seed in after]
    mean = clean.mean - fmean(cell.mean for cell in cells)
    return DotRow(index.label(arm), pens(index.models)[arm.model], mean, seeds=seeds)


def _single_level(index: Index, measured: Measurement, *, titled: bool) -> DotPanel:
    condition, metric, rows = measured.condition.name, measured.metric, []
    by_arm = {arm_of(cell): cell for cell in measured.cells}
    cells = [by_arm[arm] for arm in _plotted(index, measured)]
    for cell in cells:
        arm = arm_of(cell)
        clean = index.unchanged(arm, condition, metric.name)
        pen, seeds = pens(index.models)[arm.model], list(index.seeds(cell).values())
        ends = (cell.low, cell.high)
        rows.append(
            DotRow(index.label(arm), pen, cell.mean, ends, seeds, clean.mean if clean else None)
        )
    if theirs := [
        p for p in index.summary.published if (p.under, p.metric) == (condition, metric.name)
    ]:
        rows = [replace(row, heading=published.OURS) for row in rows]
        rows += [DotRow(p.label, PUBLISHED[1], p.value, heading=published.THEIRS) for p in theirs]
    title = wording.capitalised(index.under(condition)) if titled else ""
    axis = wording.axis_label(metric)
    return DotPanel(title, axis, metric, rows, marks.chance_in_view(cells))

"""Plots with a row for each arm: single-level results, rankings, and the drop from clean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from matplotlib.axes import Axes

from bench.report import findings, wording
from bench.report.figures import marks
from bench.report.figures.chart import (
    BAR,
    CHANCE,
    PAGE_WIDTH,
    SEED_DOT,
    Chart,
    Key,
    Tile,
    inches,
    short,
)
from bench.report.figures.palette import GRID, INK, MUTED, Look, looks
from bench.report.index import ACCURACY, CLEAN, Arm, Index, Measurement, arm_of
from bench.report.wording import distinct
from bench.store.summary import MetricInfo, Ranking

_ROW = 0.17  # inches
_CLEAN: Key = ("on clean", Look(MUTED, "o", width=0, hollow=True))
_MEAN: Key = ("mean", Look(MUTED, "o", width=0))
_PUBLISHED: Key = ("published", Look(INK, "*", width=0))


@dataclass(frozen=True)
class Row:
    label: str
    look: Look
    mean: float
    ends: tuple[float | None, float | None] = (None, None)
    seeds: Sequence[float] = ()
    clean: float | None = None


@dataclass(frozen=True)
class Rows:
    title: str
    axis: str
    metric: MetricInfo
    rows: list[Row]
    chance: float | None = None


def single_level_charts(index: Index, measured: list[Measurement]) -> list[Chart]:
    """A panel for each condition and metric; `clean` is a figure of its own."""
    on_clean = [m for m in measured if m.condition.name == CLEAN]
    others = [m for m in measured if m.condition.name != CLEAN]
    parts = [
        ("clean", on_clean),
        *(("results", others[at : at + 6]) for at in range(0, len(others), 6)),
    ]
    return [
        _chart(
            name,
            f"Results on clean test {index.nouns}"
            if part is on_clean
            else f"Results under {wording.listed(distinct(m.condition.name for m in part))}",
            wording.meanings(m.metric for m in part),
            [_single_level(index, m) for m in part],
        )
        for name, part in parts
        if part
    ]


def ranking_chart(index: Index, ranking: Ranking) -> Chart:
    metric, under = index.metric(ranking.metric), (ranking.condition, ranking.metric)
    cells = [cell for cell in index.summary.cells if (cell.condition, cell.metric) == under]
    rows = [
        Row(
            f"{rank.rank}. {index.label(rank)}",
            looks(index.models)[rank.model],
            rank.mean,
            (rank.low, rank.high),
            list(index.seed_means([c for c in cells if arm_of(c) == arm_of(rank)]).values()),
        )
        for rank in ranking.ranks
    ]
    return _chart(
        f"ranking {ranking.condition} {ranking.metric}",
        findings.ranking_title(index, ranking),
        findings.ranking_sentence(index, ranking),
        [Rows("", wording.axis_label(metric), metric, rows)],
    )


def drop_charts(index: Index) -> list[Chart]:
    """How much accuracy each condition costs each arm, averaged over the condition's levels."""
    panels = []
    for measured in index.measurements:
        if measured.metric.name == ACCURACY and measured.condition.name != CLEAN:
            rows = [row for arm in measured.arms if (row := _drop(index, measured, arm))]
            title = wording.capitalised(index.under(measured.condition.name))
            panels += [Rows(title, "Drop (points)", measured.metric, rows)] * bool(rows)
    caption = (
        "Clean accuracy minus accuracy under each condition, averaged over its levels, in "
        "percentage points. A smaller drop is a more robust model."
    )
    title = "Drop in accuracy from clean, mean over levels"
    return [_chart("drop from clean", title, caption, panels)] if panels else []


def _drop(index: Index, measured: Measurement, arm: Arm) -> Row | None:
    clean, cells = index.clean(arm), [cell for cell in measured.cells if arm_of(cell) == arm]
    if clean is None:
        return None
    before, after = index.seeds(clean), index.seed_means(cells)
    seeds = [before[seed] - after[seed] for seed in before if seed in after]
    mean = clean.mean - fmean(cell.mean for cell in cells)
    return Row(index.label(arm), looks(index.models)[arm.model], mean, seeds=seeds)


def _single_level(index: Index, measured: Measurement) -> Rows:
    condition, metric, rows = measured.condition.name, measured.metric, []
    for arm in measured.arms:
        cell = next(cell for cell in measured.cells if arm_of(cell) == arm)
        clean = index.clean(arm, metric.name) if condition != CLEAN else None
        look, seeds = looks(index.models)[arm.model], list(index.seeds(cell).values())
        ends = (cell.low, cell.high)
        rows.append(
            Row(index.label(arm), look, cell.mean, ends, seeds, clean.mean if clean else None)
        )
    for figure in index.summary.published:
        if (figure.under, figure.metric) == (condition, metric.name):
            rows.append(Row(figure.label, _PUBLISHED[1], figure.value))
    title = "" if condition == CLEAN else wording.capitalised(index.under(condition))
    axis = wording.axis_label(metric)
    return Rows(title, axis, metric, rows, marks.chance_in_view(measured.cells))


def _chart(name: str, title: str, caption: str, panels: list[Rows]) -> Chart:
    rows = [row for panel in panels for row in panel.rows]
    labels = distinct(row.label for row in rows)
    left = inches(short(label, 34) for label in labels) + 0.12
    width = max(PAGE_WIDTH / 2 if panels[1:] else 4, left + 1.7)
    top = 0.24 if any(panel.title for panel in panels) else 0.08
    height = _ROW * (max(len(panel.rows) for panel in panels) + 0.6) + top + 0.44
    keys = [BAR if any(row.ends[0] is not None for row in rows) else _MEAN]
    keys += [SEED_DOT] * any(len(row.seeds) > 1 for row in rows)
    keys += [_CLEAN] * any(row.clean is not None for row in rows)
    keys += [_PUBLISHED] * any(row.look == _PUBLISHED[1] for row in rows)
    keys += [CHANCE] * any(panel.chance is not None for panel in panels)
    drawn = [partial(_panel, panel) for panel in panels]
    return Chart(name, title, caption, Tile(width, height, left, 0.18, top), drawn, keys)


def _panel(panel: Rows, axes: Axes) -> None:
    scale, across = wording.scale(panel.metric), axes.get_yaxis_transform()
    for look in distinct(row.look for row in panel.rows):
        rows = [(y, row) for y, row in enumerate(panel.rows) if row.look == look]
        spans = [[(scale * end, y) for end in row.ends if end is not None] for y, row in rows]
        marks.strokes(axes, spans, look)
        seeds = [(scale * x, y + 0.3) for y, row in rows if row.seeds[1:] for x in row.seeds]
        marks.seed_dots(axes, seeds, look)
        cleans = [(scale * row.clean, y) for y, row in rows if row.clean is not None]
        marks.line(axes, cleans, replace(_CLEAN[1], colour=look.colour))
        marks.points(axes, [(scale * row.mean, y) for y, row in rows], look)
    for y, row in enumerate(panel.rows):  # plain text is far quicker to draw than ticks
        axes.text(-0.025, y, short(row.label, 34), ha="right", va="center", transform=across)
    axes.hlines(range(len(panel.rows)), 0, 1, GRID, linewidth=0.5, transform=across, zorder=0)
    if panel.chance is not None:
        marks.chance_line(axes, scale * panel.chance, upright=True)
    axes.set(ylim=(len(panel.rows) - 0.3, -0.6), yticks=[])
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    marks.label_axes(axes, panel.title, panel.axis, "")

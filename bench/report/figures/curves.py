"""A metric against the level of a condition, or against the layer that it was taken from."""

from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from statistics import fmean

import numpy as np
from matplotlib.axes import Axes

from bench.report import wording
from bench.report.figures import marks
from bench.report.figures.chart import (
    BAND,
    CHANCE,
    MOST_PANELS,
    SEED_LINE,
    SEEN,
    Chart,
    footnote,
    plot_tile,
)
from bench.report.figures.facets import MOST_LINES, Facet, facets, layout
from bench.report.figures.fonts import inches, short
from bench.report.figures.palette import SHADE, pens
from bench.report.index import ArmKey, Index, Measurement, arm_of, layer_of
from bench.report.wording import distinct
from bench.store.facts import ConditionInfo
from bench.store.summary import Cell


def level_charts(index: Index, measured: list[Measurement]) -> list[Chart]:
    """For one condition's metrics: a panel for each metric and regime."""
    if len(measured) > 1 and len({arm.regime for m in measured for arm in m.arms}) > 1:
        return [chart for one in measured for chart in level_charts(index, [one])]
    if not measured:
        return []
    if measured[1:] and len(measured[0].arms) > MOST_LINES:
        first, *rest = (chart for one in measured for chart in level_charts(index, [one]))
        return [replace(first, name=f"curve {measured[0].condition.name}"), *rest]
    condition = measured[0].condition
    shown = [(m, facet) for m in measured for facet in facets(index, m.arms)]
    cells = [cell for m in measured for cell in m.cells]
    tile, keys = layout(index, [facet for _, facet in shown])
    keys += [BAND, SEED_LINE] * any(cell.low is not None for cell in cells)
    keys += [SEEN] * any(_trained(index, cell.regime, condition) for cell in cells)
    keys += [CHANCE] * any(marks.chance_in_view(m.cells) is not None for m in measured)
    panels = [partial(_level_panel, index, *pair) for pair in shown]
    caption = wording.meanings(m.metric for m in measured)
    if any(index.unchanged(arm, condition.name, m.metric.name) for m in measured for arm in m.arms):
        caption += " Level 0 is the clean test set."
    note = footnote(m.metric for m in measured)
    if any(facet.reference for _, facet in shown):
        gap = " The signed figure in a panel is its mean difference from the reference."
        caption, note = caption + gap, (note + gap).strip()
    name = " ".join(
        ["curve", condition.name, *(m.metric.name for m in measured if not measured[1:])]
    )
    return [Chart(name, _title(index, measured), caption, tile, panels, keys, note)]


def layer_charts(index: Index, measured: list[Measurement]) -> list[Chart]:
    """For one condition's layered metrics: a panel for each metric, regime and level."""
    every = [
        (m, level, *group)
        for m in measured
        for group in index.by_regime(m.arms)
        for level in m.levels
    ]
    charts = []
    for start in range(0, len(every), MOST_PANELS):
        part = every[start : start + MOST_PANELS]
        shown = [m for m in measured if any(m is facet[0] for facet in part)]
        cells = [cell for m in shown for cell in m.cells]
        word = _layer_word([layer_of(cell.metric) for cell in cells])
        charts.append(
            Chart(
                f"by {word} {shown[0].condition.name}",
                _title(index, shown, f", by {word}"),
                wording.meanings(m.metric for m in shown),
                plot_tile(len(part)),
                [partial(_layer_panel, index, *facet) for facet in part],
                marks.model_keys(index, map(arm_of, cells)) + marks.dot_keys(cells),
                footnote(m.metric for m in shown),
            )
        )
    return charts


def _level_panel(index: Index, measured: Measurement, facet: Facet, axes: Axes) -> None:
    condition, metric = measured.condition, measured.metric
    scale, every = metric.scale, _curves(index, measured)
    for arm, pen in facet.drawn(index):
        cells = every[arm]
        marks.line(axes, [(cell.level, scale * cell.mean) for cell in cells], pen)
        if not pen.marker:  # the reference is a bare line
            continue
        x = [cell.level for cell in cells]
        bounds = scale * np.array([(cell.low, cell.high) for cell in cells], dtype=float)
        if np.isfinite(bounds).all():
            axes.fill_between(x, *bounds.T, color=pen.colour, alpha=0.14, linewidth=0)
        seeds = [(cell.level, index.seeds(cell)) for cell in cells]
        paths = [
            [(level, scale * values[seed]) for level, values in seeds if seed in values]
            for seed in distinct(seed for _, values in seeds for seed in values)
        ]
        marks.seed_lines(axes, paths, pen)
    if facet.reference and facet.reference != facet.arms[0]:
        ours, theirs = (
            fmean(cell.mean for cell in measured.cells if arm_of(cell) == arm)
            for arm in (facet.arms[0], facet.reference)
        )
        gap = metric.number(ours - theirs, metric.decimals([]), signed=True)
        axes.text(0.04, 0.1, gap, transform=axes.transAxes)
    cells = [cell for curve in every.values() for cell in curve]
    _share_y(axes, index, cells, marks.chance_in_view(measured.cells))
    _level_ticks(axes, {c.level: short(index.level(condition.name, c.level)) for c in cells})
    for span in _trained(index, facet.arms[0].regime, condition):
        axes.set_xlim(axes.get_xlim())
        axes.axvspan(*span, color=SHADE, linewidth=0, zorder=0)
    marks.label_axes(axes, facet.heading, condition.level_label, wording.axis_label(metric))


def _trained(index: Index, regime: str, condition: ConditionInfo) -> list[tuple[float, float]]:
    """The stretches of a condition's axis that training showed."""
    info, levels = index.regimes[regime], condition.levels
    if seen := info.seen.get(condition.name):
        return [(-seen, seen)]
    held = info.trained_on.get(condition.name, [])
    reach = min((later - earlier for earlier, later in pairwise(levels)), default=1) / 2
    runs = [list(run) for inside, run in groupby(levels, held.__contains__) if inside]
    return [(run[0] - reach, run[-1] + reach) for run in runs]


def _layer_panel(
    index: Index, measured: Measurement, level: float, heading: str, arms: list[ArmKey], axes: Axes
) -> None:
    scale, names = measured.metric.scale, measured.names
    for arm, shift in zip(arms, marks.dodge(len(arms), 0.4), strict=True):
        pen = pens(index.models)[arm.model]
        found = [index.cell(arm, measured.condition.name, level, name) for name in names]
        cells = [(x + shift, cell) for x, cell in enumerate(found) if cell]
        spans = [[(x, scale * e) for e in (c.low, c.high) if e is not None] for x, c in cells]
        marks.strokes(axes, spans, replace(pen, width=0.9))
        seeds = [(x, scale * y) for x, cell in cells for y in index.seeds(cell).values()]
        marks.seed_dots(axes, seeds, pen)
        marks.line(axes, [(x, scale * cell.mean) for x, cell in cells], replace(pen, width=0.9))
    _share_y(axes, index, measured.cells, None)
    layers = [layer_of(name) or "output" for name in names]
    room = marks.size(axes)[0] / len(names)
    axes.set_xticks(range(len(names)), [short(text, max(int(room * 17), 6)) for text in layers])
    axes.set_xlim(-0.5, len(names) - 0.5)
    at = f"{measured.condition.level_label}: {index.level(measured.condition.name, level)}"
    at *= len(measured.levels) > 1
    title = ", ".join(filter(None, [heading, at]))
    x_label = _layer_word(layers).capitalize()
    marks.label_axes(axes, title, x_label, wording.axis_label(measured.metric))


def _layer_word(layers: list[str]) -> str:
    return "iteration" if all(layer.isdigit() for layer in layers) else "layer"


def _curves(index: Index, measured: Measurement) -> dict[ArmKey, list[Cell]]:
    """Each arm's cells by level, with clean as level 0."""
    curves = {}
    for arm in measured.arms:
        cells = [index.unchanged(arm, measured.condition.name, measured.metric.name)]
        cells += [cell for cell in measured.cells if arm_of(cell) == arm]
        by_level = {cell.level: cell for cell in cells if cell}
        curves[arm] = [by_level[level] for level in sorted(by_level)]
    return curves


def _share_y(axes: Axes, index: Index, cells: list[Cell], chance: float | None) -> None:
    """The same range in every panel of a metric."""
    metric = index.metric(cells[0].metric)
    if chance is not None:
        marks.chance_line(axes, metric.scale * chance)
    values = [x for cell in cells for x in (cell.mean, *index.seeds(cell).values())]
    ends = [end for cell in cells for end in (cell.low, cell.high)]
    axes.set_ylim(marks.value_range(metric, [*values, chance], ends))
    marks.grid(axes)


def _level_ticks(axes: Axes, labels: dict[float, str]) -> None:
    """A tick at each tested level that has room for its label."""
    levels = sorted(labels)
    room = (levels[-1] - levels[0]) / marks.size(axes)[0]  # levels an inch
    ticks = [levels[-1]]
    for level in reversed(levels[:-1]):
        needed = (inches([labels[level] + labels[ticks[-1]]]) / 2 + 0.06) * room
        if ticks[-1] - level >= needed:
            ticks.append(level)
        elif level == levels[0] and ticks[1:]:
            ticks[-1] = level
    axes.set_xticks(ticks, [labels[tick] for tick in ticks])


def _title(index: Index, measured: list[Measurement], by: str = "") -> str:
    what = wording.labels(m.metric for m in measured)
    lower = " (lower is better)" * all(not m.metric.higher_is_better for m in measured)
    return f"{what} {index.under(measured[0].condition.name)}{by}{lower}"

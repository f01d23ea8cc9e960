"""The points of a model's grid: a table of them, and a plot by each option."""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from statistics import fmean

from matplotlib.axes import Axes

from bench.report.figures import marks
from bench.report.figures.chart import MOST_PANELS, SEED_DOT, Chart, plot_tile
from bench.report.figures.fonts import short
from bench.report.figures.palette import MUTED, Pen, pens
from bench.report.index import ArmKey, Index, Measurement, arm_of
from bench.report.table import RowGroup, Table, TableCell
from bench.report.wording import axis_label, distinct
from bench.store.metrics import MISSING

ON_TEST_DATA = "These figures are on test data, so the best variant looks better than it is."


def grids(index: Index) -> dict[str, list[ArmKey]]:
    """The arms of each model that has a grid, by its name in the suite and its regime."""
    found: dict[str, list[ArmKey]] = defaultdict(list)
    for arm in index.arms:
        if family := index.models[arm.model].family:
            found[index.label(ArmKey(family, arm.regime))].append(arm)
    return found


def variants(index: Index) -> list[str]:
    """Models with a grid, and those in a ranking that differ from another only in their options."""

    def kind(name: str) -> str:
        reference = index.models[name].reference
        routing = reference.get("routing")
        return f"{reference.get('use', name)} {routing['use'] if isinstance(routing, dict) else ''}"

    ranked = distinct(rank.model for ranking in index.summary.rankings for rank in ranking.ranks)
    kinds = Counter(map(kind, ranked))
    alike = [name for name in ranked if kinds[kind(name)] > 1 and not index.models[name].family]
    return [
        f"the points of {name}"
        for name in distinct(m.family for m in index.models.values())
        if name
    ] + alike


def grid_tables(index: Index) -> list[Table]:
    tables = []
    for name, arms in grids(index).items():
        shown, options = _measured(index, arms), [*index.models[arms[0].model].point]
        rows, records = [], []
        for arm in arms:
            point = {option: _shown(x) for option, x in index.models[arm.model].point.items()}
            trainings = [trial.training for trial in index.trials[arm]]
            validation = fmean(t.validation_accuracy for t in trainings) if trainings else None
            means = [_mean(measured, arm) for measured in shown]
            figures = [index.primary.number(validation, 2)]
            figures += [
                m.metric.number(x, 3 - m.metric.percent) for m, x in zip(shown, means, strict=True)
            ]
            rows.append([TableCell(text or MISSING) for text in (*point.values(), *figures)])
            keys = (f"{m.condition.name} {m.metric.name}" for m in shown)
            record: dict[str, object] = {"model": arm.model, **point, "validation": validation}
            records.append(record | dict(zip(keys, means, strict=True)))
        header = [*options, "Validation (%)"]
        header += [f"{axis_label(m.metric)}, {m.condition.name}" for m in shown]
        caption = f"Means over seeds and over each condition's levels. {ON_TEST_DATA}"
        align = "l" * len(options) + "r" * (1 + len(shown))
        title, groups = f"The grid of {name}", [RowGroup("", rows)]
        tables.append(Table(f"grid {name}", title, caption, header, align, groups, records))
    return tables


def grid_charts(index: Index) -> list[Chart]:
    charts = []
    for name, arms in grids(index).items():
        options = [*index.models[arms[0].model].point]
        pairs = [(m, option) for m in _measured(index, arms) for option in options][:MOST_PANELS]
        pen = pens(index.models)[arms[0].model]
        keys = [("mean over the other options", pen), ("one point", _POINT), SEED_DOT]
        panels = [partial(_panel, index, arms, pen, *pair) for pair in pairs]
        caption = f"A thin line joins points that differ in this option alone. {ON_TEST_DATA}"
        title, tile = f"The grid of {name}, by option", plot_tile(len(panels))
        charts += [Chart(f"grid {name}", title, caption, tile, panels, keys, caption)] * bool(
            panels
        )
    return charts


_POINT = Pen(MUTED, "o", width=0.5, hollow=True)


def _measured(index: Index, arms: list[ArmKey]) -> list[Measurement]:
    """The first metric of each condition, and any that a claim asks about."""
    claimed = {(s.condition, s.metric) for v in index.run.verdicts for s in v.sides}
    found = [
        [m for m in group if not m.layered and set(arms) & set(m.arms)]
        for group in index.by_condition()
    ]
    return [
        m for g in found for m in g if m is g[0] or (m.condition.name, m.metric.name) in claimed
    ]


def _mean(measured: Measurement, arm: ArmKey) -> float | None:
    means = [cell.mean for cell in measured.cells if arm_of(cell) == arm]
    return fmean(means) if means else None


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _panel(
    index: Index, arms: list[ArmKey], pen: Pen, measured: Measurement, option: str, axes: Axes
) -> None:
    points = {arm: index.models[arm.model].point for arm in arms}
    values, scale = distinct(_shown(p[option]) for p in points.values()), measured.metric.scale
    lines: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for arm, point in points.items():
        if (mean := _mean(measured, arm)) is not None:
            x = values.index(_shown(point[option]))
            lines[repr({**point, option: None})].append((x, scale * mean))
            seeds = index.seed_means([cell for cell in measured.cells if arm_of(cell) == arm])
            marks.seed_dots(axes, [(x + 0.06, scale * y) for y in seeds.values()], _POINT)
    for line in lines.values():
        marks.line(axes, line, _POINT, layer=2)
    spots = [spot for line in lines.values() for spot in line]
    means = [(x, fmean(y for at, y in spots if at == x)) for x in sorted({x for x, _ in spots})]
    marks.line(axes, means, replace(pen, dash=()))
    room = max(int(17 * marks.size(axes)[0] / len(values)), 4)
    axes.set_xticks(range(len(values)), [short(value, room) for value in values])
    axes.set_xlim(-0.4, len(values) - 0.6)
    marks.grid(axes)
    marks.label_axes(axes, measured.condition.name, option, axis_label(measured.metric))

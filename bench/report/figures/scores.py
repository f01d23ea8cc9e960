"""The figures of what was measured: by level, by layer and by model."""

from dataclasses import replace
from itertools import groupby, pairwise
from statistics import fmean

from bench.report import captions, method, rankings
from bench.report.figures.chart import Chart
from bench.report.figures.dots import DotPlot, Row, dot_chart
from bench.report.figures.lines import LinePlot, Point, Series, facets, line_chart
from bench.report.figures.palette import pens
from bench.report.index import CLEAN, Index, Measurement, layer_of
from bench.report.wording import axis_label, distinct, meanings, mid_sentence
from bench.store.answers import Ranking
from bench.store.metrics import BY_ITERATION
from bench.store.stored import ArmKey
from bench.store.summary import Cell


def curve(index: Index, measured: Measurement) -> list[Chart]:
    """Plot a metric against a condition's level, with a panel for each regime."""
    condition, metric, plots = measured.condition, measured.metric, []
    for heading, arms in index.by_regime(measured.cells):
        plots += facets(replace(level_plot(index, measured, arms), title=heading))
    from_clean = any(index.unchanged(arm, condition.name, metric.name) for arm in measured.cells)
    caption = captions.joined(
        _what_was_done(index, [measured]),
        "Level 0 is the clean test set." if from_clean else "",
        _extremes(index, measured),
    )
    name = f"curve {condition.name} {metric.name}"
    return line_chart(name, curve_title(index, measured), caption, plots)


def curve_title(index: Index, measured: Measurement) -> str:
    title = f"{measured.metric.label} {index.under(measured.condition.name)}"
    return title if measured.metric.higher_is_better else f"{title} (lower is better)"


def level_plot(index: Index, measured: Measurement, arms: list[ArmKey]) -> LinePlot:
    """Make one panel, with a line for each of these arms."""
    condition, metric, series = measured.condition, measured.metric, list[Series]()
    regimes = distinct(arm.regime for arm in arms)
    # A model may be there in several regimes. Only in the first does it keep its usual pen.
    own_pens = pens(distinct([*index.models, *map(index.label, arms)]))
    for arm in arms:
        cells = [index.unchanged(arm, condition.name, metric.name), *measured.cells[arm]]
        points = {cell.level: _point(index, cell.level, cell) for cell in cells if cell}
        line = _series(index, arm, [points[level] for level in sorted(points)])
        if len(regimes) > 1:
            line = line._replace(label=index.label(arm), pen=own_pens[index.label(arm)])
        series.append(line)
    ticks = {p.x: index.level(condition.name, p.x) for line in series for p in line.points}
    plot = LinePlot("", condition.level_label, axis_label(metric), metric, series, ticks)
    seen = _seen_in_training(index, regimes[0], measured) if len(regimes) == 1 else []
    return replace(plot, seen=seen, chance=_chance_in_view(measured))


def _what_was_done(index: Index, shown: list[Measurement]) -> str:
    """Describe the test images, the training and the metrics of one condition's figure."""
    return captions.joined(
        captions.tested(index, shown[0].condition.name),
        captions.trained(index, (arm.regime for measured in shown for arm in measured.cells)),
        meanings(measured.metric for measured in shown),
    )


def _extremes(index: Index, measured: Measurement) -> str:
    means = {
        index.label(arm): fmean(cell.mean for cell in cells)
        for arm, cells in measured.cells.items()
        if len(cells) == len(measured.levels) and index.trained(arm)
    }
    scope = [] if measured.single else ["averaged over the levels"]
    if not all(map(index.trained, measured.cells)):
        scope.insert(0, "among the trained models")
    return captions.extremes(measured.metric, means, " and ".join(scope)) if means else ""


def by_layer(index: Index, condition: str) -> list[Chart]:
    """Plot a condition's metrics along the network, and along the iterations of routing."""
    layered = [measured for measured in index.measurements[condition] if measured.layered]
    layers = [measured for measured in layered if measured.metric.name != BY_ITERATION]
    steps = [measured for measured in layered if measured.metric.name == BY_ITERATION]
    return _along(index, condition, "layer", layers) + _along(index, condition, "iteration", steps)


def _along(index: Index, condition: str, word: str, layered: list[Measurement]) -> list[Chart]:
    plots = [
        _layer_plot(index, measured, level, heading, arms, word.capitalize())
        for measured in layered
        for heading, arms in index.by_regime(measured.cells)
        for level in measured.levels
    ]
    title = f"Results {index.under(condition)}, by {word}"
    caption = _what_was_done(index, layered) if layered else ""
    return line_chart(f"by {word} {condition}", title, caption, plots)


def by_model(index: Index, condition: str) -> list[Chart]:
    """Plot a condition that has one level, with a panel for each metric and a row for each arm."""
    # A ranking's figure already shows its measurement.
    ranked = {r.metric for r in index.summary.rankings if r.condition == condition}
    single = [measured for measured in index.measurements[condition] if measured.single]
    shown = [measured for measured in single if measured.metric.name not in ranked]
    if not shown:
        return []
    name = CLEAN if condition == CLEAN else f"results {condition}"
    title = f"Results {index.under(condition)}"
    caption = captions.joined(_what_was_done(index, shown), _extremes(index, shown[0]))
    plots = [_model_plot(index, measured) for measured in shown]
    return [dot_chart(name, title, caption, plots, method.notation(index))]


def ranking(index: Index, ranked: Ranking) -> Chart:
    """Plot the models in order, with intervals and seeds."""
    condition, metric, rows = index.conditions[ranked.condition], index.metric(ranked.metric), []
    for rank in ranked.ranks:
        seeds = [*index.seeds(*index.cells(rank.arm, condition.name, ranked.metric)).values()]
        pen, ends, word = index.pens[rank.model], (rank.low, rank.high), rankings.standing(rank)
        rows.append(Row(index.label(rank.arm), pen, rank.mean, ends, seeds, word=word))
    under = index.under(condition.name, condition.levels)
    title = f"Ranking by {mid_sentence(index.metric_name(ranked.metric))} {under}"
    plots = [DotPlot([], axis_label(metric), metric, rows)]
    name = f"ranking {condition.name} {ranked.metric}"
    return dot_chart(name, title, rankings.CAPTION, plots, rankings.CAPTION)


def _point(index: Index, x: float, cell: Cell) -> Point:
    return Point(x, cell.mean, (cell.low, cell.high), index.seeds(cell))


def _series(index: Index, arm: ArmKey, points: list[Point]) -> Series:
    return Series(arm.model, index.pens[arm.model], points)


def _chance_in_view(measured: Measurement) -> float | None:
    """Return chance, unless cells differ in it or it is so far off that it squashes the results."""
    cells = [cell for own in measured.cells.values() for cell in own]
    chance, *others = {cell.chance and round(cell.chance, 6) for cell in cells}
    means = [cell.mean for cell in cells]
    if chance is None or others:
        return None
    return chance if min(abs(m - chance) for m in means) <= max(means) - min(means) else None


def _seen_in_training(
    index: Index, regime: str, measured: Measurement
) -> list[tuple[float, float]]:
    """Return the stretches of a condition's axis that training showed."""
    info, name, levels = index.regimes[regime], measured.condition.name, measured.levels
    if seen := info.seen.get(name):
        return [(-seen, seen)]
    held = info.trained_on.get(name, [])
    reach = min((later - earlier for earlier, later in pairwise(levels)), default=1) / 2
    runs = [list(run) for inside, run in groupby(levels, lambda x: x in held) if inside]
    return [(run[0] - reach, run[-1] + reach) for run in runs]


def _layer_plot(
    index: Index, measured: Measurement, level: float, title: str, arms: list[ArmKey], x_label: str
) -> LinePlot:
    condition, metric, series = measured.condition, measured.metric, []
    for arm in arms:
        cells = enumerate(index.cell(arm, condition.name, level, name) for name in measured.names)
        series.append(_series(index, arm, [_point(index, x, cell) for x, cell in cells if cell]))
    if len(measured.levels) > 1:
        title = f"{condition.level_label}: {index.level(condition.name, level)}. {title}"
    ticks: dict[float, str] = {x: layer_of(n) or "output" for x, n in enumerate(measured.names)}
    return LinePlot(title, x_label, axis_label(metric), metric, series, ticks, discrete=True)


def _model_plot(index: Index, measured: Measurement) -> DotPlot:
    condition, metric = measured.condition.name, measured.metric
    # An untrained floor is at chance, and would squash the differences between the others.
    trained = {arm: cells for arm, cells in measured.cells.items() if index.trained(arm)}
    if trained and metric.primary:
        measured = replace(measured, cells=trained)
    rows = []
    for arm, (cell,) in measured.cells.items():
        clean, pen = index.unchanged(arm, condition, metric.name), index.pens[arm.model]
        ends, seeds = (cell.low, cell.high), [*index.seeds(cell).values()]
        rows.append(
            Row(index.label(arm), pen, cell.mean, ends, seeds, clean.mean if clean else None)
        )
    return DotPlot([], axis_label(metric), metric, rows, _chance_in_view(measured))

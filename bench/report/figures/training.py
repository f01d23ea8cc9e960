"""The figures of training: validation by epoch, and accuracy against what it cost."""

from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from bench.report import definitions
from bench.report.figures.chart import Chart
from bench.report.figures.dots import DotPlot, Row, dot_chart
from bench.report.figures.lines import LinePlot, Point, Series, facets, line_chart
from bench.report.index import CLEAN, Index, Measurement
from bench.report.wording import axis_label, capitalised, large
from bench.store.stored import ArmKey

_UNIFORM = 0.99999  # the entropy of uniform routing, less rounding


def validation(index: Index) -> list[Chart]:
    """Plot the validation accuracy by epoch."""
    points = {arm: _by_epoch(index, arm, "validation_accuracy") for arm in index.arms}
    nouns = index.nouns
    caption = f"Accuracy on the validation {nouns}, which are never among the test {nouns}."
    caption += _on_early_stops(index)
    plots = _epoch_plots(index, points, "Accuracy (%)")
    return line_chart("training", "Validation accuracy during training", caption, plots)


def couplings(index: Index) -> list[Chart]:
    """Plot the entropy of the couplings by epoch, for the models whose routing is not uniform."""
    points = {arm: _by_epoch(index, arm, "coupling_entropy") for arm in index.arms}
    routed = {arm: own for arm, own in points.items() if any(p.y < _UNIFORM for p in own)}
    caption = (
        "A coupling is the share of a child capsule's vote that routing sends to one parent. This "
        f"is their mean entropy in the class layer alone, on the validation {index.nouns}: 100% "
        "is uniform routing, and 0% is one parent for each child."
    )
    caption += _on_early_stops(index)
    plots = _epoch_plots(index, routed, "Entropy (% of maximum)")
    return line_chart("couplings", "Entropy in the class layer during training", caption, plots)


def costs(index: Index) -> list[Chart]:
    """Plot accuracy against training FLOPs, and against the amount of data where that varies."""
    claimed = {(CLEAN, index.primary.name), *index.claimed}
    shown = [
        measured
        for name, group in index.measurements.items()
        for measured in group
        if measured.metric.primary and (name, measured.metric.name) in claimed
    ]
    caption = "Accuracy is averaged over a condition's levels. Up and to the left is better."
    charts = []
    for name, cost, label in [
        ("cost flops", "training_flops", "training FLOPs"),
        ("cost data", "examples", f"training {index.nouns}"),
    ]:
        plots = [plot for m in shown for plot in _cost_plots(index, m, cost, label)]
        title = f"Accuracy against {label}"
        if any(len(series.points) > 1 for plot in plots for series in plot.series):
            charts += line_chart(name, title, caption, plots)
        elif plots:  # similar models would hide each other in a scatter plot
            note = f"The cheapest model comes first, and its {label} are at the right."
            charts.append(dot_chart(name, title, note, [*map(_in_order_of_cost, plots)], note))
    return charts


def _in_order_of_cost(plot: LinePlot) -> DotPlot:
    """Give each model of a scatter plot a row. Each has one point there."""
    rows = [
        Row(label, pen, point.y, seeds=[*point.seeds.values()], word=large(point.x))
        for label, pen, (point,) in sorted(plot.series, key=lambda series: series.points[0].x)
    ]
    return DotPlot([plot.title], plot.y_label, plot.metric, rows)


def _on_early_stops(index: Index) -> str:
    if all(len({len(t.training.history) for t in index.trials[arm]}) < 2 for arm in index.arms):
        return ""
    return " A line goes on until its last seed stops, and the other seeds keep their last values."


def _by_epoch(index: Index, arm: ArmKey, quantity: str) -> list[Point]:
    """Return the mean over seeds until the last has stopped. The others keep their last value."""
    curves = {
        trial.seed: {
            epoch.epoch: value
            for epoch in trial.training.history
            if (value := getattr(epoch, quantity)) is not None
        }
        for trial in index.trials[arm]
    }
    if not (curves and all(curves.values())):
        return []
    points = []
    for x in max(curves.values(), key=max):
        if all(min(curve) <= x for curve in curves.values()):
            seeds = {seed: own[max(e for e in own if e <= x)] for seed, own in curves.items()}
            points.append(Point(x, fmean(seeds.values()), seeds=seeds))
    return points


def _epoch_plots(index: Index, points: dict[ArmKey, list[Point]], label: str) -> list[LinePlot]:
    plots = []
    for heading, arms in index.by_regime(arm for arm in points if points[arm]):
        series = [Series(arm.model, index.pens[arm.model], points[arm]) for arm in arms]
        plots += facets(LinePlot(heading, "Epoch", label, index.primary, series))
    return plots


def _cost_plots(index: Index, measured: Measurement, cost: str, label: str) -> list[LinePlot]:
    """Make a panel for each augmentation, dataset and subset of it, with a mark for each arm."""
    kinds: dict[str, dict[str, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for arm, cells in measured.cells.items():
        regime, trainings = index.regimes[arm.regime], [t.training for t in index.trials[arm]]
        kind = definitions.augmentation(regime)
        if len(index.datasets) > 1:
            kind += f", {definitions.dataset(regime.dataset)}"
        if regime.dataset.where:
            kind += f", with {regime.dataset.where}"
        if spent := fmean(getattr(t, cost) if t.history else 0 for t in trainings):
            mean = fmean(cell.mean for cell in cells)
            kinds[kind][arm.model].append(Point(spent, mean, seeds=index.seeds(*cells)))
    condition, metric, plots = measured.condition.name, measured.metric, []
    y_label = f"{axis_label(metric)}, {condition}"
    for kind, points in kinds.items():
        series = [Series(m, replace(index.pens[m], width=0), points[m]) for m in points]
        # A panel needs several costs. Beyond clean images, it needs a model that has several.
        spent_by_model = [{point.x for point in own} for own in points.values()]
        compared = [set.union(*spent_by_model)] if condition == CLEAN else spent_by_model
        if any(len(own) > 1 for own in compared):
            plots.append(
                LinePlot(
                    f"Training: {kind}", capitalised(label), y_label, metric, series, log_x=True
                )
            )
    return plots

"""The figures of training: validation accuracy and the couplings' entropy, by epoch."""

from bisect import bisect
from statistics import fmean

from bench.report.figures.chart import Chart
from bench.report.figures.dots import as_rows, dot_chart
from bench.report.figures.lines import LinePlot, Point, Series, facets, line_chart
from bench.report.index import Index
from bench.store.stored import ArmKey

_UNIFORM = 0.99999  # the entropy of uniform routing, less rounding


def validation(index: Index) -> list[Chart]:
    """Plot the validation accuracy by epoch."""
    points = {arm: _by_epoch(index, arm, "validation_accuracy") for arm in index.arms}
    nouns = index.nouns
    caption = f"Accuracy on the validation {nouns}, which are never among the test {nouns}."
    caption += _on_early_stops(index)
    plots = _epoch_plots(index, points, "Accuracy (%)")
    return _epoch_charts("training", "Validation accuracy", caption, plots)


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
    return _epoch_charts("couplings", "Entropy in the class layer", caption, plots)


def _epoch_charts(name: str, what: str, caption: str, plots: list[LinePlot]) -> list[Chart]:
    """Draw curves, and rows for the regimes that validated only once."""
    once = [plot for plot in plots if all(len(series.points) == 1 for series in plot.series)]
    curves = [panel for plot in plots if plot not in once for panel in facets(plot)]
    charts = line_chart(name, f"{what} during training", caption, curves)
    if rows := [as_rows(plot, lambda x: f"epoch {x:.3g}") for plot in once]:
        own = f"{name} end" if charts else name
        charts.append(dot_chart(own, f"{what} after training", caption, rows, ""))
    return charts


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
    points, epochs = [], {seed: sorted(curve) for seed, curve in curves.items()}
    for x in max(curves.values(), key=max):
        if all(own[0] <= x for own in epochs.values()):
            seeds = {seed: curves[seed][own[bisect(own, x) - 1]] for seed, own in epochs.items()}
            points.append(Point(x, fmean(seeds.values()), seeds=seeds))
    return points


def _epoch_plots(index: Index, points: dict[ArmKey, list[Point]], label: str) -> list[LinePlot]:
    plots = []
    for heading, arms in index.by_regime(arm for arm in points if points[arm]):
        series = [Series(arm.model, index.pens[arm.model], points[arm]) for arm in arms]
        plots.append(LinePlot(heading, "Epoch", label, index.primary, series))
    return plots

"""The figures of training: validation by epoch, and accuracy against what it cost."""

from collections import Counter, defaultdict
from collections.abc import Callable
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
_COSTS = "training_flops", "examples"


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


def costs(index: Index) -> list[Chart]:
    """Plot accuracy against training FLOPs, and against the amount of data where that varies."""
    claimed = {(CLEAN, index.primary.name), *index.claimed}
    shown = [
        measured
        for name, group in index.measurements.items()
        for measured in group
        if measured.metric.primary and (name, measured.metric.name) in claimed
    ]
    caption = (
        "Accuracy is averaged over a condition's levels. Up and to the left is better. Of a "
        "model's regimes at one cost, only one is marked."
    )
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
            charts.append(dot_chart(name, title, note, [_as_rows(p, large) for p in plots], note))
    return charts


def _epoch_charts(name: str, what: str, caption: str, plots: list[LinePlot]) -> list[Chart]:
    """Draw curves, and rows for the regimes that validated only once."""
    once = [plot for plot in plots if all(len(series.points) == 1 for series in plot.series)]
    curves = [panel for plot in plots if plot not in once for panel in facets(plot)]
    charts = line_chart(name, f"{what} during training", caption, curves)
    if rows := [_as_rows(plot, lambda x: f"epoch {x:.3g}") for plot in once]:
        own = f"{name} end" if charts else name
        charts.append(dot_chart(own, f"{what} after training", caption, rows, ""))
    return charts


def _as_rows(plot: LinePlot, show_x: Callable[[float], str]) -> DotPlot:
    """Give each model of a plot a row, in the order of x. Each has one point there."""
    rows = [
        Row(label, pen, point.y, seeds=[*point.seeds.values()], word=show_x(point.x))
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
        plots.append(LinePlot(heading, "Epoch", label, index.primary, series))
    return plots


def _spent(index: Index, arm: ArmKey, cost: str) -> float:
    return fmean(getattr(t.training, cost) if t.training.history else 0 for t in index.trials[arm])


def _comparable(index: Index, arms: list[ArmKey], cost: str) -> list[ArmKey]:
    """Of one model's arms that cost the same, keep that whose other cost is the commonest.

    A tie goes to the higher other cost, and then to the first arm.
    """
    (other,) = set(_COSTS) - {cost}
    often = Counter(large(_spent(index, arm, other)) for arm in arms)
    alike = defaultdict(list)
    for arm in arms:
        alike[large(_spent(index, arm, cost))].append(arm)

    def preference(arm: ArmKey) -> tuple[int, float]:
        spent = _spent(index, arm, other)
        return often[large(spent)], spent

    return [max(own, key=preference) for own in alike.values()]


def _cost_plots(index: Index, measured: Measurement, cost: str, label: str) -> list[LinePlot]:
    """Make a panel for each augmentation, dataset and subset of it, with a mark for each arm."""
    kinds: dict[str, dict[str, list[ArmKey]]] = defaultdict(lambda: defaultdict(list))
    for arm in (arm for arm in measured.cells if _spent(index, arm, cost)):
        regime = index.regimes[arm.regime]
        kind = definitions.augmentation(regime)
        if len(index.datasets) > 1:
            kind += f", {definitions.dataset(regime.dataset)}"
        if regime.dataset.where:
            kind += f", with {regime.dataset.where}"
        kinds[kind][arm.model].append(arm)

    def point(arm: ArmKey) -> Point:
        cells = measured.cells[arm]
        mean = fmean(cell.mean for cell in cells)
        return Point(_spent(index, arm, cost), mean, seeds=index.seeds(*cells))

    condition, metric, plots = measured.condition.name, measured.metric, []
    y_label = f"{axis_label(metric)}, {condition}"
    for kind, models in kinds.items():
        points = {m: [*map(point, _comparable(index, arms, cost))] for m, arms in models.items()}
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

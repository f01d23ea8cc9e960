"""The figures of accuracy against what training cost."""

from collections import Counter, defaultdict
from dataclasses import replace
from statistics import fmean

from bench.report import definitions
from bench.report.figures.chart import Chart
from bench.report.figures.dots import as_rows, dot_chart
from bench.report.figures.lines import LinePlot, Point, Series, line_chart
from bench.report.index import CLEAN, Index, Measurement
from bench.report.wording import axis_label, capitalised, large
from bench.store.stored import ArmKey

_COSTS = "training_flops", "examples"


def against_cost(index: Index) -> list[Chart]:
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
            charts.append(dot_chart(name, title, note, [as_rows(p, large) for p in plots], note))
    return charts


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

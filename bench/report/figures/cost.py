"""Accuracy against what it cost: training FLOPs, and training data where that varies."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator

from bench.report.figures import marks
from bench.report.figures.chart import SEED_DOT, Chart, Key, plot_tile, short
from bench.report.figures.palette import DASHES, MARKERS, MUTED, Look, looks
from bench.report.index import ACCURACY, CLEAN, Arm, Index, Measurement, arm_of
from bench.report.wording import capitalised, distinct, large
from bench.store.summary import Training


@dataclass(frozen=True)
class Cost:
    name: str
    label: str
    of: Callable[[Training], int]


def cost_charts(index: Index) -> list[Chart]:
    arms = [arm for arm in index.arms if any(t.training.training_flops for t in index.trials[arm])]
    accuracies = [m for m in index.measurements if m.metric.name == ACCURACY]
    claimed = {s.condition for v in index.run.verdicts for s in v.sides if s.metric == ACCURACY}
    shown = [m for m in accuracies if m.condition.name in claimed | {CLEAN}]
    shown = [m for m in shown if set(m.arms) & set(arms)]
    if len(arms) < 2 or not shown:
        return []
    costs = [Cost("flops", "Training FLOPs", lambda training: training.training_flops)]
    if len({index.trials[arm][0].training.examples for arm in arms}) > 1:
        costs.append(Cost("data", f"Training {index.nouns}", lambda training: training.examples))
    kinds = _kinds(index, arms)
    keys = marks.model_keys(index, arms, width=0)
    caption = "Accuracy is averaged over a condition's levels. Up and to the left is better."
    if len(kinds) > 1:
        keys = [*marks.model_keys(index, arms, width=5, marker="", dash=()), *kinds.values()]
        caption += " Colour is the model and shape its training."
    if len({(arm.model, _kind(index, arm)) for arm in arms}) < len(arms):
        caption += " A line joins runs of one model with the same augmentation."
    return [
        Chart(
            f"cost {cost.name}",
            f"Accuracy against {cost.label[0].lower()}{cost.label[1:]}",
            caption,
            plot_tile(len(shown)),
            [partial(_panel, index, measured, arms, cost) for measured in shown],
            [*keys, SEED_DOT],
        )
        for cost in costs
    ]


def _kind(index: Index, arm: Arm) -> tuple[str, str]:
    """Regimes of one kind differ only in how long, and on how much, they train."""
    regime = index.regimes[arm.regime]
    return regime.augmentation, str((regime.dataset.name, regime.dataset.classes))


def _kinds(index: Index, arms: list[Arm]) -> dict[tuple[str, str], Key]:
    regimes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for arm in arms:
        regimes[_kind(index, arm)].append(arm.regime)
    keys = {}
    for place, (kind, names) in enumerate(regimes.items()):
        names = distinct(names)
        label = (kind[0] or "no augmentation") if names[1:] else f"training: {names[0]}"
        marker, dash = MARKERS[place % len(MARKERS)], DASHES[place % len(DASHES)]
        width = 0.9 if names[1:] else 0
        keys[kind] = (short(label, 44), Look(MUTED, marker, dash, width, hollow=place == 0))
    return keys


def _panel(index: Index, measured: Measurement, arms: list[Arm], cost: Cost, axes: Axes) -> None:
    kinds = _kinds(index, arms)
    series: dict[Look, list[tuple[float, float]]] = defaultdict(list)
    seeds: dict[Look, list[tuple[float, float]]] = defaultdict(list)
    for arm in (arm for arm in arms if arm in measured.arms):
        look = looks(index.models)[arm.model]
        if len(kinds) > 1:
            look = replace(kinds[_kind(index, arm)][1], colour=look.colour)
        cells = [cell for cell in measured.cells if arm_of(cell) == arm]
        spent = {trial.seed: cost.of(trial.training) for trial in index.trials[arm]}
        series[look].append((fmean(spent.values()), 100 * fmean(cell.mean for cell in cells)))
        seeds[look] += [(spent[s], 100 * y) for s, y in index.seed_means(cells).items()]
    for look, spots in series.items():
        marks.seed_dots(axes, seeds[look], look)
        # Of several runs at one cost, the line takes the regime that the suite lists first.
        joined = sorted(dict(reversed(spots)).items())
        marks.line(axes, joined, replace(look, marker=""))
        marks.points(axes, spots, look)
    _cost_axis(axes, [x for spots in seeds.values() for x, _ in spots] or [1])
    marks.grid(axes)
    title = capitalised(index.under(measured.condition.name))
    y_label = "Mean accuracy (%)" if measured.levels[1:] else "Accuracy (%)"
    marks.label_axes(axes, title, cost.label, y_label)


def _cost_axis(axes: Axes, costs: list[float]) -> None:
    ratio = max(costs) / min(costs)
    if ratio < 6:
        axes.set_xlim(0, 1.1 * max(costs))
        axes.locator_params(axis="x", nbins=4)
    else:
        axes.set_xscale("log")
        steps = (1, 2, 5) if ratio < 25 else (1, 3) if ratio < 200 else (1,)
        axes.xaxis.set_major_locator(LogLocator(subs=steps))
        axes.minorticks_off()
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: large(x)))

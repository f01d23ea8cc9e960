"""Accuracy against what it cost: training FLOPs, and training data where that varies.

Each figure joins arms that differ in its own cost alone.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import log
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator

from bench.report.figures import marks
from bench.report.figures.chart import COLUMN, SEED_DOT, Chart, Key, Tile, plot_tile
from bench.report.figures.facets import MOST_LINES
from bench.report.figures.fonts import short, wrapped
from bench.report.figures.palette import DASHES, MARKERS, MUTED, Pen, pens
from bench.report.index import CLEAN, ArmKey, Index, Measurement, arm_of
from bench.report.method import augmentation
from bench.report.wording import capitalised, distinct, large
from bench.store.summary import Training


@dataclass(frozen=True)
class CostAxis:
    name: str
    label: str
    of: Callable[[Training], int]
    kinds: dict[ArmKey, tuple[object, ...]]  # a model's arms of one kind are joined by a line
    joins: str  # what such arms share


def cost_charts(index: Index) -> list[Chart]:
    arms = [arm for arm in index.arms if _flops(index, arm)]
    sides = (side for verdict in index.run.verdicts for side in verdict.sides)
    claimed = {side.condition for side in sides if index.metric(side.metric).primary}
    shown = [m for m in index.measurements if m.metric.primary]
    shown = [m for m in shown if m.condition.name in claimed | {CLEAN} and set(m.arms) & set(arms)]
    if len(arms) < 2 or not shown:
        return []
    arms.sort(key=lambda arm: -_examples(index, arm))  # a kind keeps its marker in both figures
    kinds = {arm: (*_kind(index, arm), _examples(index, arm)) for arm in arms}
    costs = [
        CostAxis("flops", "training FLOPs", lambda t: t.training_flops, kinds, "the same data")
    ]
    if len({_examples(index, arm) for arm in arms}) > 1:
        kinds = {arm: _kind(index, arm) for arm in _at_like_compute(index, arms)}
        label = f"training {index.nouns}"
        costs.append(CostAxis("data", label, lambda t: t.examples, kinds, "the nearest compute"))
    return [_chart(index, shown, cost) for cost in costs]


def _flops(index: Index, arm: ArmKey) -> float:
    return fmean([trial.training.training_flops for trial in index.trials[arm]] or [0])


def _examples(index: Index, arm: ArmKey) -> int:
    return index.trials[arm][0].training.examples


def _kind(index: Index, arm: ArmKey) -> tuple[object, ...]:
    regime = index.regimes[arm.regime]
    return repr(regime.augmentation), regime.dataset.name


def _at_like_compute(index: Index, arms: list[ArmKey]) -> list[ArmKey]:
    """For each amount of data, the arm whose compute is nearest that of the one with least data."""
    kept = []
    for arm in arms:
        kin = [a for a in arms if (a.model, _kind(index, a)) == (arm.model, _kind(index, arm))]
        target = _flops(index, min(kin, key=partial(_examples, index)))
        rivals = [a for a in kin if _examples(index, a) == _examples(index, arm)]
        gaps = [abs(log(_flops(index, rival) / target)) for rival in rivals]
        if arm == rivals[gaps.index(min(gaps))]:
            kept.append(arm)
    return kept


def _chart(index: Index, shown: list[Measurement], cost: CostAxis) -> Chart:
    shapes = _shapes(index, cost)
    keys = marks.model_keys(index, cost.kinds, width=0)
    caption = "Accuracy is averaged over a condition's levels. Up and to the left is better."
    if len(shapes) > 1:
        keys = [*marks.model_keys(index, cost.kinds, width=5, marker="", dash=()), *shapes.values()]
        caption += " Colour is the model, and shape its training."
    if any(pen.width for _, pen in shapes.values()):
        caption += f" A line joins runs of one model with the same augmentation and {cost.joins}."
    panels = [partial(_panel, index, measured, cost) for measured in shown]
    title, tile = f"Accuracy against {cost.label}", plot_tile(len(shown))
    if _named(index, cost):
        keys, tile = [], Tile(COLUMN, 0.9 + 0.15 * len(cost.kinds), right=1.25)
    return Chart(f"cost {cost.name}", title, caption, tile, panels, [*keys, SEED_DOT])


def _named(index: Index, cost: CostAxis) -> bool:
    """Whether the models are too many for a legend, and have one mark each to point at."""
    return len(cost.kinds) > MOST_LINES and len(index.regimes) == 1


def _shapes(index: Index, cost: CostAxis) -> dict[tuple[object, ...], Key]:
    """A marker for each kind: hollow where the augmentation is that of the first regime."""
    shapes, usual = {}, index.summary.regimes[0].augmentation
    for place, kind in enumerate(distinct(cost.kinds.values())):
        regime, *others = (
            index.regimes[name]
            for name in distinct(arm.regime for arm in cost.kinds if cost.kinds[arm] == kind)
        )
        label = f"training: {augmentation(regime) if others else regime.name}"
        hollow = regime.augmentation == usual
        marker, dash = MARKERS[place % len(MARKERS)], DASHES[1 if hollow else 0]
        shapes[kind] = (short(label, 64), Pen(MUTED, marker, dash, 0.9 * bool(others), hollow))
    return shapes


def _panel(index: Index, measured: Measurement, cost: CostAxis, axes: Axes) -> None:
    shapes = _shapes(index, cost)
    means: dict[Pen, list[tuple[float, float]]] = defaultdict(list)
    for arm in (arm for arm in measured.arms if arm in cost.kinds):
        pen = pens(index.models)[arm.model]
        if len(shapes) > 1:
            pen = replace(shapes[cost.kinds[arm]][1], colour=pen.colour)
        cells = [cell for cell in measured.cells if arm_of(cell) == arm]
        spent = {trial.seed: cost.of(trial.training) for trial in index.trials[arm]}
        means[pen].append((fmean(spent.values()), 100 * fmean(cell.mean for cell in cells)))
        seeds = index.seed_means(cells)
        marks.seed_dots(axes, [(spent[seed], 100 * y) for seed, y in seeds.items()], pen)
    for pen, spots in means.items():
        marks.line(axes, sorted(spots), pen)
    _cost_axis(axes, [x for spots in means.values() for x, _ in spots])
    marks.accuracy_axis(axes)
    if _named(index, cost):
        marked = [(means[p][0], name, p) for name, p in pens(index.models).items() if p in means]
        for row, (spot, name, pen) in enumerate(sorted(marked, key=lambda mark: mark[0][1])):
            at, text = (1.08, (row + 0.5) / len(marked)), wrapped(short(name, 20), 1.1, 1)
            lead = {"arrowstyle": "-", "color": pen.colour, "linewidth": 0.4, "relpos": (0, 0.5)}
            axes.annotate(text, spot, at, textcoords="axes fraction", va="center", arrowprops=lead)
    title = capitalised(index.under(measured.condition.name))
    y_label = "Mean accuracy (%)" if measured.levels[1:] else "Accuracy (%)"
    marks.label_axes(axes, title, capitalised(cost.label), y_label)


def _cost_axis(axes: Axes, costs: list[float]) -> None:
    ratio = max(costs, default=1) / min(costs, default=1)
    if ratio < 6:
        axes.set_xlim(0, axes.get_xlim()[1] + 0.05 * max(costs, default=1))
        axes.locator_params(axis="x", nbins=4)
    else:
        axes.set_xscale("log")
        steps = (1, 2, 5) if ratio < 25 else (1, 3) if ratio < 200 else (1,)
        axes.xaxis.set_major_locator(LogLocator(subs=steps))
        axes.minorticks_off()
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: large(x)))

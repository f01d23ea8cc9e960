"""What the models learned: accuracy by class, and validation accuracy as training went on."""

from collections import defaultdict
from functools import partial
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bench.report.figures import marks
from bench.report.figures.chart import SEED_LINE, Chart, Tile, inches, plot_tile, short
from bench.report.figures.palette import SHADE, pens
from bench.report.index import ArmKey, Index

_MOST_CLASS_LABELS = 25


def class_charts(index: Index) -> list[Chart]:
    """For the first regime of each set of classes."""
    arms = [a for a in filter(index.trained, index.arms) if (c := index.clean(a)) and c.by_class]
    firsts: dict[tuple[str, ...], tuple[str, list[ArmKey]]] = {}
    for heading, group in index.by_regime(arms):
        data = index.regimes[group[0].regime].dataset
        firsts.setdefault((data.name, *data.classes), (heading, group))
    if not firsts:
        return []
    names = [short(name, 16) for key in firsts for name in key[1:]]
    most = min(max(len(key) - 1 for key in firsts), _MOST_CLASS_LABELS)
    tile = plot_tile(min(len(firsts), 2))
    upright = inches(names) * most > tile.width - 0.8
    extra = inches(names) - 0.1 if upright else 0
    return [
        Chart(
            "accuracy by class",
            f"Accuracy on clean {index.nouns}, by class",
            "Each mark is a model's mean over seeds.",
            Tile(tile.width, tile.height + extra, bottom=tile.bottom + extra),
            [partial(_class_panel, index, *first, upright) for first in firsts.values()],
            marks.model_keys(
                index, (arm for _, group in firsts.values() for arm in group), width=0
            ),
        )
    ]


def training_charts(index: Index) -> list[Chart]:
    arms = list(filter(index.trained, index.arms))
    if not arms:
        return []
    panels = [partial(_training_panel, index, *group) for group in index.by_regime(arms)]
    several = any(len(index.trials[arm]) > 1 for arm in arms)
    caption = f"Accuracy on validation {index.nouns}, which are never among the test {index.nouns}."
    if any(len({len(t.training.history) for t in index.trials[arm]}) > 1 for arm in arms):
        caption += " A mean ends where the first of its seeds stopped."
    keys = marks.model_keys(index, arms) + [SEED_LINE] * several
    title = "Validation accuracy during training"
    return [Chart("training", title, caption, plot_tile(len(panels)), panels, keys)]


def _class_panel(index: Index, heading: str, arms: list[ArmKey], upright: bool, axes: Axes) -> None:
    classes = index.regimes[arms[0].regime].dataset.classes
    for arm, shift in zip(arms, marks.dodge(len(arms), 0.7), strict=True):
        cell = index.clean(arm)
        scores = enumerate(cell.by_class or [] if cell else [])
        spots = [(place + shift, 100 * score) for place, score in scores if score is not None]
        marks.points(axes, spots, pens(index.models)[arm.model])
    ticks = range(0, len(classes), -(-len(classes) // _MOST_CLASS_LABELS))
    axes.set_xticks(ticks, [short(classes[tick], 16) for tick in ticks], rotation=90 * upright)
    if len(classes) <= _MOST_CLASS_LABELS:
        for place in range(0, len(classes), 2):
            axes.axvspan(place - 0.5, place + 0.5, color=SHADE, linewidth=0, zorder=0)
    axes.set_xlim(-0.5, len(classes) - 0.5)
    marks.accuracy_axis(axes)
    marks.label_axes(axes, heading, "Class", "Accuracy (%)")


def _training_panel(index: Index, heading: str, arms: list[ArmKey], axes: Axes) -> None:
    for arm in reversed(arms):
        pen = pens(index.models)[arm.model]
        histories = (trial.training.history for trial in index.trials[arm])
        paths = [[(e.epoch, 100 * e.validation_accuracy) for e in h] for h in histories if h]
        by_epoch: dict[float, list[float]] = defaultdict(list)
        for epoch, accuracy in (corner for path in paths for corner in path):
            by_epoch[epoch].append(accuracy)
        shared = [epoch for epoch, scores in by_epoch.items() if len(scores) == len(paths)]
        if paths[1:]:
            marks.seed_lines(axes, paths, pen)
            marks.seed_dots(axes, [path[-1] for path in paths], pen)
        means = [fmean(by_epoch[epoch]) for epoch in shared]
        axes.plot(shared, means, markevery=len(shared) // 8 + 1, zorder=3, **marks.style(pen))
    scores = [100 * e.validation_accuracy for t in index.summary.trials for e in t.training.history]
    axes.update_datalim([(0, min(scores)), (0, max(scores))])  # the same range in every panel
    axes.autoscale_view()
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    marks.accuracy_axis(axes)
    marks.label_axes(axes, heading, "Epoch", "Validation accuracy (%)")

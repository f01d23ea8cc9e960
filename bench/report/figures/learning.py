"""What the models learned: accuracy by class, and validation as training went on."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import fmean

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bench.report.figures import marks
from bench.report.figures.chart import SEED_LINE, Chart
from bench.report.figures.facets import Facet, facets, layout
from bench.report.figures.fonts import inches, short
from bench.report.figures.palette import SHADE
from bench.report.index import ArmKey, Index
from bench.report.wording import axis_label
from bench.store.summary import Epoch

_MOST_CLASS_LABELS = 25
_UNIFORM = 99.999  # percent

Quantity = Callable[[Epoch], float | None]


def class_charts(index: Index) -> list[Chart]:
    """For the first regime of each set of classes."""
    arms = [a for a in filter(index.trained, index.arms) if (c := index.clean(a)) and c.by_class]
    firsts: dict[tuple[str, ...], list[Facet]] = {}
    for _, group in index.by_regime(arms):
        data = index.regimes[group[0].regime].dataset
        firsts.setdefault((data.name, *data.classes), facets(index, group))
    if not (shown := [facet for found in firsts.values() for facet in found]):
        return []
    widest = inches(short(name, 16) for key in firsts for name in key[1:])
    most = min(max(len(key) - 1 for key in firsts), _MOST_CLASS_LABELS)
    tile, keys = layout(index, shown, width=0)
    if upright := widest * most > tile.width - 0.8:
        tile = replace(tile, height=tile.height + widest, bottom=tile.bottom + widest)
    panels = [partial(_class_panel, index, facet, arms, upright) for facet in shown]
    title = f"{index.primary.label} on clean {index.nouns}, by class"
    caption = "Each mark is a model's mean over seeds."
    return [Chart("accuracy by class", title, caption, tile, panels, keys)]


def training_charts(index: Index) -> list[Chart]:
    arms = [arm for arm in index.arms if _paths(index, arm, _accuracy)]
    caption = f"Accuracy on validation {index.nouns}, which are never among the test {index.nouns}."
    if any(len({len(t.training.history) for t in index.trials[arm]}) > 1 for arm in arms):
        caption += " A mean ends where the first of its seeds stopped."
    title = "Validation accuracy during training"
    return _by_epoch(index, arms, _accuracy, ("training", title, caption, "Accuracy (%)"))


def coupling_charts(index: Index) -> list[Chart]:
    """Equal couplings would only draw a line at the top."""
    arms = [
        arm
        for arm in index.arms
        if any(y < _UNIFORM for path in _paths(index, arm, _entropy) for _, y in path)
    ]
    caption = (
        f"The mean entropy of a child's final couplings on validation {index.nouns}: 100% is "
        "uniform, and 0 a single parent."
    )
    title = "Entropy of the couplings during training"
    return _by_epoch(index, arms, _entropy, ("couplings", title, caption, "Entropy (% of most)"))


def _accuracy(epoch: Epoch) -> float | None:
    return epoch.validation_accuracy


def _entropy(epoch: Epoch) -> float | None:
    return epoch.coupling_entropy


def _paths(index: Index, arm: ArmKey, read: Quantity) -> list[marks.Spots]:
    """Each seed's percentages by epoch."""
    histories = (trial.training.history for trial in index.trials[arm])
    paths = ([(e.epoch, 100 * y) for e in h if (y := read(e)) is not None] for h in histories)
    return [path for path in paths if path]


def _by_epoch(
    index: Index, arms: list[ArmKey], read: Quantity, words: tuple[str, str, str, str]
) -> list[Chart]:
    if not arms:
        return []
    (name, title, caption, axis), shown = words, facets(index, arms)
    every = [y for arm in arms for path in _paths(index, arm, read) for _, y in path]
    panels = [partial(_training_panel, index, facet, read, axis, every) for facet in shown]
    several = any(len(index.trials[arm]) > 1 for arm in arms)
    tile, keys = layout(index, shown)
    return [Chart(name, title, caption, tile, panels, keys + [SEED_LINE] * several)]


def _class_panel(
    index: Index, facet: Facet, every: list[ArmKey], upright: bool, axes: Axes
) -> None:
    def spots(arm: ArmKey, shift: float = 0) -> marks.Spots:
        scores = enumerate(cell.by_class or [] if (cell := index.clean(arm)) else [])
        return [(place + shift, 100 * score) for place, score in scores if score is not None]

    classes = index.regimes[facet.arms[0].regime].dataset.classes
    shifts = dict(zip(facet.arms, marks.dodge(len(facet.arms), 0.7), strict=True))
    for arm, pen in facet.drawn(index):
        (marks.points if pen.marker else marks.line)(axes, spots(arm, shifts.get(arm, 0)), pen)
    if facet.reference:  # the same range in every panel
        axes.update_datalim([spot for arm in every for spot in spots(arm)])
    room = min(_MOST_CLASS_LABELS, round(10 * marks.size(axes)[0]))
    ticks = range(0, len(classes), -(-len(classes) // room))
    axes.set_xticks(ticks, [short(classes[tick], 16) for tick in ticks], rotation=90 * upright)
    if len(classes) <= _MOST_CLASS_LABELS:
        for place in range(0, len(classes), 2):
            axes.axvspan(place - 0.5, place + 0.5, color=SHADE, linewidth=0, zorder=0)
    axes.set_xlim(-0.5, len(classes) - 0.5)
    marks.accuracy_axis(axes)
    marks.label_axes(axes, facet.heading, "Class", axis_label(index.primary))


def _training_panel(
    index: Index, facet: Facet, read: Quantity, axis: str, every: list[float], axes: Axes
) -> None:
    for arm, pen in facet.drawn(index):
        paths = _paths(index, arm, read)
        by_epoch: dict[float, list[float]] = defaultdict(list)
        for epoch, accuracy in (corner for path in paths for corner in path):
            by_epoch[epoch].append(accuracy)
        shared = [epoch for epoch, scores in by_epoch.items() if len(scores) == len(paths)]
        if paths[1:] and pen.marker:
            marks.seed_lines(axes, paths, pen)
            marks.seed_dots(axes, [path[-1] for path in paths], pen)
        means = [fmean(by_epoch[epoch]) for epoch in shared]
        axes.plot(shared, means, markevery=len(shared) // 8 + 1, zorder=3, **marks.style(pen))
    axes.update_datalim([(0, min(every)), (0, max(every))])  # the same range in every panel
    axes.autoscale_view()
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    marks.accuracy_axis(axes)
    marks.label_axes(axes, facet.heading, "Epoch", axis)

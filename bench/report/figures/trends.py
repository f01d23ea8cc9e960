"""One claim, asked of models of several sizes or lengths of training: does its lead grow?"""

from collections import defaultdict
from functools import partial
from statistics import fmean

from matplotlib.axes import Axes

from bench.report.comparisons import ClaimResult, Contrast
from bench.report.figures import marks
from bench.report.figures.chart import MOST_PANELS, Chart, footnote, plot_tile
from bench.report.figures.palette import MUTED, SHADE, Pen, pens
from bench.report.index import Index, arm_of
from bench.report.wording import SHADED_MARGIN, distinct, large

Spots = dict[tuple[int, float], Contrast]  # by parameters and images seen in training


def trend_charts(index: Index, claims: list[ClaimResult]) -> list[Chart]:
    """For claims that say the same, of models that differ in size."""
    alike: dict[str, list[Contrast]] = defaultdict(list)
    for claim in claims:
        deciding = (c for c in claim.contrasts if c.deciding and c.verdict.estimate is not None)
        alike[claim.says] += deciding
    trends = {}
    for says, contrasts in alike.items():
        spots = {_place(index, contrast): contrast for contrast in contrasts}
        sizes = {size for size, _ in spots}
        one_scale = len({contrast.metric for contrast in contrasts}) == 1
        if one_scale and len(spots) == len(contrasts) and sizes and max(sizes) > 2 * min(sizes):
            trends[says] = spots
    if not (shown := [*trends.values()][:MOST_PANELS]):
        return []
    lengths = sorted({seen for spots in shown for _, seen in spots})
    lines = dict(zip(lengths, pens(map(str, lengths)).values(), strict=True))
    keys = [(f"{large(x)} images seen in training", pen) for x, pen in lines.items()]
    caption = (
        "The model's lead over the rival that decides, with the interval that decides. Above zero "
        f"favours the claim, and {SHADED_MARGIN}."
    )
    metrics = distinct(contrast.metric for spots in shown for contrast in spots.values())
    return [
        Chart(
            "trend",
            "Each lead, by size and by training",
            caption,
            plot_tile(len(shown)),
            [partial(_panel, spots, lines) for spots in shown],
            [*keys, ("margin", Pen(SHADE, width=11))],
            f"{caption} {footnote(metrics)}".strip(),
        )
    ]


def _place(index: Index, contrast: Contrast) -> tuple[int, float]:
    trainings = [trial.training for trial in index.trials[arm_of(contrast.verdict.sides[0])]]
    epochs = fmean(training.epochs for training in trainings)
    return trainings[0].parameters, epochs * trainings[0].examples


def _panel(spots: Spots, lines: dict[float, Pen], axes: Axes) -> None:
    first, sizes = next(iter(spots.values())), sorted({size for size, _ in spots})
    metric = first.metric
    sign = metric.scale if first.verdict.higher_is_better else -metric.scale
    for (length, pen), shift in zip(lines.items(), marks.dodge(len(lines), 0.4), strict=True):
        found = [
            (x + shift, spots[size, length].verdict)
            for x, size in enumerate(sizes)
            if (size, length) in spots
        ]
        spans = [[(x, sign * e) for e in (v.low, v.high) if e is not None] for x, v in found]
        marks.strokes(axes, spans, pen)
        marks.line(axes, [(x, sign * (verdict.estimate or 0)) for x, verdict in found], pen)
    margin = metric.scale * first.verdict.margin
    axes.axhspan(-margin, margin, color=SHADE, linewidth=0, zorder=0)
    axes.axhline(0, zorder=1.5, **marks.style(Pen(MUTED, width=0.6)))
    axes.set_xticks(range(len(sizes)), [large(size) for size in sizes])
    axes.set_xlim(-0.4, len(sizes) - 0.6)
    marks.grid(axes)
    unit = "points" if metric.percent else metric.noun
    marks.label_axes(axes, first.verdict.claim, "Parameters", f"Lead ({unit})")

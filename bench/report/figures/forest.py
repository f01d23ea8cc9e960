"""Every claim's effect and interval against its margin, on one axis."""

from dataclasses import replace
from itertools import accumulate

import numpy as np
from matplotlib.axes import Axes

from bench.report import wording
from bench.report.comparisons import ClaimResult, Contrast, clear_of_zero
from bench.report.figures import footnotes, marks
from bench.report.figures.chart import Chart, Tile, inches, short, wrapped
from bench.report.figures.palette import INK, MUTED, SHADE, Pen, pens
from bench.report.index import Index

_ROW = 0.155  # inches
_LEADING = 0.86  # rows
_PLOT = 2.1
_MARGIN = Pen(SHADE, width=11)
_LINEAR_UP_TO = 8  # margins; with larger effects, a linear axis would hide the small ones


def forest(index: Index, claims: list[ClaimResult]) -> list[Chart]:
    found = [contrast for claim in claims for contrast in claim.contrasts]
    if all(contrast.verdict.estimate is None for contrast in found):
        return []
    percent = [contrast.metric.percent for contrast in found]
    scale = 100 if any(percent) else 1
    unit = "percentage points" if all(percent) else "hundredths of the metric"
    ends = [abs(end) for f in found for end in _span(f)] + [f.verdict.margin for f in found]
    reach = scale * max(ends) or 1
    linear = scale * min((f.verdict.margin for f in found if f.verdict.margin), default=0.01)
    logarithmic = reach > _LINEAR_UP_TO * linear
    left = inches(_row_label(c, f) for c in claims for f in c.contrasts) + 0.12
    right = inches(contrast.verdict.verdict for contrast in found) + 0.08
    width = max(left + _PLOT + right, 4.5)
    heights = [_heading(claim, width)[1] + len(claim.contrasts) + 0.3 for claim in claims]
    rows = sum(heights)
    tile = Tile(width, rows * _ROW + 0.8, left, right, top=0.22, bottom=0.58)

    def panel(axes: Axes) -> None:
        if logarithmic:
            axes.set_xscale("symlog", linthresh=linear, linscale=0.6)
            powers = [linear * 10**n for n in range(int(np.log10(1.3 * reach / linear)) + 1)]
            powers = powers[:: -(1 + len(powers) // 4)]  # from the largest, as many as have room
            ticks = sorted([0, *powers, *(-power for power in powers)])
            axes.set_xticks(ticks, [wording.level(tick) for tick in ticks])
            axes.minorticks_off()
        limit = reach * (1.4 if logarithmic else 1.1)
        axes.set(xlim=(-limit, limit), ylim=(rows, 0), yticks=[])
        axes.spines["left"].set_visible(False)
        for claim, top in zip(claims, accumulate(heights, initial=0.0), strict=False):
            _draw_claim(axes, index, claim, top, scale, tile)
        axes.text(0.47, 1.01, "← against", ha="right", color=MUTED, transform=axes.transAxes)
        axes.text(0.53, 1.01, "as claimed →", color=MUTED, transform=axes.transAxes)
        how = [unit] * (scale > 1) + ["log scale"] * logarithmic
        axes.set_xlabel("Difference in the claim's favour" + f"\n({', '.join(how)})" * bool(how))

    caption = (
        "Each row is the model's advantage over one baseline, in the baseline's colour. An "
        "interval well inside the shaded margin means equivalent; one well clear of zero means "
        "supported on the right and refuted on the left. Verdicts are corrected for multiple "
        "comparisons and intervals are not, so a near miss of zero can be inconclusive."
    )
    if logarithmic:
        caption += f" The axis is linear up to ±{wording.level(linear)} and logarithmic beyond."
    keys = [("difference, 95% interval", Pen(MUTED, "o")), ("margin", _MARGIN)]
    notes = [footnotes.meanings(contrast.metric for contrast in found)]
    if any(f.verdict.verdict == "inconclusive" and clear_of_zero(f.verdict) for f in found):
        notes.append(
            "Verdicts are corrected for multiple comparisons and intervals are not, so an "
            "inconclusive one can miss zero."
        )
    title = "Every claim against its margin"
    return [Chart("forest", title, caption, tile, [panel], keys, " ".join(notes).strip())]


def _draw_claim(
    axes: Axes, index: Index, claim: ClaimResult, top: float, scale: int, tile: Tile
) -> None:
    across, plot = axes.get_yaxis_transform(), tile.width - tile.left - tile.right
    edge = (0.06 - tile.left) / plot
    lines, height = _heading(claim, tile.width)
    for place, (text, colour) in enumerate(lines):
        axes.text(edge, top + 0.95 + _LEADING * place, text, color=colour, transform=across)
    rule = Pen(MUTED, width=0.4, opacity=0.6)
    across_row = [edge, 1 + (tile.right - 0.06) / plot], [top + 0.05] * 2
    axes.plot(*across_row, transform=across, clip_on=False, scalex=False, **marks.style(rule))
    first, last = top + height, top + height + len(claim.contrasts)
    margin = scale * claim.contrasts[0].verdict.margin
    axes.fill_betweenx([first, last], -margin, margin, color=SHADE, linewidth=0)
    marks.strokes(axes, [[(0, first), (0, last)]], Pen(MUTED, width=0.6))
    for row, contrast in enumerate(claim.contrasts):
        y, verdict = first + row + 0.5, contrast.verdict
        label = _row_label(claim, contrast)
        axes.text(-0.02, y, label, ha="right", va="center", transform=across)
        decided = verdict.verdict not in ("inconclusive", "untested")
        colour = INK if decided else MUTED
        axes.text(1.03, y, verdict.verdict, va="center", color=colour, transform=across)
        if ends := [scale * end for end in _span(contrast)]:
            pen = pens(index.models)[verdict.sides[1].model]
            marks.strokes(axes, [[(end, y) for end in ends[1:]]], replace(pen, width=1.3))
            marks.points(axes, [(ends[0], y)], pen)


def _heading(claim: ClaimResult, width: float) -> tuple[list[tuple[str, str]], float]:
    """The coloured lines above a claim's rows, and their height in rows."""
    texts = {INK: f"“{claim.says}”", MUTED: wording.capitalised(claim.brief)}
    lines = [(x, c) for c, text in texts.items() for x in wrapped(text, width - 0.1).split("\n")]
    return lines, _LEADING * len(lines) + 0.45


def _span(contrast: Contrast) -> list[float]:
    """The estimate and then its interval, positive where the claim holds."""
    verdict = contrast.verdict
    sign = 1 if verdict.higher_is_better else -1
    return [sign * x for x in (verdict.estimate, verdict.low, verdict.high) if x is not None]


def _row_label(claim: ClaimResult, contrast: Contrast) -> str:
    return short(claim.opponent(contrast), 36)

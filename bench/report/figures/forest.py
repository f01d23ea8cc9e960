"""A panel for each claim: its differences and their intervals, against its margin."""

from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes

from bench.report.comparisons import ClaimResult, Contrast
from bench.report.figures import marks
from bench.report.figures.chart import COLUMN, Chart, Tile, footnote, label_rows
from bench.report.figures.fonts import inches, short, wrapped
from bench.report.figures.palette import INK, MUTED, SHADE, Pen, pens
from bench.report.index import Index
from bench.report.wording import SHADED_MARGIN, capitalised, distinct

_ROW, _LINE, _BELOW = 0.17, 0.135, 0.5  # inches
_LONGEST_LABEL = 1.25


def forest(index: Index, claims: list[ClaimResult]) -> list[Chart]:
    claims = [c for c in claims if any(x.verdict.estimate is not None for x in c.contrasts)]
    if not (found := [contrast for claim in claims for contrast in claim.contrasts]):
        return []
    left = inches(map(_label, found)) + 0.14
    tiles = []
    for claim in claims:
        top = _LINE * sum(len(text.splitlines()) for text in _heading(claim)) + 0.14
        height = top + _ROW * sum(label_rows(_label(c)) for c in claim.contrasts) + _BELOW
        tiles.append(Tile(COLUMN, height, left, inches(c.word for c in found) + 0.24, top, _BELOW))
    caption = f"Right of zero favours the claim; {SHADED_MARGIN}."
    if index.run.answers:
        caption += " Each interval is the one that decides."
    else:
        caption += (
            " Verdicts are corrected for multiple comparisons and the 95% intervals are not, so "
            "an inconclusive one can miss zero."
        )
    keys = [("difference and interval", Pen(MUTED, "o")), ("margin", Pen(SHADE, width=11))]
    if any(contrast.verdict.role == "control" for contrast in found):
        keys.append(("control, not counted", Pen(MUTED, "o", hollow=True, width=0.7)))
    panels = [partial(_panel, index, *pair) for pair in zip(claims, tiles, strict=True)]
    note = f"{caption} {footnote(contrast.metric for contrast in found)}"
    return [Chart("forest", "Every claim against its margin", caption, tiles, panels, keys, note)]


def _panel(index: Index, claim: ClaimResult, tile: Tile, axes: Axes) -> None:
    across, first = axes.get_yaxis_transform(), claim.contrasts[0]
    top, scale = 0.0, first.metric.scale
    for contrast in claim.contrasts:
        verdict, rows = contrast.verdict, label_rows(_label(contrast))
        y, counts = top + rows / 2, verdict.role != "control"
        colour, weight = INK if counts else MUTED, "bold" if contrast.deciding else "normal"
        axes.text(
            -0.04, y, _label(contrast), ha="right", va="center", color=colour, transform=across
        )
        axes.text(
            1.04, y, contrast.word, va="center", color=colour, weight=weight, transform=across
        )
        if counts:
            margin = scale * verdict.margin
            axes.fill_betweenx(
                [top, top + rows], -margin, margin, color=SHADE, lw=0, antialiased=False
            )
        sign = scale if verdict.higher_is_better else -scale
        if ends := [
            sign * x for x in (verdict.estimate, verdict.low, verdict.high) if x is not None
        ]:
            pen = replace(pens(index.models)[verdict.sides[1].model], marker="o")
            pen = pen if counts else Pen(MUTED, "o", hollow=True, width=0.7)
            marks.strokes(axes, [[(end, y) for end in ends[1:]]], pen)
            marks.points(axes, [(ends[0], y)], pen)
        top += rows
    axes.axvline(0, zorder=1.5, **marks.style(Pen(MUTED, width=0.6)))
    axes.margins(x=0.08)
    axes.set(ylim=(top, 0), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=3, steps=[1, 2, 5, 10])
    unit = " in points" * first.metric.percent
    rivals = distinct(c.confidence for c in claim.contrasts if c.verdict.role == "rival")
    axes.set_xlabel(f"Lead{unit} ({', '.join(rivals)} intervals)")
    says, measure = _heading(claim)
    for text, colour, below in [(says, INK, len(measure.splitlines())), (measure, MUTED, 0)]:
        offset = (72 * (0.06 - tile.left), 72 * (0.04 + _LINE * below))
        axes.annotate(text, (0, 1), offset, "axes fraction", "offset points", va="bottom", c=colour)


def _heading(claim: ClaimResult) -> list[str]:
    answer = f" {capitalised(claim.answer.answer)}." if claim.answer else ""
    says = f"“{short(claim.says, 130)}”{answer}"
    return [wrapped(text, COLUMN - 0.2, 4) for text in (says, claim.measure)]


def _label(contrast: Contrast) -> str:
    gate = " (gate)" * (contrast.verdict.role == "gate")
    return wrapped(f"vs {short(contrast.baseline, 40)}{gate}", _LONGEST_LABEL, 3)

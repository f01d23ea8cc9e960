"""The dot plot: a labelled row for each mean, with its interval and its seeds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from matplotlib.axes import Axes

from bench.report import method, published
from bench.report.figures import marks
from bench.report.figures.chart import (
    BAR,
    CHANCE,
    COLUMN,
    SEED_DOT,
    Chart,
    Key,
    Tile,
    footnote,
    label_rows,
)
from bench.report.figures.fonts import inches, short, wrapped
from bench.report.figures.palette import GRID, INK, MUTED, Pen
from bench.report.index import Index
from bench.report.wording import distinct
from bench.store.metrics import MetricInfo

_ROW = 0.17  # inches
_LONGEST_LABEL = 1.6
_CLEAN: Key = ("on clean", Pen(MUTED, "o", width=0, hollow=True))
_MEAN: Key = ("mean", Pen(MUTED, "o", width=0))
PUBLISHED: Key = ("published", Pen(INK, "*", width=0))


@dataclass(frozen=True)
class DotRow:
    label: str
    pen: Pen
    mean: float
    ends: tuple[float | None, float | None] = (None, None)
    seeds: Sequence[float] = ()
    clean: float | None = None
    heading: str = ""  # of its group of rows


@dataclass(frozen=True)
class DotPanel:
    title: str
    axis: str
    metric: MetricInfo
    rows: list[DotRow]
    chance: float | None = None


def rows_chart(index: Index, name: str, title: str, caption: str, panels: list[DotPanel]) -> Chart:
    rows = [row for panel in panels for row in panel.rows]
    left = inches(map(_label, rows)) + 0.14
    top = 0.24 if any(panel.title for panel in panels) else 0.08
    tiles = [
        Tile(COLUMN, _ROW * (_places(p)[1] + 0.6) + top + 0.44, left, 0.18, top) for p in panels
    ]
    keys = [BAR if any(row.ends[0] is not None for row in rows) else _MEAN]
    keys += [SEED_DOT] * any(len(row.seeds) > 1 for row in rows)
    keys += [_CLEAN] * any(row.clean is not None for row in rows)
    keys += [PUBLISHED] * any(row.pen == PUBLISHED[1] for row in rows)
    keys += [CHANCE] * any(panel.chance is not None for panel in panels)
    drawn = [partial(_panel, panel, _limits(panel.metric, panels), left) for panel in panels]
    notes = [footnote(panel.metric for panel in panels)]
    if any(row.label not in index.models and "@" in row.label for row in rows):
        notes.append(method.notation(index))
    if PUBLISHED in keys:
        caption = f"{published.warning(index)} {caption}"
        notes.append(published.warning(index))
    return Chart(name, title, caption, tiles, drawn, keys, " ".join(filter(None, notes)))


def _label(row: DotRow) -> str:
    return wrapped(short(row.label, 90), _LONGEST_LABEL, 4)


def _places(panel: DotPanel) -> tuple[list[float], float]:
    """How far down each row lies, with room for headings and long labels; and the whole height."""
    places, bottom, heading = [], 0.0, ""
    for row in panel.rows:
        bottom += 1.2 * (row.heading != heading)
        height, heading = label_rows(_label(row)), row.heading
        places.append(bottom + height / 2)
        bottom += height
    return places, bottom


def _limits(metric: MetricInfo, panels: list[DotPanel]) -> tuple[float, float]:
    """The same for every panel of one metric."""
    alike = [panel for panel in panels if panel.metric == metric]
    rows = [row for panel in alike for row in panel.rows]
    values = [x for row in rows for x in (row.mean, row.clean, *row.seeds)]
    ends = [end for row in rows for end in row.ends]
    return marks.value_range(metric, values + [panel.chance for panel in alike], ends)


def _panel(panel: DotPanel, limits: tuple[float, float], left: float, axes: Axes) -> None:
    scale, across = panel.metric.scale, axes.get_yaxis_transform()
    places, height = _places(panel)
    placed = list(zip(places, panel.rows, strict=True))
    for pen in distinct(row.pen for row in panel.rows):
        rows = [(y, row) for y, row in placed if row.pen == pen]
        spans = [[(scale * end, y) for end in row.ends if end is not None] for y, row in rows]
        marks.strokes(axes, spans, pen)
        seeds = [(scale * x, y + 0.3) for y, row in rows if row.seeds[1:] for x in row.seeds]
        marks.seed_dots(axes, seeds, pen)
        cleans = [(scale * row.clean, y) for y, row in rows if row.clean is not None]
        marks.line(axes, cleans, replace(_CLEAN[1], colour=pen.colour))
        marks.points(axes, [(scale * row.mean, y) for y, row in rows], pen)
    heading, edge = "", (0.06 - left) / marks.size(axes)[0]
    for y, row in placed:  # plain text is far quicker to draw than ticks
        axes.text(-0.03, y, _label(row), ha="right", va="center", transform=across)
        if row.heading != heading:
            heading, above = row.heading, y - label_rows(_label(row)) / 2 - 0.45
            text = wrapped(heading, COLUMN - 0.2, 1)
            axes.text(edge, above, text, va="center", color=MUTED, transform=across)
    axes.hlines(places, 0, 1, GRID, linewidth=0.5, transform=across, zorder=0)
    if panel.chance is not None:
        marks.chance_line(axes, scale * panel.chance, upright=True)
    axes.set(xlim=limits, ylim=(height + 0.2, -0.1), yticks=[])
    axes.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    marks.label_axes(axes, panel.title, panel.axis, "")

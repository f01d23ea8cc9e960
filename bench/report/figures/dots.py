"""The dot plot: a labelled row for each value, with its interval and its seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from matplotlib.axes import Axes

from bench.report.figures import marks
from bench.report.figures.chart import COLUMN, LINE, Chart, Tile, footnote
from bench.report.figures.fonts import inches, short, wrapped
from bench.report.figures.lines import LinePlot
from bench.report.figures.palette import GRID, MUTED, SHADE, Pen
from bench.store.metrics import MetricInfo

_ROW = 0.17  # inches
_ON_CLEAN = Pen(MUTED, "o", width=0, hollow=True)


class Row(NamedTuple):
    label: str
    pen: Pen
    value: float | None
    ends: tuple[float | None, float | None] = (None, None)  # of its interval
    seeds: Sequence[float] = ()
    clean: float | None = None  # the same model's value on clean images
    word: str = ""  # printed at the right
    bold: bool = False
    margin: float = 0  # shaded on both sides of zero


@dataclass(frozen=True)
class DotPlot:
    """One panel. Every value is as stored, and is scaled to the metric's unit when it is drawn."""

    titles: Sequence[str]
    axis: str
    metric: MetricInfo
    rows: Sequence[Row]
    chance: float | None = None
    differences: bool = False  # it then has a line at zero, and a range of its own
    limits: tuple[float, float] = (0, 1)  # `dot_chart` sets them

    @property
    def title(self) -> str:
        """The titles, wrapped to the panel."""
        return "\n".join(wrapped(text, COLUMN - 0.2, 4) for text in self.titles)

    def values(self) -> list[float | None]:
        """List every value that the plot must have room for."""
        found = [x for row in self.rows for x in (row.value, row.clean, *row.ends, *row.seeds)]
        margin = max(row.margin for row in self.rows)
        return [*found, *([-margin, margin] if self.differences else [self.chance])]

    def spans(self) -> list[tuple[float, float]]:
        """Return the top and bottom of each row, leaving room for long labels."""
        spans, bottom = [], 0.0
        for row in self.rows:
            top, bottom = bottom, bottom + 1 + 0.8 * _label(row).count("\n")
            spans.append((top, bottom))
        return spans

    def draw(self, axes: Axes, tile: Tile) -> None:
        """Draw the rows. Their labels are plain text, which is far quicker to draw than ticks."""
        across, spans = axes.get_yaxis_transform(), self.spans()
        for row, (top, bottom) in zip(self.rows, spans, strict=True):
            y, weight = (top + bottom) / 2, "bold" if row.bold else "normal"
            axes.text(-0.04, y, _label(row), ha="right", va="center", transform=across)
            axes.text(1.04, y, row.word, va="center", weight=weight, transform=across)
            self._draw_row(axes, row, top, bottom)
        axes.hlines(
            [sum(span) / 2 for span in spans], 0, 1, GRID, lw=0.5, transform=across, zorder=1
        )
        if self.differences:
            axes.axvline(0, zorder=1.5, **marks.style(marks.ZERO))
        if self.chance is not None:
            axes.axvline(self.metric.scale * self.chance, zorder=1, **marks.style(marks.CHANCE))
        axes.set(xlim=self.limits, ylim=(spans[-1][1] + 0.2, -0.1), yticks=[])
        axes.locator_params(axis="x", nbins=3, steps=[1, 2, 5, 10])
        axes.spines["left"].set_visible(False)
        axes.set_xlabel(wrapped(self.axis, marks.size(axes)[0] + 2 * tile.right - 0.1, 1))
        edge = (0.06 - tile.left) / marks.size(axes)[0]
        axes.text(edge, 1.02, self.title, va="bottom", transform=axes.transAxes)

    def _draw_row(self, axes: Axes, row: Row, top: float, bottom: float) -> None:
        def at(values: Sequence[float | None], down: float = 0) -> marks.Spots:
            y = (top + bottom) / 2 + down
            return [(self.metric.scale * x, y) for x in values if x is not None]

        if margin := self.metric.scale * row.margin:
            axes.fill_betweenx([top, bottom], -margin, margin, color=SHADE, lw=0, antialiased=False)
        if len(row.seeds) > 1:
            marks.line(axes, at(row.seeds, 0.3), replace(marks.SEED, colour=row.pen.colour), 2)
        marks.strokes(axes, [at(row.ends)], row.pen)
        marks.line(axes, at([row.clean]), replace(_ON_CLEAN, colour=row.pen.colour))
        marks.line(axes, at([row.value]), replace(row.pen, width=0), layer=4)


def dot_chart(name: str, title: str, caption: str, plots: Sequence[DotPlot], note: str) -> Chart:
    """Make a figure of the plots. `note` goes into its footnote."""
    rows = [row for plot in plots for row in plot.rows]
    left, right = inches(map(_label, rows)) + 0.16, inches(row.word for row in rows) + 0.22
    panels, tiles = [], []
    for plot in plots:
        alike = [plot] if plot.differences else [p for p in plots if p.metric == plot.metric]
        values = (x for other in alike for x in other.values())
        panels.append(replace(plot, limits=marks.value_range(plot.metric, values)))
        top = 0.12 + LINE * len(plot.title.splitlines())
        height = top + _ROW * (plot.spans()[-1][1] + 0.6) + Tile.bottom
        tiles.append(Tile(COLUMN, height, left, right, top))
    interval = "difference and its interval" if plots[0].differences else "mean and 95% interval"
    has_seeds = any(len(row.seeds) > 1 for row in rows)
    has_intervals = any(row.ends[0] is not None for row in rows)
    used = {
        (interval, Pen(MUTED, "o")): has_intervals,
        ("mean", Pen(MUTED, "o", width=0)): not has_intervals and has_seeds,
        ("one seed", marks.SEED): has_seeds,
        ("on clean images", _ON_CLEAN): any(row.clean is not None for row in rows),
        ("margin", marks.SHADED): any(row.margin for row in rows),
        ("chance", marks.CHANCE): any(plot.chance is not None for plot in plots),
    }
    note = f"{note} {footnote(plot.metric for plot in plots)}".strip()
    return Chart(name, title, caption, panels, tiles, [key for key in used if used[key]], note)


def _label(row: Row) -> str:
    return wrapped(short(row.label, 90), 1.25 if row.word else 1.6, 4)


def as_rows(plot: LinePlot, show_x: Callable[[float], str]) -> DotPlot:
    """Give each model of a plot a row, in the order of x. Each has one point there."""
    rows = [
        Row(label, pen, point.y, seeds=[*point.seeds.values()], word=show_x(point.x))
        for label, pen, (point,) in sorted(plot.series, key=lambda series: series.points[0].x)
    ]
    return DotPlot([plot.title], plot.y_label, plot.metric, rows)

"""The plot of y against x: a line for each series, with its interval and its seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator

from bench.report.figures import marks
from bench.report.figures.chart import PAGE_WIDTH, Chart, Tile, footnote
from bench.report.figures.fonts import inches, short, wrapped
from bench.report.figures.palette import MUTED, SHADE, Pen
from bench.report.wording import distinct, large
from bench.store.metrics import MetricInfo

MOST_LINES = 9
_LABEL_OVERHANG = 0.4  # the inches by which the y label may be longer than its axis
_TITLE_LINES = 4
_REFERENCE = Pen(MUTED, width=0.9, opacity=0.8)


class Point(NamedTuple):
    x: float
    y: float
    ends: tuple[float | None, float | None] = (None, None)  # of its interval
    seeds: Mapping[int, float] = {}


class Series(NamedTuple):
    label: str  # for the legend; empty for none
    pen: Pen
    points: Sequence[Point]


@dataclass(frozen=True)
class LinePlot:
    """One panel. Every y is as stored, and is scaled to the metric's unit when it is drawn."""

    title: str
    x_label: str
    y_label: str
    metric: MetricInfo
    series: Sequence[Series]
    ticks: Mapping[float, str] = field(default_factory=dict)
    discrete: bool = False  # x counts categories, so intervals are bars and series are moved apart
    log_x: bool = False
    seen: Sequence[tuple[float, float]] = ()  # the stretches of x that training showed
    margin: float | None = None  # shaded on both sides of zero
    chance: float | None = None
    limits: tuple[float, float] = (0, 1)  # of y; `line_chart` sets them

    def values(self) -> list[float | None]:
        """List every y that the plot must have room for."""
        points = [point for series in self.series for point in series.points]
        lines = [self.chance] if self.margin is None else [-self.margin, self.margin]
        return [*lines, *(y for p in points for y in (p.y, *p.ends, *p.seeds.values()))]

    def draw(self, axes: Axes, tile: Tile) -> None:
        """Draw the series from last to first, so that the suite's first model ends up on top."""
        step = min(0.12, 0.4 / len(self.series)) if self.discrete else 0
        for place, series in reversed(list(enumerate(self.series))):
            self._draw_series(axes, series, step * (place - (len(self.series) - 1) / 2))
        self._draw_x_axis(axes)
        for span in self.seen:
            axes.axvspan(*span, color=SHADE, linewidth=0, zorder=0)
        if self.margin is not None:
            margin = self.metric.scale * self.margin
            axes.axhspan(-margin, margin, color=SHADE, linewidth=0, zorder=0)
            axes.axhline(0, zorder=1.5, **marks.style(marks.ZERO))
        if self.chance is not None:
            axes.axhline(self.metric.scale * self.chance, zorder=1, **marks.style(marks.CHANCE))
        axes.set_ylim(self.limits)
        axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
        axes.grid(axis="y")
        # Each label is cut to its side of the panel, as the page may show a panel alone.
        width, height = marks.size(axes)
        axes.set_title(wrapped(self.title, width + 0.1, _TITLE_LINES), y=1)
        axes.set_xlabel(wrapped(self.x_label, width + 0.2, 1))
        axes.set_ylabel(wrapped(self.y_label, height + _LABEL_OVERHANG, 2))

    def _draw_series(self, axes: Axes, series: Series, shift: float) -> None:
        pen, points, scale = series.pen, series.points, self.metric.scale
        paths = [
            [(p.x + shift, scale * p.seeds[seed]) for p in points if seed in p.seeds]
            for seed in distinct(seed for p in points if len(p.seeds) > 1 for seed in p.seeds)
        ]
        if self.discrete or not pen.width or len(points) == 1:
            bars = [[(p.x + shift, scale * y) for y in p.ends if y is not None] for p in points]
            marks.strokes(axes, bars, replace(pen, width=0.9))
            dots = [spot for path in paths for spot in path]
            marks.line(axes, dots, replace(marks.SEED, colour=pen.colour), layer=2)
        else:
            low, high = scale * np.array([point.ends for point in points], dtype=float).T
            axes.fill_between([p.x for p in points], low, high, color=pen.colour, alpha=0.14, lw=0)
            opacity = 0.45 if len(paths) <= 10 else 0.2  # many seeds must not hide the mean
            marks.strokes(axes, paths, replace(pen, width=0.4, opacity=opacity))
        x, y = [p.x + shift for p in points], [scale * p.y for p in points]
        every = 1 if self.ticks or not pen.width else len(x) // 8 + 1
        axes.plot(x, y, markevery=every, zorder=3, **marks.style(pen))

    def _draw_x_axis(self, axes: Axes) -> None:
        low, high = (-0.5, len(self.ticks) - 0.5) if self.discrete else axes.get_xlim()
        if self.log_x:
            low, high = axes.dataLim.intervalx
            room = max(1.5, (5.1 * low / high) ** 0.5)  # enough for two ticks
            low, high = low / room, high * room
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 40 * low else (1,)))
            axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: large(x)))
            axes.minorticks_off()
        axes.set_xlim(low, high)
        if self.ticks:
            width = marks.size(axes)[0]
            labels = self._tick_labels
            ticks = sorted(labels) if self.discrete else _with_room(labels, (high - low) / width)
            axes.set_xticks(ticks, [labels[tick] for tick in ticks])
            if self.rotated_label_height(width):
                axes.tick_params(axis="x", labelrotation=90)

    @property
    def _tick_labels(self) -> dict[float, str]:
        return {x: short(label, 16) for x, label in self.ticks.items()}

    def rotated_label_height(self, width: float) -> float:
        """Return the height of the categories' names if they must be rotated to fit, or else 0."""
        longest = inches(self._tick_labels.values())
        return longest if self.discrete and (longest + 0.03) * len(self.ticks) > width else 0


def facets(plot: LinePlot) -> list[LinePlot]:
    """Split a plot with too many lines into one for each, with the first line for reference."""
    if len(plot.series) <= MOST_LINES:
        return [plot]
    first = plot.series[0]
    means = [Point(point.x, point.y) for point in first.points]
    reference = Series(f"{short(first.label, 14)}, for reference", _REFERENCE, means)
    return [
        replace(
            plot,
            title=f"{short(series.label, 22)} {plot.title}".strip(),
            series=[series._replace(label=""), reference],
        )
        for series in plot.series
    ]


def line_chart(name: str, title: str, caption: str, plots: Sequence[LinePlot]) -> list[Chart]:
    """Make a figure of the plots, if there are any. Plots with one y label share their range."""
    if not plots:
        return []
    panels = []
    for plot in plots:
        values = (y for other in plots if other.y_label == plot.y_label for y in other.values())
        panels.append(replace(plot, limits=marks.value_range(plot.metric, values)))
    across = 4 if len(plots) > 9 else 3
    if len(plots) in (1, 2, 4) or (plots[0].discrete and len(plots[0].ticks) > 3):
        across = 2  # also for the names of many categories, which need the room
    width = PAGE_WIDTH / across
    lines = max(len(wrapped(plot.title, width - 0.66, _TITLE_LINES).splitlines()) for plot in plots)
    below = max(plot.rotated_label_height(width - Tile.left - Tile.right) for plot in plots)
    height = 0.7 + 0.45 * width + 0.14 * lines + below
    tile = Tile(width, height, top=0.1 + 0.14 * lines, bottom=Tile.bottom + below)
    if inches([plot.y_label for plot in plots]) > height - tile.top - tile.bottom + _LABEL_OVERHANG:
        tile = replace(tile, left=tile.left + 0.14)  # for a second line
    note = footnote(plot.metric for plot in plots)
    return [Chart(name, title, caption, panels, [tile] * len(plots), _legend(plots), note)]


def _legend(plots: Sequence[LinePlot]) -> list[tuple[str, Pen]]:
    every = [series for plot in plots for series in plot.series]
    points = [point for series in every for point in series.points]
    dots = plots[0].discrete or not every[0].pen.width
    interval = Pen(MUTED, width=0.9) if dots else Pen(MUTED, width=7, opacity=0.25)
    used = {
        ("95% interval", interval): plots[0].margin is None
        and any(p.ends[0] is not None for p in points),
        ("one seed", marks.SEED if dots else marks.ZERO): any(len(p.seeds) > 1 for p in points),
        ("seen in training", marks.SHADED): any(plot.seen for plot in plots),
        ("margin", marks.SHADED): plots[0].margin is not None,
        ("chance", marks.CHANCE): any(plot.chance is not None for plot in plots),
    }
    named = distinct((short(series.label), series.pen) for series in every if series.label)
    return named + [key for key in used if used[key]]


def _with_room(labels: Mapping[float, str], per_inch: float) -> list[float]:
    """Choose the levels that have room for their labels, starting from the highest."""
    *levels, highest = sorted(labels)
    ticks = [highest]
    for level in reversed(levels):
        needed = (inches([labels[level] + labels[ticks[-1]]]) / 2 + 0.06) * per_inch
        if ticks[-1] - level >= needed:
            ticks.append(level)
        elif level == levels[0] and len(ticks) > 1:
            ticks[-1] = level
    return ticks

"""The marks that all plots share: a model's line, its interval, its seeds, and chance."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bench.report.figures.chart import BAR, CHANCE, SEED_DOT, Key
from bench.report.figures.fonts import short, wrapped
from bench.report.figures.palette import PAPER, Pen, pens
from bench.report.index import ArmKey, Index
from bench.store.metrics import MetricInfo
from bench.store.summary import Cell

Spots = Sequence[tuple[float, float]]

NARROWEST = 0.003  # of an axis of shares: closer still, one test image would fill the plot
_PERCENT = MetricInfo(name="", label="", meaning="", percent=True, lowest=0, highest=1)


def style(pen: Pen) -> dict[str, Any]:
    """A pen as the keywords of a matplotlib line."""
    return {
        "color": pen.colour,
        "alpha": pen.opacity,
        "marker": pen.marker,
        "markersize": 3.7 if pen.marker in "sD." else 4.4 if pen.marker == "o" else 5,
        "markerfacecolor": PAPER if pen.hollow else pen.colour,
        "markeredgewidth": 0.9 if pen.hollow else 0,
        "linewidth": pen.width,
        "linestyle": "none" if not pen.width else (0, pen.dash) if pen.dash else "-",
        "solid_capstyle": "butt",
    }


def line(axes: Axes, spots: Spots, pen: Pen, layer: float = 3) -> None:
    if spots:
        axes.plot([x for x, _ in spots], [y for _, y in spots], zorder=layer, **style(pen))


def points(axes: Axes, spots: Spots, pen: Pen) -> None:
    line(axes, spots, replace(pen, width=0), layer=4)


def strokes(axes: Axes, paths: Iterable[Spots], pen: Pen) -> None:
    """Many paths as one line broken by NaNs, which is quick to draw and small to store."""
    corners = [corner for path in paths if path for corner in (*path, (np.nan, np.nan))]
    line(axes, corners, replace(pen, marker="", dash=()), layer=2)


def seed_lines(axes: Axes, paths: Sequence[Spots], pen: Pen) -> None:
    """Fainter where they are many, so that they never hide a mean."""
    strokes(axes, paths, replace(pen, width=0.4, opacity=0.45 if len(paths) <= 10 else 0.2))


def seed_dots(axes: Axes, spots: Spots, pen: Pen) -> None:
    line(axes, spots, Pen(pen.colour, ".", width=0, opacity=0.65), layer=2)


def chance_in_view(cells: list[Cell]) -> float | None:
    """Chance, unless cells differ in it, or it is so far off that it would squash the results."""
    chance, *others = {cell.chance and round(cell.chance, 6) for cell in cells}
    means = [cell.mean for cell in cells]
    if chance is None or others:
        return None
    return chance if min(abs(m - chance) for m in means) <= max(means) - min(means) else None


def chance_line(axes: Axes, at: float, *, upright: bool = False) -> None:
    (axes.axvline if upright else axes.axhline)(at, zorder=1, **style(CHANCE[1]))


def size(axes: Axes) -> tuple[float, float]:
    """In inches."""
    return axes.bbox.width / axes.figure.dpi, axes.bbox.height / axes.figure.dpi


def label_axes(axes: Axes, title: str, x: str, y: str) -> None:
    """Each label is cut to its side of the panel, as the page shows a panel alone."""
    width, height = size(axes)
    axes.set_title(wrapped(title, width + 0.1, 1), y=1)
    axes.set_xlabel(wrapped(x, width + 0.2, 1))
    axes.set_ylabel(wrapped(y, height + 0.4, 1 if height > 1 else 2))


def model_keys(index: Index, arms: Iterable[ArmKey], **changes: Any) -> list[Key]:
    shown, every = {arm.model for arm in arms}, pens(index.models)
    return [(short(name), replace(every[name], **changes)) for name in every if name in shown]


def dot_keys(cells: list[Cell]) -> list[Key]:
    return [BAR, SEED_DOT] if any(cell.low is not None for cell in cells) else []


def dodge(count: int, spread: float) -> list[float]:
    """Offsets that keep `count` marks apart within one slot of a categorical axis."""
    step = min(0.12, spread / count)
    return [(place - (count - 1) / 2) * step for place in range(count)]


def value_range(
    metric: MetricInfo, values: Sequence[float | None], ends: Sequence[float | None]
) -> tuple[float, float]:
    """Limits that hold every value, and every interval as far as the metric can go."""
    shown = [x for x in values if x is not None]
    shown += [metric.clip(end) for end in ends if end is not None]
    low, high = min(shown), max(shown)
    if metric.percent and high - low < NARROWEST:
        low = min(max((low + high - NARROWEST) / 2, 0), 1 - NARROWEST)
        high = low + NARROWEST
    room = 0.05 * (high - low) or 0.005
    return metric.scale * (low - room), metric.scale * (high + room)


def accuracy_axis(axes: Axes) -> None:
    """Limits for the percentages plotted so far, and a grid."""
    shares = [y / 100 for y in axes.dataLim.intervaly]
    axes.set_ylim(value_range(_PERCENT, shares, ()))
    grid(axes)


def grid(axes: Axes) -> None:
    axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    axes.grid(axis="y")

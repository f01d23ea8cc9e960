"""The marks that all plots share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bench.report.figures.palette import MUTED, PAPER, SHADE, Pen
from bench.store.metrics import MetricInfo

Spots = Sequence[tuple[float, float]]

CHANCE = Pen(MUTED, dash=(1, 2), width=0.8)
ZERO = Pen(MUTED, width=0.6)
SHADED = Pen(SHADE, width=10)
SEED = Pen(MUTED, ".", width=0, opacity=0.65)
_NARROWEST = 0.003  # of an axis of shares: any closer, and one test image would fill the plot


def style(pen: Pen) -> dict[str, Any]:
    """Turn a pen into the keywords of a matplotlib line."""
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
    """Draw markers at the spots, joined if the pen has a width."""
    if spots:
        axes.plot([x for x, _ in spots], [y for _, y in spots], zorder=layer, **style(pen))


def strokes(axes: Axes, paths: Iterable[Spots], pen: Pen) -> None:
    """Draw many paths as one line broken by NaNs, which is quick to draw and small to store."""
    corners = [corner for path in paths if path for corner in (*path, (np.nan, np.nan))]
    line(axes, corners, replace(pen, marker="", dash=()), layer=2)


def size(axes: Axes) -> tuple[float, float]:
    """Return the width and height of the axes in inches."""
    return axes.bbox.width / axes.figure.dpi, axes.bbox.height / axes.figure.dpi


def value_range(metric: MetricInfo, values: Iterable[float | None]) -> tuple[float, float]:
    """Return limits for an axis that hold every value, in the metric's printed unit."""
    shown = [x for x in values if x is not None] or [0]
    low, high = min(shown), max(shown)
    if metric.percent and high - low < _NARROWEST:
        centred = (low + high - _NARROWEST) / 2
        low = min(centred if low < 0 else max(centred, 0), 1 - _NARROWEST)
        high = low + _NARROWEST
    room = 0.05 * (high - low) or 0.005
    return metric.scale * (low - room), metric.scale * (high + room)

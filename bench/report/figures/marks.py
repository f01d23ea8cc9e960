"""The marks that all plots share: a model's line, its interval, its seeds, and chance."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from bench.report.figures.chart import BAR, CHANCE, SEED_DOT, Key, short, wrapped
from bench.report.figures.palette import PAPER, Look, looks
from bench.report.index import Arm, Index
from bench.report.wording import scale
from bench.store.metrics import MetricInfo
from bench.store.summary import Cell

Spots = Sequence[tuple[float, float]]

NARROWEST = 0.003  # of an axis of shares: closer still, one test image would fill the plot
_PERCENT = MetricInfo(name="", label="", meaning="", percent=True)


def style(look: Look) -> dict[str, Any]:
    """A look as the keywords of a matplotlib line."""
    return {
        "color": look.colour,
        "alpha": look.opacity,
        "marker": look.marker,
        "markersize": 3.7 if look.marker in "sD." else 4.4 if look.marker == "o" else 5,
        "markerfacecolor": PAPER if look.hollow else look.colour,
        "markeredgewidth": 0.9 if look.hollow else 0,
        "linewidth": look.width,
        "linestyle": "none" if not look.width else (0, look.dash) if look.dash else "-",
        "solid_capstyle": "butt",
    }


def line(axes: Axes, spots: Spots, look: Look, layer: float = 3) -> None:
    if spots:
        axes.plot([x for x, _ in spots], [y for _, y in spots], zorder=layer, **style(look))


def points(axes: Axes, spots: Spots, look: Look) -> None:
    line(axes, spots, replace(look, width=0), layer=4)


def strokes(axes: Axes, paths: Iterable[Spots], look: Look) -> None:
    """Many paths as one line broken by NaNs, which is quick to draw and small to store."""
    corners = [corner for path in paths if path for corner in (*path, (np.nan, np.nan))]
    line(axes, corners, replace(look, marker="", dash=()), layer=2)


def seed_lines(axes: Axes, paths: Iterable[Spots], look: Look) -> None:
    strokes(axes, paths, replace(look, width=0.4, opacity=0.45))


def seed_dots(axes: Axes, spots: Spots, look: Look) -> None:
    line(axes, spots, Look(look.colour, ".", width=0, opacity=0.65), layer=2)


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
    axes.set_ylabel(wrapped(y, height + 0.4, 1))


def model_keys(index: Index, arms: Iterable[Arm], **changes: Any) -> list[Key]:
    shown, every = {arm.model for arm in arms}, looks(index.models)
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
    floor, ceiling = (0.0, 1.0) if metric.percent else (-np.inf, np.inf)
    if metric.perfect is not None and metric.higher_is_better:
        ceiling = metric.perfect
    elif metric.perfect is not None:
        floor = metric.perfect
    shown = [x for x in values if x is not None]
    shown += [min(max(end, floor), ceiling) for end in ends if end is not None]
    low, high = min(shown), max(shown)
    if metric.percent and high - low < NARROWEST:
        low = min(max((low + high - NARROWEST) / 2, 0), 1 - NARROWEST)
        high = low + NARROWEST
    room = 0.05 * (high - low) or 0.005
    return scale(metric) * (low - room), scale(metric) * (high + room)


def accuracy_axis(axes: Axes) -> None:
    """Limits for the percentages plotted so far, and a grid."""
    shares = [y / 100 for y in axes.dataLim.intervaly]
    axes.set_ylim(value_range(_PERCENT, shares, ()))
    grid(axes)


def grid(axes: Axes) -> None:
    axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    axes.grid(axis="y")

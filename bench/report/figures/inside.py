"""The panels of an inspection. Each has its own title and caption, and is drawn in inches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from bench.report.figures import marks
from bench.report.figures.chart import COLUMN, LINE, Tile
from bench.report.figures.fonts import inches, short, wrapped
from bench.report.figures.images import in_inches, show
from bench.report.figures.palette import GRID, INK, MUTED, PAPER, Pen
from bench.store.inspection import Couplings, Inspection, Nudges, Places
from bench.store.samples import from_png

MARGIN = 0.1
WIDTH = COLUMN - 2 * MARGIN
STEP = 1.11  # from one map to the next
SIDE = 1.03  # of a map
COLOURS = ("#0072b2", "#d55e00", "#009e73")  # of the compared classes
_IMAGE, _DRAWING, _NUDGED = 1.4, 0.7, 0.278  # the sides of other images


@dataclass(frozen=True)
class Captioned:
    """A panel that explains itself, since it may be seen without the page around it."""

    title: str
    caption: Sequence[str]  # its paragraphs, which may be empty
    height: float  # of what `body` draws
    body: Callable[[Axes], None]

    @cached_property
    def lines(self) -> list[tuple[float, str]]:
        """The caption's lines, each with its distance from the top of the panel."""
        lines: list[tuple[float, str]] = []
        for gaps, paragraph in enumerate(filter(None, self.caption)):
            for line in wrapped(paragraph, WIDTH, 20).splitlines():
                lines.append((0.35 + LINE * len(lines) + 0.04 * gaps, line))
        return lines

    @property
    def tile(self) -> Tile:
        top = self.lines[-1][0] + 0.1
        return Tile(COLUMN, top + self.height + 0.12, MARGIN, MARGIN, top, 0.12)

    def draw(self, axes: Axes, tile: Tile) -> None:
        axes.text(0, 0.19 - tile.top, wrapped(self.title, 0.88 * WIDTH, 1), weight="bold")
        for y, line in self.lines:
            axes.text(0, y - tile.top, line, color=MUTED)
        self.body(axes)
        in_inches(axes)


@dataclass(frozen=True)
class Painter:
    """Draws the parts of one inspection."""

    seen: Inspection
    classes: Sequence[str]

    @cached_property
    def image(self) -> NDArray[np.uint8]:
        return from_png(self.seen.image)

    @cached_property
    def colours(self) -> Mapping[int, str]:
        """The image's own class gets the first colour, so that it keeps it under any condition."""
        own = {*(self.seen.truth or ()), self.seen.original}
        return dict(
            zip(sorted(self.seen.compared, key=lambda n: n not in own), COLOURS, strict=False)
        )

    def fitted(self, side: float) -> tuple[float, float]:
        """Return the width and height of the image inside a square."""
        rows, columns = self.image.shape[:2]
        return side * columns / max(rows, columns), side * rows / max(rows, columns)

    @property
    def scores_height(self) -> float:
        return max(self.fitted(_IMAGE)[1], LINE * len(self.seen.scores))

    def scores(self, axes: Axes) -> None:
        """Draw the image, and a bar for each score."""
        show(axes, self.image, (0, 0), *self.fitted(_IMAGE))
        names = {label: _name(self.classes[label], 0.95) for label in self.seen.scores}
        left = _IMAGE + 0.16 + inches(names.values())
        for place, (label, score) in enumerate(self.seen.scores.items()):
            y, length = LINE * (place + 0.5), WIDTH - 0.3 - left
            axes.text(left - 0.05, y, names[label], ha="right", va="center")
            _bar(axes, left, y, length, 1, GRID)
            _bar(axes, left, y, length, score, self.colours.get(label, MUTED))
            axes.text(WIDTH, y, f"{score:.2f}", ha="right", va="center")

    @property
    def map_height(self) -> float:
        return 0.18 + self.fitted(SIDE)[1]

    @property
    def evidence_height(self) -> float:
        return self.map_height + (self.fitted(_DRAWING)[1] + 0.05 if self.seen.drawings else 0)

    def evidence(self, axes: Axes) -> None:
        """Draw a map for each compared class, and under it the decoder's drawing of that class."""
        found, (width, height) = self.seen.evidence, self.fitted(_DRAWING)
        for place, (label, values) in enumerate(zip(self.seen.compared, found.maps, strict=True)):
            left, colour = STEP * place, self.colours[label]
            _bar(axes, left, 0.09, 0.09, 1, colour)
            axes.text(left + 0.13, 0.09, _name(self.classes[label], SIDE - 0.13), va="center")
            self.dots(axes, (left, 0.18), SIDE, found.places, values, [colour] * len(values))
            if self.seen.drawings:
                corner = left + (self.fitted(SIDE)[0] - width) / 2, self.map_height + 0.05
                show(axes, from_png(self.seen.drawings[place]), corner, width, height)

    @property
    def couplings_height(self) -> float:
        return self.map_height + 0.05 + LINE * len(self.seen.compared)

    def couplings(self, axes: Axes, found: Couplings) -> None:
        """Draw a magnified map for each iteration, and under it bars at their true size."""
        for place, step in enumerate(found.iterations):
            left = STEP * place
            title = f"iteration {step.number}" if found.has_history else "final couplings"
            axes.text(left, 0.09, title, va="center")
            colours = [self.colours.get(label, MUTED) for label in step.favourites]
            self.dots(axes, (left, 0.18), SIDE, found.places, step.excess, colours)
            if not any(step.excess):
                middle = left + self.fitted(SIDE)[0] / 2
                axes.text(middle, 0.3, "all uniform", ha="center", color=MUTED)
            for row, colour in enumerate(self.colours[label] for label in self.seen.compared):
                y, length = self.map_height + 0.05 + LINE * (row + 0.5), SIDE - 0.44
                _bar(axes, left, y, length, 1, GRID)
                _bar(axes, left, y, length, step.largest[row], colour, opacity=0.35)
                _bar(axes, left, y, length, step.means[row], colour)
                x = left + length / len(self.classes)
                marks.strokes(axes, [[(x, y - 0.06), (x, y + 0.06)]], Pen(INK, width=0.6))
                axes.text(left + SIDE, y, percent(step.means[row]), ha="right", va="center")

    def nudges_height(self, found: Nudges) -> float:
        return 0.16 + self._nudged_row * -(-len(found.dimensions) // 2)

    @property
    def _nudged_row(self) -> float:
        return max(self.fitted(_NUDGED)[1] + 0.02, LINE)

    def nudges(self, axes: Axes, found: Nudges) -> None:
        """Draw a row for each dimension, in two blocks side by side."""
        rows = np.split(from_png(found.sheet), len(found.dimensions))
        (side, height), across = self.fitted(_NUDGED), len(found.steps)
        down = -(-len(rows) // 2)
        for place, (dimension, row) in enumerate(zip(found.dimensions, rows, strict=True)):
            left, top = 0.19 + 1.67 * (place // down), 0.16 + self._nudged_row * (place % down)
            show(axes, row, (left, top), side * across, height)
            gaps = left + side * np.arange(1, across)
            marks.strokes(
                axes, [[(x, top), (x, top + height)] for x in gaps], Pen(PAPER, width=0.8)
            )
            axes.text(left - 0.03, top + height / 2, str(dimension + 1), ha="right", va="center")
            for column in _labelled(across, side) if place % down == 0 else ():
                step = f"{found.steps[column]:+g}" if found.steps[column] else "0"
                x = left + side * (column + 0.5)
                axes.text(x, 0.11, step.replace("-", "−"), ha="center", color=MUTED)

    def dots(
        self,
        axes: Axes,
        corner: tuple[float, float],
        side: float,
        places: Places,
        values: Sequence[float],
        colours: Sequence[str],
    ) -> None:
        """Draw a dot for each positive value and a ring for each negative one, by their areas."""
        width, height = self.fitted(side)
        if places.on_image:
            show(axes, self._faded, corner, width, height)
        axes.add_patch(Rectangle(corner, width, height, fill=False, ec=GRID, lw=0.6, clip_on=False))
        columns, rows = width * np.array(places.x), height * np.array(places.y)
        gaps = np.abs([*np.diff(columns), *np.diff(rows), side / 5])
        x, y = (grid.ravel() for grid in np.meshgrid(corner[0] + columns, corner[1] + rows))
        largest, sizes = (65 * max(gaps.min(), side / 12)) ** 2, np.array(values)
        if (up := sizes > 0).any():
            axes.scatter(
                x[up], y[up], largest * sizes[up], np.array(colours)[up], linewidths=0, alpha=0.85
            )
        if (down := sizes < 0).any():
            areas = -largest * sizes[down]
            axes.scatter(x[down], y[down], areas, "none", edgecolors=MUTED, linewidths=0.6)

    @cached_property
    def _faded(self) -> NDArray[np.uint8]:
        """The image in pale grey. Ink on black becomes ink on white, on which dots show better."""
        grey = self.image.mean(axis=2) if self.image.ndim == 3 else self.image
        ink = grey if np.median(grey) < 26 else 255 - grey
        faded: NDArray[np.uint8] = (255 - 0.3 * ink).astype(np.uint8)
        return faded


def _name(name: str, width: float) -> str:
    """Shorten a class's name until it fits."""
    tries = [short(name, letters) for letters in range(24, 3, -2)]
    return next((text for text in tries if inches([text]) <= width), tries[-1])


def _labelled(columns: int, side: float) -> range:
    """Choose the columns of nudges whose labels have room."""
    return range(0, columns, 2 if side > 0.2 else columns - 1)


def percent(share: float) -> str:
    """Print a share closely enough to tell it from a uniform coupling."""
    return f"{share:.2%}" if share < 0.01 else f"{share:.1%}" if share < 0.9995 else "100%"


def _bar(
    axes: Axes, left: float, y: float, length: float, share: float, colour: str, opacity: float = 1
) -> None:
    size = length * min(max(share, 0), 1), 0.09
    axes.add_patch(Rectangle((left, y - 0.045), *size, color=colour, alpha=opacity, linewidth=0))

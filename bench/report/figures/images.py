"""The panels that are made of images."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from bench.report.figures import marks
from bench.report.figures.chart import COLUMN, LINE, Tile
from bench.report.figures.fonts import inches, short, wrapped
from bench.report.figures.palette import MUTED, PAPER, Pen
from bench.store.samples import Png, from_png


@dataclass(frozen=True)
class ImageGrid:
    """Rows of images of one size."""

    images: Sequence[Sequence[Png]]
    rows: Sequence[str]
    columns: Sequence[str] = ()
    under: Sequence[Sequence[str]] = ()  # a label for each image
    title: str = ""

    @cached_property
    def tile(self) -> Tile:
        """The room that it needs: one column of a page, or more if its labels are long."""
        count, left = max(map(len, self.images)), inches(short(r, 22) for r in self.rows) + 0.14
        words = [word for label in self.columns for word in label.split()]
        words += [label for row in self.under for label in row]
        side = min(0.6, (COLUMN - left - 0.06) / count, 5.2 / len(self.images))
        side = max(side, min(0.8, inches(words) + 0.04))
        lines = max((len(wrapped(text, side, 3).splitlines()) for text in self.columns), default=0)
        top = 0.06 + LINE * (lines + 1 if self.title else lines)
        height, width = from_png(self.images[0][0]).shape[:2]
        bottom = top + (side * height / width + self._gap) * len(self.images)
        return Tile(left + side * count + 0.06, bottom + 0.05, left, 0.06, top, 0.05)

    @property
    def _gap(self) -> float:
        return 0.2 if self.under else 0.022

    def draw(self, axes: Axes, tile: Tile) -> None:
        """Draw a row at a time, as matplotlib is slow to add each image."""
        (width, height), count = marks.size(axes), max(map(len, self.images))
        side, step = width / count, height / len(self.images)
        tall = step - self._gap
        for y, images in enumerate(self.images):
            row = np.concatenate([from_png(image) for image in images], axis=1)
            show(axes, row, (0, y * step), side * len(images), tall)
        gaps = [[(x * side, -0.01), (x * side, height)] for x in range(1, count)]
        marks.strokes(axes, gaps, Pen(PAPER, width=1.6))
        for y, label in enumerate(self.rows):
            axes.text(-0.06, y * step + tall / 2, short(label, 22), ha="right", va="center")
        for x, label in enumerate(self.columns):
            axes.text((x + 0.5) * side, -0.05, wrapped(label, side, 3), ha="center", color=MUTED)
        for y, labels in enumerate(self.under):
            for x, label in enumerate(labels):
                at = ((x + 0.5) * side, y * step + tall + 0.12)
                axes.text(*at, wrapped(label, side, 1), ha="center", color=MUTED)
        axes.text(0, LINE - tile.top, short(self.title))
        in_inches(axes)


class Reply(NamedTuple):
    """What one model made of an image."""

    model: str
    pen: Pen
    text: str
    score: float


@dataclass(frozen=True)
class AnsweredImage:
    """One image, with each model's prediction under it."""

    image: Png
    title: str
    truth: str
    replies: Sequence[Reply]

    def draw(self, axes: Axes, tile: Tile) -> None:
        """Draw the image as large as it fits."""
        (width, height), (rows, columns) = marks.size(axes), from_png(self.image).shape[:2]
        zoom = min(width / columns, height / rows)
        show(axes, from_png(self.image), (0, 0), zoom * columns, zoom * rows)
        axes.text(0, -0.19, wrapped(self.title, width, 1))
        axes.text(0, -0.05, wrapped(self.truth, width, 1), color=MUTED)
        for place, reply in enumerate(self.replies):
            y = height + LINE * (place + 1.1)
            axes.plot(0.04, y - 0.035, clip_on=False, **marks.style(replace(reply.pen, width=0)))
            axes.text(0.13, y, reply.model)
            axes.text(width - 0.32, y, reply.text, ha="right")
            axes.text(width, y, f"{reply.score:.2f}", ha="right", color=MUTED)
        in_inches(axes)


def show(
    axes: Axes, pixels: NDArray[np.uint8], corner: tuple[float, float], width: float, height: float
) -> None:
    """Draw an image, given its top left corner."""
    left, top = corner
    extent = (left, left + width, top + height, top)
    axes.imshow(pixels, "gray", aspect="auto", interpolation="none", extent=extent, clim=(0, 255))


def in_inches(axes: Axes) -> None:
    """Make the data coordinates inches, right and down from the top left."""
    width, height = marks.size(axes)
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()

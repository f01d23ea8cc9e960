"""Figures made of images: what the models saw, what they answered, and what they drew."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from matplotlib.axes import Axes

from bench.report import gallery
from bench.report.figures import marks
from bench.report.figures.chart import PAGE_WIDTH, Chart, Panel, Tile, inches, short, wrapped
from bench.report.figures.palette import INK, MUTED, PAPER, Look
from bench.report.index import CLEAN, Index
from bench.store.exhibits import Exhibit, Picture, Png, from_png

_LINE = 0.15  # inches


@dataclass(frozen=True)
class Grid:
    images: Sequence[Sequence[Png]]
    rows: Sequence[str]
    columns: Sequence[str] = ()
    under: Sequence[Sequence[str]] = field(default_factory=list)  # a label for each image


def strip_chart(index: Index, exhibit: Exhibit) -> list[Chart]:
    """One test example at every level of every condition."""
    if not exhibit.specimens:
        return []
    tracks = gallery.tracks(gallery.favourite(exhibit).frames)
    if list(tracks) == [CLEAN]:
        return []
    grid = Grid(
        [[frame.image for frame in frames] for frames in tracks.values()],
        list(tracks),
        under=[[gallery.level_name(index, f) for f in frames] for frames in tracks.values()],
    )
    caption = f"One test {index.noun} under each condition, with the level beneath it."
    title = f"What the models were tested on{gallery.scope(index, exhibit)}, by condition and level"
    return [_grid_chart("conditions", title, caption, grid)]


def picture_chart(index: Index, picture: Picture) -> Chart:
    grid = Grid(picture.images, picture.rows, picture.columns)
    name = f"picture {picture.condition} {index.label(picture)}"
    return _grid_chart(name, f"{picture.title}: {index.label(picture)}", picture.caption, grid)


def answers_chart(name: str, title: str, caption: str, cards: list[gallery.Card]) -> Chart:
    """Each image with every model's answer under it."""
    lines = [f"{short(a.arm, 24)}: {short(a.label, 20)} 0.00" for c in cards for a in c.answers]
    width = max(inches(lines) + 0.4, PAGE_WIDTH / (3 if len(cards) % 3 == 0 else 4))
    below = _LINE * max(len(card.answers) for card in cards) + 0.15
    tile = Tile(width, 1.1 + 0.38 + below, 0.1, 0.1, top=0.38, bottom=below)
    return Chart(name, title, caption, tile, [_answers_panel(card, tile) for card in cards])


def _answers_panel(card: gallery.Card, tile: Tile) -> Panel:
    def panel(axes: Axes) -> None:
        width, height = tile.width - 0.2, tile.height - tile.top - tile.bottom
        pixels = from_png(card.image)
        size = np.array(pixels.shape[1::-1]) * min(width / pixels.shape[1], height / len(pixels))
        _show(axes, pixels, 0, 0, *size)
        _in_inches(axes, width, height)
        axes.text(0, -0.19, wrapped(card.title, width, 1))
        axes.text(0, -0.05, wrapped(card.truth, width, 1), color=MUTED)
        for place, answer in enumerate(card.answers):
            y = height + _LINE * (place + 0.8)
            look = answer.look
            axes.plot([0.04], [y], clip_on=False, **marks.style(replace(look, width=0)))
            text = f"{short(answer.arm, 24)}: {short(answer.label, 20)}"
            axes.text(0.13, y, text, va="center", color=INK)
            axes.text(width - 0.05, y, f"{answer.score:.2f}", ha="right", va="center", color=MUTED)

    return panel


def _grid_chart(name: str, title: str, caption: str, grid: Grid) -> Chart:
    rows, columns = [short(row, 22) for row in grid.rows], max(map(len, grid.images))
    left = inches(rows) + 0.14
    side = min(0.62, 3.5 / columns, 5.2 / len(grid.images))
    side = max(side, min(0.62, inches(w for c in grid.columns for w in c.split()) + 0.04))
    heads = [wrapped(column, side + 0.02, 3) for column in grid.columns]
    top = 0.06 + 0.13 * max((head.count("\n") + 1 for head in heads), default=0)
    down, across = from_png(grid.images[0][0]).shape[:2]
    size = np.array([side, side * down / across])
    step = size[1] + (0.2 if grid.under else 0.022)
    width, height = side * columns, step * len(grid.images)

    def panel(axes: Axes) -> None:
        for y, images in enumerate(grid.images):  # a row at a time, as each image is slow to add
            strip = np.concatenate([from_png(image) for image in images], axis=1)
            _show(axes, strip, 0, y * step, side * len(images), size[1])
        gaps = [[(x * side, -0.01), (x * side, height)] for x in range(1, columns)]
        marks.strokes(axes, gaps, Look(PAPER, width=1.6))
        for y, label in enumerate(rows):
            axes.text(-0.06, y * step + size[1] / 2, label, ha="right", va="center")
        for x, head in enumerate(heads):
            axes.text(x * side + size[0] / 2, -0.04, head, ha="center", va="bottom")
        for y, labels in enumerate(grid.under):
            for x, label in enumerate(labels):
                at = (x * side + size[0] / 2, y * step + size[1] + 0.12)
                axes.text(*at, label, ha="center", color=MUTED)
        _in_inches(axes, width, height)

    tile = Tile(left + width + 0.06, top + height + 0.02, left, 0.06, top, 0.02)
    return Chart(name, title, caption, tile, [panel])


def _show(axes: Axes, pixels: np.ndarray, x: float, y: float, width: float, height: float) -> None:
    extent = (x, x + width, y + height, y)
    axes.imshow(pixels, "gray", vmin=0, vmax=255, interpolation="none", extent=extent)


def _in_inches(axes: Axes, width: float, height: float) -> None:
    """Make the data coordinates inches, right and down from the top left."""
    axes.set(xlim=(0, width), ylim=(height, 0), aspect="auto")
    axes.set_axis_off()

"""Figures made of images: what the models saw, what they answered, and what they drew."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from bench.report import gallery
from bench.report.figures import marks
from bench.report.figures.chart import COLUMN, Chart, Tile
from bench.report.figures.fonts import inches, short, wrapped
from bench.report.figures.palette import MUTED, PAPER, Pen
from bench.report.index import CLEAN, Index, arm_of
from bench.store.samples import Picture, Png, SampleSet, from_png

_LINE = 0.14  # inches
_MOST_VIEWS = 9  # in a row, of the values of an attribute
_TICKS = {True: " ✓", False: " ✗", None: ""}


@dataclass(frozen=True)
class ImageGrid:
    images: Sequence[Sequence[Png]]
    rows: Sequence[str]
    columns: Sequence[str] = ()
    under: Sequence[Sequence[str]] = ()  # a label for each image
    title: str = ""


def strip_chart(index: Index, sample_set: SampleSet) -> list[Chart]:
    """One test example at every level of every condition."""
    frames = gallery.favourite(sample_set).frames if sample_set.specimens else []
    tracks = gallery.tracks(index, frames)
    if not set(tracks) - {CLEAN}:
        return []
    rows = {
        name: [(frame.image, gallery.level_name(index, frame)) for frame in track[::step]]
        for name, track in tracks.items()
        for step in [-(-len(track) // _MOST_VIEWS) if index.condition(name).own_examples else 1]
        if index.graded(name)
    }
    # Conditions with no levels to tell apart share one row, after the clean image.
    if rest := {f.condition: f.image for n in tracks if n not in rows for f in tracks[n]}:
        rows[""] = [(image, name) for name, image in rest.items()]
    images = [[image for image, _ in row] for row in rows.values()]
    grid = ImageGrid(
        images, list(rows), under=[[label for _, label in row] for row in rows.values()]
    )
    title = f"What the models were tested on{gallery.scope(index, sample_set.regimes)}"
    caption = f"One test {index.noun} under each condition."
    caption += " A number is the level." * any(rows)
    return [_grid_chart("conditions", title, caption, [grid])]


def picture_charts(index: Index) -> list[Chart]:
    """The pictures of one kind and regime share a figure. An untrained network draws only noise."""
    trials = index.summary.trials
    noise = {arm_of(t) for t in trials if t.training.parameters and not t.training.history}
    kinds: dict[tuple[object, ...], list[Picture]] = {}
    for p in (picture for sample_set in index.run.samples for picture in sample_set.pictures):
        if p.images and p.images[0] and arm_of(p) not in noise:
            kind = (p.title, p.caption, p.regime, p.condition, *p.rows, *p.columns)
            kinds.setdefault(kind, []).append(p)
    return [
        _grid_chart(
            f"picture {first.condition} {first.regime}",
            first.title + gallery.scope(index, [first.regime]),
            first.caption,
            [ImageGrid(p.images, p.rows, p.columns, title=p.model) for p in (first, *others)],
        )
        for first, *others in kinds.values()
    ]


def answers_chart(name: str, title: str, caption: str, cards: list[gallery.Card]) -> Chart:
    """Each image with every model's answer under it."""
    replies = [reply for card in cards for reply in card.answers]
    width = inches(short(r.arm, 24) for r in replies) + inches(map(_said, replies)) + 0.8
    below = _LINE * max(len(card.answers) for card in cards) + 0.12
    tile = Tile(max(width, 1.8), 1.1 + 0.38 + below, 0.08, 0.15, top=0.38, bottom=below)
    panels = [partial(_answers_panel, card) for card in cards]
    return Chart(name, title, caption, tile, panels, footnote=caption)


def _said(reply: gallery.Reply) -> str:
    return short(reply.label, 20) + _TICKS[reply.right]


def _answers_panel(card: gallery.Card, axes: Axes) -> None:
    (width, height), pixels = marks.size(axes), from_png(card.image)
    zoom = min(width / pixels.shape[1], height / len(pixels))
    _show(axes, pixels, 0, zoom * pixels.shape[1], zoom * len(pixels))
    _in_inches(axes)
    axes.text(0, -0.19, wrapped(card.title, width, 1))
    axes.text(0, -0.05, wrapped(card.truth, width, 1), color=MUTED)
    for place, reply in enumerate(card.answers):
        y = height + _LINE * (place + 1.1)
        axes.plot([0.04], [y - 0.035], clip_on=False, **marks.style(replace(reply.pen, width=0)))
        axes.text(0.13, y, short(reply.arm, 24))
        axes.text(width - 0.32, y, _said(reply), ha="right")
        axes.text(width, y, f"{reply.score:.2f}", ha="right", color=MUTED)


def _grid_chart(name: str, title: str, caption: str, grids: list[ImageGrid]) -> Chart:
    """The grids must have one shape."""
    grid, columns = grids[0], max(map(len, grids[0].images))
    left = inches(short(row, 22) for row in grid.rows) + 0.14
    across = COLUMN - left - 0.06
    side = min(0.6, across / columns, 5.2 / len(grid.images))
    words = [word for label in grid.columns for word in label.split()]
    words += [label for row in grid.under for label in row]
    side = max(side, min(0.8, inches(words) + 0.04))
    heads = [wrapped(column, side, 3) for column in grid.columns]
    top = 0.06 + _LINE * (max((h.count("\n") + 1 for h in heads), default=0) + bool(grid.title))
    shape = from_png(grid.images[0][0]).shape
    tall = side * shape[0] / shape[1]
    step = tall + (0.2 if grid.under else 0.022)
    height = step * len(grid.images)

    def panel(grid: ImageGrid, axes: Axes) -> None:
        for y, images in enumerate(grid.images):  # a row at a time, as each image is slow to add
            strip = np.concatenate([from_png(image) for image in images], axis=1)
            _show(axes, strip, y * step, side * len(images), tall)
        gaps = [[(x * side, -0.01), (x * side, height)] for x in range(1, columns)]
        marks.strokes(axes, gaps, Pen(PAPER, width=1.6))
        for y, label in enumerate(grid.rows):
            axes.text(-0.06, y * step + tall / 2, short(label, 22), ha="right", va="center")
        for x, head in enumerate(heads):
            axes.text((x + 0.5) * side, -0.03, head, ha="center", va="bottom", color=MUTED)
        for y, labels in enumerate(grid.under):
            for x, label in enumerate(labels):
                at = ((x + 0.5) * side, y * step + tall + 0.12)
                axes.text(*at, wrapped(label, side, 1), ha="center", color=MUTED)
        axes.text(0, _LINE - top, short(grid.title))
        _in_inches(axes)

    tile = Tile(left + side * columns + 0.06, top + height + 0.05, left, 0.06, top, 0.05)
    return Chart(name, title, caption, tile, [partial(panel, g) for g in grids], footnote=caption)


def _show(axes: Axes, pixels: NDArray[np.uint8], top: float, width: float, height: float) -> None:
    extent = (0, width, top + height, top)
    axes.imshow(pixels, "gray", aspect="auto", interpolation="none", extent=extent, clim=(0, 255))


def _in_inches(axes: Axes) -> None:
    """Make the data coordinates inches, right and down from the top left."""
    width, height = marks.size(axes)
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()

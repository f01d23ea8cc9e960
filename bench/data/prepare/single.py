"""Prepare one image file as a dataset's own images were."""

from pathlib import Path

import numpy as np

from bench.data.background import Background
from bench.data.datasets.image_files import header_of, pixels_of, ranges
from bench.data.options import LoadOptions, centre
from bench.data.prepare.depth import edge_shade
from bench.data.prepare.pixels import Images
from bench.errors import BadInput
from bench.store.facts import DatasetInfo


def prepared(path: Path, data: DatasetInfo) -> tuple[Images, list[str]]:
    """Return the image as `[1, C, H, W]` bytes, with notes on how it was changed."""
    (channels, *canvas), how = data.image_shape, data.preparation
    if channels not in (1, 3):
        raise BadInput(f"{data.name} has {channels} channels, which no image file gives.")
    if not path.is_file():
        raise BadInput(f"{path}: no such file.")
    if (header := header_of(str(path))) is None:
        raise BadInput(f"{path}: not an image.")
    ends = ranges([header], how.ranges.get(header.depth) if how else None).get(header.depth)
    image, notes = pixels_of(header, channels == 1, ends)[None], []
    height, width = own = image.shape[2:]
    if how is None:
        size = own if height <= canvas[0] and width <= canvas[1] else tuple(canvas)
        notes.append("the run doesn't say how it prepared images, so this one is centred on black.")
    elif not how.resized and list(own) == canvas:  # it is on the canvas already
        size = own
    else:
        size = how.size
        if own != size and not how.resized:
            notes.append(f"resized from {width}×{height} to the dataset's {size[1]}×{size[0]}.")
    if how and not how.reflected and abs(gap := edge_shade(image) - how.edge) > 0.6:
        shade = "lighter" if gap > 0 else "darker"
        notes.append(
            f"its edges are much {shade} than the training images'. Should it be inverted?"
        )
    # With `random_crop`, images are larger than the models' input, which is their centre.
    frame = max(canvas[0], size[0]), max(canvas[1], size[1])
    options = LoadOptions(canvas=frame, resize=(size[0], size[1]))
    background = Background(how.background, how.reflected) if how else Background()
    return centre(
        options.take(image, np.arange(1), background), (canvas[0], canvas[1])
    ).copy(), notes

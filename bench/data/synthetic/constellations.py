"""Objects of three parts, of which no part alone names its class."""

from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from bench.data.dataset import About
from bench.data.options import DEFAULT_OPTIONS, LoadOptions
from bench.data.prepare.pixels import Images, Labels
from bench.data.synthetic.scenes import BAR, DISC, GULL, WEDGE, WINDOW, Camera, Part, draw

SHAPES = {
    "disc": DISC.within(0.22),
    "box": WINDOW.within(0.42),
    "wedge": WEDGE.within(0.4),
    "bar": BAR.within(0.4),
    "vee": GULL.within(0.4),
}
RADIUS = 0.62  # of the circle on which an object's parts lie
CAMERA = Camera((20, 20), zoom=0.42, shift=0.05, scales=(0.9, 1.05), wobble=0.04, pen=0.05)


def _arranged(names: tuple[str, ...], degrees: float) -> tuple[Part, ...]:
    """Put the parts on the corners of a triangle that is rotated by this angle."""
    angles = np.radians(degrees + 120 * np.arange(len(names)))
    return tuple(
        Part(SHAPES[name], RADIUS * np.cos(angle), RADIUS * np.sin(angle))
        for name, angle in zip(names, angles, strict=True)
    )


# Each choice of three shapes out of five is a class, so a shape belongs to six of the ten.
OBJECTS = {
    "-".join(names): _arranged(names, 36 * number)
    for number, names in enumerate(combinations(SHAPES, 3))
}


def constellations(
    root: Path,
    split: str,
    options: LoadOptions = DEFAULT_OPTIONS,
    /,
    *,
    count: Annotated[int, Field(ge=40, le=1_000_000)] = 4000,
) -> tuple[Images, Labels, About]:
    """Draw ten kinds of object that share their parts: `count` to train on, a quarter to test."""
    test = split == "test"
    count = count // 4 if test else count
    options.check_memory("constellations", split, (count, 1, *CAMERA.size), "Lower `count`.")
    return *_drawn(count, int(test)), About(tuple(OBJECTS), "drawing")


@lru_cache(maxsize=2)
def _drawn(count: int, seed: int) -> tuple[Images, Labels]:
    """Draw the classes in random order, since `overlap` pairs a test image with its neighbour."""
    kinds, random = list(OBJECTS.values()), np.random.RandomState(seed)
    labels = random.permutation(count).astype(np.int64) % len(kinds)
    return np.stack([draw(kinds[label], CAMERA, random) for label in labels]), labels

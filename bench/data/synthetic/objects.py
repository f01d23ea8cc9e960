"""Faces and other objects, drawn from parts."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bench.data.dataset import About
from bench.data.options import DEFAULT_OPTIONS, LoadOptions
from bench.data.prepare.pixels import Images, Labels
from bench.data.synthetic.scenes import CAMERAS, OBJECTS, draw


def objects(
    root: Path,
    split: str,
    options: LoadOptions = DEFAULT_OPTIONS,
    /,
    *,
    parts: Literal["different", "same", "spaced"] = "different",
    count: Annotated[int, Field(ge=16, le=1_000_000)] = 4000,
    scrambled: bool | Literal["all"] = False,
    negatives: Annotated[float, Field(ge=0, le=0.5)] = 0,
) -> tuple[Images, Labels | NDArray[np.bool_], About]:
    """Draw faces, houses, cars and boats: `count` to train on, and a quarter as many to test.

    The classes have `different` parts, or the `same` parts in other places. `spaced` objects have
    different parts that lie at least 10 pixels apart. `scrambled` redraws the test objects, or
    `all` objects, in the same poses with two parts swapped. `negatives` is the share of training
    objects that are scrambled and have no class, so that a model learns to reject a scramble.
    """
    test, size, names = split == "test", CAMERAS[parts].size, tuple(OBJECTS[parts])
    count = count // 4 if test else count
    options.check_memory("objects", split, (count, 1, *size), "Lower `count`.")
    rejected = 0 if test else round(negatives * count)
    swapped = count if scrambled == "all" or (scrambled and test) else rejected
    images, labels = _drawn(parts, count, int(test), swapped)
    if not rejected:
        return images, labels, About(names, "drawing")
    present = labels[:, None] == np.arange(len(names))
    present[:rejected] = False
    return images, present, About(names, "drawing")


@lru_cache(maxsize=4)
def _drawn(parts: str, count: int, seed: int, swapped: int) -> tuple[Images, Labels]:
    """Draw `count` objects, with the classes alternating, and scramble the first `swapped`."""
    kinds, camera, random = (
        list(OBJECTS[parts].values()),
        CAMERAS[parts],
        np.random.RandomState(seed),
    )
    labels = np.arange(count, dtype=np.int64) % len(kinds)
    images = np.empty((count, *camera.size), np.uint8)
    for row, label in enumerate(labels):
        images[row] = draw(kinds[label], camera, random, scrambled=row < swapped)
    return images, labels

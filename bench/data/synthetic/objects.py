"""Faces and other objects, drawn from parts."""

from functools import lru_cache
from math import prod
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from bench.data.dataset import About
from bench.data.options import check_memory
from bench.data.prepare.pixels import Images, Labels
from bench.data.synthetic.scenes import OBJECTS, draw

SIZE = (40, 40)


def objects(
    root: Path,
    split: str,
    *,
    parts: Literal["different", "same"] = "different",
    count: Annotated[int, Field(ge=16, le=1_000_000)] = 4000,
    scrambled: bool = False,
) -> tuple[Images, Labels, About]:
    """Drawn faces, houses, cars and boats; `count` to train on, and a quarter as many to test.

    `scrambled` redraws the test objects, in the same poses, with two parts in each other's place.
    """
    test = split == "test"
    count = count // 4 if test else count
    check_memory("objects", split, (count, 1, *SIZE), count * prod(SIZE), "Lower `count`.")
    images, labels = _drawn(parts, count, int(test), scrambled and test)
    return images, labels, About(tuple(OBJECTS[parts]), "drawing")


@lru_cache(maxsize=2)
def _drawn(parts: str, count: int, seed: int, scrambled: bool) -> tuple[Images, Labels]:
    kinds, random = list(OBJECTS[parts].values()), np.random.RandomState(seed)
    labels = np.arange(count, dtype=np.int64) % len(kinds)
    images = np.empty((count, *SIZE), np.uint8)
    for row, label in enumerate(labels):
        images[row] = draw(kinds[label], SIZE, random, scrambled=scrambled)
    return images, labels

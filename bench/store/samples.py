"""The images that a report shows, with the models' answers: the contents of `exhibits.json`."""

from base64 import b64decode, b64encode
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bench.store.stored import Stored

Png = str  # base64


def to_png(image: NDArray[np.uint8]) -> Png:
    """Encode one `[C, H, W]` image: in colour with three channels, else as their mean."""
    pixels = image.transpose(1, 2, 0) if len(image) == 3 else image.mean(axis=0).astype(np.uint8)
    file = BytesIO()
    Image.fromarray(pixels).save(file, format="png", optimize=True)
    return b64encode(file.getvalue()).decode()


def from_png(png: Png) -> NDArray[np.uint8]:
    """Decode to `[H, W]` or `[H, W, 3]`."""
    return np.asarray(Image.open(BytesIO(b64decode(png))))


class Prediction(Stored):
    """What the first seed of an arm made of an image."""

    model: str
    regime: str
    labels: list[int]  # its best classes: as many as the image holds, and at least one
    score: float  # of the first of them


class Frame(Stored):
    """One test image under one condition and level."""

    condition: str
    level: float
    image: Png
    truth: list[int]  # the classes present; empty for a scramble or a blank
    answers: list[Prediction]


class Specimen(Stored):
    """One test example, followed through every condition and level, `clean` first."""

    label: int
    frames: list[Frame]


class Picture(Stored):
    """A grid of images that a measurement drew, from the first seed of an arm."""

    model: str
    regime: str
    condition: str
    title: str
    caption: str
    rows: list[str]
    columns: list[str]
    images: list[list[Png]]


class SampleSet(Stored):
    """Everything to show for the regimes that share one test set."""

    regimes: list[str]
    specimens: list[Specimen]  # the first test example of each class, up to ten
    disputed: list[Frame]  # where the models of the first of those regimes disagree most
    showcase: list[Frame]  # the suite's `showcase` frames of the first specimen
    pictures: list[Picture]

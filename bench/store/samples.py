"""The images that a report shows, with the models' predictions: `exhibits.json`."""

from base64 import b64decode, b64encode
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from bench.store.inspection import Inspection
from bench.store.inspection import Png as Png
from bench.store.stored import OfArm, Stored


def to_png(image: NDArray[np.uint8]) -> Png:
    """Encode one `[C, H, W]` image: in colour with three channels, else as their mean."""
    pixels = image.transpose(1, 2, 0) if len(image) == 3 else image.mean(axis=0).astype(np.uint8)
    file = BytesIO()
    Image.fromarray(pixels).save(file, format="png", optimize=True)
    return b64encode(file.getvalue()).decode()


def from_png(png: Png) -> NDArray[np.uint8]:
    """Decode an image to `[H, W]` or `[H, W, 3]`."""
    return np.asarray(Image.open(BytesIO(b64decode(png))))


class Prediction(OfArm):
    """What the first seed of an arm predicted for an image."""

    labels: list[int]
    """Its highest-scoring classes: as many as the image holds, and at least one."""
    score: float
    """Its score for the first of them."""


class Frame(Stored):
    """One test image under one condition and level."""

    condition: str
    """The condition's name in the suite."""
    level: float
    """The condition's level."""
    image: Png
    """The image as the models saw it."""
    truth: list[int]
    """The classes in it. It is empty for a scrambled or a blank image."""
    answers: list[Prediction]
    """Each arm's prediction."""


class Specimen(Stored):
    """One test example under every condition and level."""

    label: int
    """Its class."""
    frames: list[Frame]
    """Its images, with `clean` first."""


class Picture(OfArm):
    """A grid of images that a measure drew from the first seed of an arm."""

    condition: str
    """The condition's name in the suite."""
    title: str
    """The figure's title."""
    caption: str
    """The figure's caption."""
    rows: list[str]
    """The label of each row."""
    columns: list[str]
    """The label of each column."""
    images: list[list[Png]]
    """The images, row by row."""


class Inspected(OfArm):
    """What the first seed of an arm did with one test image of a condition."""

    condition: str
    """The condition's name in the suite."""
    level: float
    """The condition's level."""
    inspection: Inspection
    """The data of the picture."""


class SampleSet(Stored):
    """The images to show for the regimes that share one test set."""

    regimes: list[str]
    """The names of those regimes."""
    specimens: list[Specimen]
    """The first test example of each class, for up to ten classes."""
    disputed: list[Frame]
    """The images on which the models of the first regime disagree most."""
    showcase: list[Frame]
    """The first specimen at the levels that the suite's `showcase` names."""
    pictures: list[Picture]
    """The grids that measures drew."""
    inspections: list[Inspected] = []
    """The pictures of the measures `inspect` and `nudges`."""
    first: Frame | None = None
    """The first clean test image, if a PNG holds it exactly. `bench inspect` starts from it."""

"""Objects drawn from parts. A part's pose in the image is camera × object × part.

Poses are 3×3 matrices on (x, y, 1), with y downwards. An object fits in the square from -1 to 1.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Pose = NDArray[np.float64]
Points = tuple[tuple[float, float], ...]
_OVERSAMPLE = 4


def pose(x: float = 0, y: float = 0, degrees: float = 0, scale: float = 1) -> Pose:
    cos, sin = scale * np.cos(np.radians(degrees)), scale * np.sin(np.radians(degrees))
    return np.array([[cos, sin, x], [-sin, cos, y], [0, 0, 1]])


@dataclass(frozen=True)
class Shape:
    points: Points
    filled: bool = True

    def within(self, radius: float) -> "Shape":
        """The same shape, scaled so that its farthest point is at `radius`."""
        factor = radius / np.hypot(*np.transpose(self.points)).max()
        return Shape(tuple((factor * x, factor * y) for x, y in self.points), self.filled)


@dataclass(frozen=True)
class Part:
    shape: Shape
    x: float
    y: float

    @property
    def in_object(self) -> Pose:
        return pose(self.x, self.y)

    def vote(self, seen: Pose) -> Pose:
        """The pose of the whole object, if this part is seen at `seen`."""
        return seen @ np.linalg.inv(self.in_object)


def _arc(radius: float, start: float, stop: float, y: float = 0) -> Points:
    angles = np.radians(np.linspace(start, stop, 13))
    return tuple((radius * np.cos(a), y + radius * np.sin(a)) for a in angles)


def _box(x: float, y: float) -> Points:
    return ((-x, -y), (x, -y), (x, y), (-x, y), (-x, -y))


DISC, RING = Shape(_arc(0.18, 0, 360)), Shape(_arc(0.2, 0, 360), filled=False)
SMILE, DOME = Shape(_arc(0.42, 20, 160, -0.28), filled=False), Shape(_arc(0.28, 180, 360, 0.14))
BAR, DOOR, NOSE = Shape(_box(0.38, 0.07)), Shape(_box(0.13, 0.24)), Shape(_box(0.03, 0.17))
WINDOW = Shape(_box(0.18, 0.18), filled=False)
ROOF = Shape(((-0.45, 0.18), (0, -0.18), (0.45, 0.18)), filled=False)
WEDGE = Shape(((-0.22, 0.18), (0, -0.22), (0.22, 0.18)))
HULL = Shape(((-0.5, -0.11), (0.5, -0.11), (0.3, 0.11), (-0.3, 0.11)))
SAIL = Shape(((0.2, -0.34), (0.2, 0.3), (-0.25, 0.3)))
GULL = Shape(((-0.2, -0.1), (0, 0.1), (0.2, -0.1)), filled=False)


def _parts(*parts: tuple[Shape, float, float]) -> tuple[Part, ...]:
    return tuple(Part(*part) for part in parts)


def _spaced(*parts: tuple[Shape, float, float]) -> tuple[Part, ...]:
    """Parts of one size, so that a scramble leaves the gaps between them as wide."""
    return tuple(Part(shape.within(0.25), x, y) for shape, x, y in parts)


# A scramble swaps an object's first and last parts: the face's eye and mouth.
OBJECTS = {
    "different": {
        "face": _parts((DISC, -0.45, -0.5), (DISC, 0.45, -0.5), (NOSE, 0, 0), (SMILE, 0, 0.6)),
        "house": _parts((ROOF, 0, -0.6), (WINDOW, -0.5, 0), (WINDOW, 0.5, 0), (DOOR, 0, 0.55)),
        "car": _parts((RING, -0.45, 0.5), (RING, 0.45, 0.5), (BAR, 0, 0), (DOME, 0, -0.45)),
        "boat": _parts((GULL, 0.5, -0.6), (GULL, 0.55, 0), (SAIL, -0.2, -0.1), (HULL, 0, 0.6)),
    },
    "same": {
        "face": _parts((DISC, -0.45, -0.5), (DISC, 0.45, -0.5), (WEDGE, 0, 0), (BAR, 0, 0.6)),
        "house": _parts((DISC, -0.45, 0), (DISC, 0.45, 0), (WEDGE, 0, -0.6), (BAR, 0, 0.6)),
        "car": _parts((DISC, -0.45, 0.5), (DISC, 0.45, 0.5), (WEDGE, 0, -0.5), (BAR, 0, 0)),
        "boat": _parts((DISC, 0.5, -0.6), (DISC, 0.5, 0), (WEDGE, -0.25, 0), (BAR, 0, 0.6)),
    },
    "spaced": {
        "face": _spaced((DISC, -0.65, -0.5), (DISC, 0.65, -0.5), (SMILE, 0, 0.8)),
        "house": _spaced((ROOF, 0, -0.8), (WINDOW, -0.65, 0.5), (DOOR, 0.65, 0.5)),
        "car": _spaced((RING, -0.65, 0.5), (RING, 0.65, 0.5), (DOME, 0, -0.8)),
        "boat": _spaced((GULL, 0.65, -0.5), (SAIL, -0.65, -0.5), (HULL, 0, 0.8)),
    },
}


@dataclass(frozen=True)
class Camera:
    """The size of the picture, and how much an object's pose varies in it."""

    size: tuple[int, int] = (40, 40)  # pixels
    zoom: float = 0.33  # the share of the shorter side that one unit of the object covers
    shift: float = 0.2  # units, each way
    scales: tuple[float, float] = (0.8, 1.1)
    wobble: float = 0.06  # how far a part may lie from its place, likewise
    pen: float = 0.035  # the width of a line, as a share of the shorter side


# No window of 10×10 pixels, which is what a feature of `cnn-bag` sees, holds two spaced parts.
CAMERAS = {
    "different": Camera(),
    "same": Camera(),
    "spaced": Camera((56, 56), zoom=0.31, shift=0.15, scales=(0.95, 1.1), wobble=0.04, pen=0.022),
}


def place(parts: tuple[Part, ...], whole: Pose, *, scrambled: bool = False) -> list[Pose]:
    """The pose of each part, given the pose of the whole."""
    slots = [parts[-1], *parts[1:-1], parts[0]] if scrambled else parts
    return [whole @ slot.in_object for slot in slots]


def draw(
    parts: tuple[Part, ...],
    camera: Camera,
    random: np.random.RandomState,
    *,
    scrambled: bool = False,
) -> NDArray[np.uint8]:
    """Draw one `[H, W]` picture in a random pose. The same state gives a scramble the same pose."""
    height, width = (side * _OVERSAMPLE for side in camera.size)
    shift, wobble = camera.shift, camera.wobble
    view = pose(width / 2, height / 2, scale=camera.zoom * min(height, width))
    smallest, largest = camera.scales
    whole = pose(*random.uniform([-shift, -shift, -15, smallest], [shift, shift, 15, largest]))
    sheet = Image.new("L", (width, height))
    pen = ImageDraw.Draw(sheet)
    for part, seen in zip(parts, place(parts, view @ whole, scrambled=scrambled), strict=True):
        own = pose(*random.uniform([-wobble, -wobble, -10, 0.85], [wobble, wobble, 10, 1.15]))
        corners = np.array([(x, y, 1) for x, y in part.shape.points]) @ (seen @ own).T
        outline = [(x, y) for x, y, _ in corners]
        if part.shape.filled:
            pen.polygon(outline, fill=255)
        pen.line(outline, fill=255, width=max(round(camera.pen * min(height, width)), 1))
    return np.asarray(sheet.reduce(_OVERSAMPLE))

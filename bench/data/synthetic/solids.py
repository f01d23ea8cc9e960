"""Solid objects of boxes, rods and balls, drawn by casting parallel rays. x is ahead, and z up."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any, cast

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Triple = tuple[float, float, float]
Floats = NDArray[np.float64]

# Each is what the unit cube has in common with Σ aᵢxᵢ² ≤ 1, for these a.
BOX, BALL = (0, 0, 0), (1, 1, 1)
ROD_X, ROD_Y, ROD_Z = (0, 1, 1), (1, 0, 1), (1, 1, 0)
AMBIENT = 0.25
_OVERSAMPLE = 2
_CORNERS = np.array(list(product((-1, 1), repeat=3)))


@dataclass(frozen=True)
class Solid:
    form: Triple
    centre: Triple
    half: Triple  # its extent from the centre along each of its own axes
    rotation: Triple = (0, 0, 0)  # degrees about x, then y, then z
    shade: float = 1.0

    @property
    def axes(self) -> Floats:
        """Its own three axes, as columns, each `half` long."""
        return np.asarray(
            Rotation.from_euler("xyz", self.rotation, degrees=True).as_matrix() * self.half
        )


def direction(azimuth: float, elevation: float) -> Floats:
    """Return the unit vector at these degrees, anticlockwise from ahead and up from the ground."""
    a, e = math.radians(azimuth), math.radians(elevation)
    return np.array([math.cos(e) * math.cos(a), math.cos(e) * math.sin(a), math.sin(e)])


def render(
    solids: Sequence[Solid], views: Sequence[tuple[float, float, Triple]], side: int, fill: float
) -> NDArray[np.uint8]:
    """Draw `[views, side, side]` images, each from its azimuth and elevation, under its light.

    A light's direction is given to the right, up and towards the camera. The sphere around the
    object spans `fill` of the image.
    """
    axes, centres = np.array([s.axes for s in solids]), np.array([s.centre for s in solids])
    corners = (centres[:, None] + _CORNERS @ axes.transpose(0, 2, 1)).reshape(-1, 3)
    middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
    zoom = fill / np.linalg.norm(corners - middle, axis=1).max()
    cameras = np.array(
        [[direction(a + 90, 0), direction(a, e + 90), direction(a, e)] for a, e, _ in views]
    )
    lights = np.array([light for _, _, light in views], float)
    images = np.zeros((len(views), side * _OVERSAMPLE, side * _OVERSAMPLE))
    seen = zoom * cameras[:, None] @ axes  # [views, solids, 3, 3]
    _cast(
        images,
        np.linalg.inv(seen),
        np.ascontiguousarray(zoom * (centres - middle) @ cameras.transpose(0, 2, 1)),
        np.abs(seen).sum(axis=3),
        np.array([solid.form for solid in solids], float),
        np.array([solid.shade for solid in solids], float),
        lights / np.linalg.norm(lights, axis=1, keepdims=True),
    )
    sums = sum(images[:, y::_OVERSAMPLE, x::_OVERSAMPLE] for y, x in np.ndindex(2 * (_OVERSAMPLE,)))
    return np.round(sums * (255 / _OVERSAMPLE**2)).astype(np.uint8)


@numba.njit(error_model="numpy")
def _cast(
    images: Floats, inverses: Floats, centres: Floats, reaches: Floats, forms: Floats,
    shades: Floats, lights: Floats,
) -> None:  # fmt: skip
    """Draw the solids. `inverses` take a point from the camera's frame into a solid's unit cube."""
    side, normal = images.shape[1], np.empty(3)
    for view in range(len(images)):
        nearest = np.full((side, side), -np.inf)
        for solid in range(len(forms)):
            inverse, centre = inverses[view, solid], centres[view, solid]
            for row in range(side):
                y = 1 - (2 * row + 1) / side - centre[1]
                for column in range(side if abs(y) <= reaches[view, solid, 1] else 0):
                    x = (2 * column + 1) / side - 1 - centre[0]
                    if abs(x) > reaches[view, solid, 0]:
                        continue
                    z = centre[2] + _hit(inverse, forms[solid], x, y, normal)
                    if z > nearest[row, column]:
                        lit = length = 0.0
                        for axis in range(3):
                            lit += normal[axis] * lights[view, axis]
                            length += normal[axis] * normal[axis]
                        lit = AMBIENT + (1 - AMBIENT) * max(lit / math.sqrt(length), 0.0)
                        nearest[row, column], images[view, row, column] = z, shades[solid] * lit


@numba.njit(error_model="numpy")
def _hit(inverse: Floats, form: Floats, x: float, y: float, normal: Floats) -> float:
    """Return the z at which the ray through (x, y) enters a solid, or −∞. Fill in `normal`."""
    far, near, face = -math.inf, math.inf, -1
    a, b, c = 0.0, 0.0, -1.0
    for k in range(3):
        start, step = inverse[k, 0] * x + inverse[k, 1] * y, inverse[k, 2] + 1e-12
        far = max(far, -start / step - 1 / abs(step))
        front = -start / step + 1 / abs(step)
        if front < near:
            near, face = front, k
        a += form[k] * step * step
        b += form[k] * step * start
        c += form[k] * start * start
    if a > 0:
        if b * b < a * c:
            return -math.inf
        root = math.sqrt(b * b - a * c)
        far = max(far, (-b - root) / a)
        if (root - b) / a < near:
            near, face = (root - b) / a, -1
    normal[:] = 0
    for k in range(3):
        slope = inverse[k, 0] * x + inverse[k, 1] * y + inverse[k, 2] * near
        for axis in range(3):
            normal[axis] += slope * inverse[k, axis] * (form[k] if face < 0 else 1.0 * (k == face))
    return near if far <= near else -math.inf


with suppress(RuntimeError):  # no folder can be written: compile in each process
    cast(Any, _cast).enable_caching()

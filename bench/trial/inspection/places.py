"""Put values on a grid of places, and find where in the image a layer's capsules look."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from bench.analysis.crossed import Values
from bench.store.inspection import Places
from bench.trial.evaluation import as_array

MOST_PLACES = 8  # along each side. A finer grid is summed in blocks
STRIPS = 16


def array(tensor: Tensor) -> Values:
    """Copy a tensor to NumPy, with no NaN or infinity, which JSON could not hold."""
    return np.nan_to_num(as_array(tensor).astype(np.float64), nan=0, posinf=0, neginf=0)


def rounded(values: Values, decimals: int = 3) -> list[float]:
    return [round(float(value), decimals) for value in values]


def relative(values: Values) -> Values:
    """Scale values so that the largest is 1 in size. Mere rounding errors become zeros."""
    largest = float(np.abs(values).max())
    return values / largest if largest > 1e-6 else np.zeros_like(values)


@dataclass(frozen=True)
class Layout:
    """The places of a layer's children."""

    places: Places
    cells: np.ndarray  # [I]: the index of each child's place

    def sums(self, values: Values) -> Values:
        """Sum the values of the children at each place: [I, N] -> [places, N]."""
        sums = np.zeros((len(self.places.x) * len(self.places.y), values.shape[1]))
        np.add.at(sums, self.cells, values)
        return sums


def off_the_image(children: int) -> Layout:
    """Arrange capsules that have no position in a square."""
    side = min(math.ceil(math.sqrt(children)), MOST_PLACES)
    centres, share = rounded(_evenly(side)), math.ceil(children / side**2)
    return Layout(Places(x=centres, y=centres, on_image=False), np.arange(children) // share)


def on_the_image(
    children_of: Callable[[Tensor], Tensor], image: Tensor, grid: tuple[int, int], children: int
) -> Layout:
    """Put each row and column of a grid at the centre of its receptive field.

    `children_of` maps images to the layer's children, [B, I, d]. Unpadded convolutions leave the
    grid well inside the image, so stretching it over the image would point at the wrong ink.
    """
    y, x = (_centres(children_of, image, grid, axis) for axis in (0, 1))
    rows, columns = (np.arange(side) // math.ceil(side / MOST_PLACES) for side in grid)
    cells = (rows[:, None] * (columns[-1] + 1) + columns).ravel()

    def blocks(centres: Values, block: np.ndarray) -> list[float]:
        return rounded(np.bincount(block, centres) / np.bincount(block))

    places = Places(x=blocks(x, columns), y=blocks(y, rows))
    return Layout(places, cells.repeat(children // len(cells)))


def _evenly(count: int) -> Values:
    return (np.arange(count) + 0.5) / count


def _centres(
    children_of: Callable[[Tensor], Tensor], image: Tensor, grid: tuple[int, int], axis: int
) -> Values:
    """Change one strip of a noise image at a time, and see which rows or columns respond.

    This needs no gradients and no knowledge of the layers, so it suits any plug-in.
    """
    side, count = image.shape[1 + axis], grid[axis]
    strip = np.arange(side) * min(STRIPS, side) // side
    middles = np.bincount(strip, _evenly(side)) / np.bincount(strip)
    masks = torch.from_numpy(np.arange(-1, len(middles))[:, None] == strip)  # the first is empty
    noise = torch.from_numpy(np.random.RandomState(0).rand(2, *image.shape)).to(image)
    images = torch.where(masks[:, None].unsqueeze(3 - axis), noise[0], noise[1])
    poses = array(children_of(images)).reshape(len(images), *grid, -1)
    change = np.abs(poses[1:] - poses[0]).sum(axis=(2 - axis, 3))  # [strips, count]
    if not change.sum(axis=0).all():
        return _evenly(count)
    centres: Values = middles @ change / change.sum(axis=0)
    if count == 1:
        return centres
    slope, start = np.polyfit(np.arange(count), centres, 1)
    fitted: Values = start + slope * np.arange(count)
    # Capsules less than half a pixel apart all see the whole image, and tell nothing of positions.
    return fitted if abs(slope) * side > 0.5 else _evenly(count)

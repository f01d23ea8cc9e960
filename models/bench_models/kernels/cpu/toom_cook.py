"""The fixed matrices that turn a filter into few products: 19 for 6 outputs of 9 taps."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

TERMS = range(3, 6)  # taps for each stride: fewer save little, and more amplify rounding too much
SMALLEST_TILE = 3  # outputs along each axis: fewer save little
MOST_POINTS = 10  # of one transform, which has a tile's outputs + terms - 1: more amplify rounding


class Tiling(NamedTuple):
    down: int  # tiles in an image
    across: int
    tile: int
    span: int  # a tile's inputs along each axis, and as many products
    taps: int
    stride: int


@lru_cache(maxsize=32)
def tiling(rows: int, columns: int, taps: int, stride: int) -> Tiling:
    """Choose the tile size that gives these outputs with the fewest products."""
    choices = (
        Tiling(
            -(-rows // tile), -(-columns // tile), tile, taps + stride * (tile - 1), taps, stride
        )
        for tile in range(SMALLEST_TILE, MOST_POINTS + 2 - math.ceil(taps / stride))
    )
    return min(choices, key=lambda choice: choice.down * choice.across * choice.span**2)


@cache
def transforms(tile: int, span: int, taps: int, stride: int) -> tuple[Tensor, Tensor, Tensor]:
    """Build X [span, span], W [span, taps] and Y [span, tile]: outputs = Yᵀ (X inputs ⊙ W taps).

    At stride 2, even taps meet only even inputs and odd taps odd ones. Those are two filters of
    stride 1, each half as long. Their products are interleaved, so X and W are checkerboards.
    """
    matrices = np.zeros((span, span)), np.zeros((span, taps)), np.zeros((span, tile))
    for phase in range(stride):
        terms, own = len(range(phase, taps, stride)), slice(phase, None, stride)
        points = tile + terms - 1
        matrices[0][own, own] = np.linalg.inv(_evaluation(points, points)).T
        matrices[1][own, own] = _evaluation(points, terms)
        matrices[2][own] = _evaluation(points, tile)
    on_input, on_weight, on_output = (torch.from_numpy(m.astype(np.float32)) for m in matrices)
    return on_input, on_weight, on_output


def _evaluation(points: int, terms: int) -> NDArray[np.float64]:
    """Build the matrix [points, terms] that evaluates a polynomial at evenly spread points.

    The points are the tangents of evenly spaced angles. Any distinct points are exact in theory,
    but these amplify rounding errors little. Each row is scaled by a power of the cosine, which
    cancels between the three matrices.
    """
    angles = np.pi * (np.arange(points)[:, None] + 0.5) / points
    powers = np.arange(terms)
    values: NDArray[np.float64] = np.sin(angles) ** powers * np.cos(angles) ** (terms - 1 - powers)
    return values

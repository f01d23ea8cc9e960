"""The fixed matrices that turn a filter at stride 2 into few products: 19 for 9 taps, 15 for 5."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

TILE = 6  # outputs along each axis
REACH = 2 * (TILE - 1)  # a tile has this many more inputs than the filter has taps


@cache
def transforms(taps: int) -> tuple[Tensor, Tensor, Tensor]:
    """X [span, span], W [span, taps] and Y [span, 6], such that outputs = Yᵀ (X inputs ⊙ W taps).

    At stride 2, even taps meet only even inputs and odd taps odd ones. Those are two filters of
    stride 1, each half as long. Their products are interleaved, so X and W are checkerboards.
    """
    span = taps + REACH
    matrices = np.zeros((span, span)), np.zeros((span, taps)), np.zeros((span, TILE))
    for phase in (0, 1):
        terms = len(range(phase, taps, 2))
        points = TILE + terms - 1
        matrices[0][phase::2, phase::2] = np.linalg.inv(_evaluation(points, points)).T
        matrices[1][phase::2, phase::2] = _evaluation(points, terms)
        matrices[2][phase::2] = _evaluation(points, TILE)
    on_input, on_weight, on_output = (torch.from_numpy(m.astype(np.float32)) for m in matrices)
    return on_input, on_weight, on_output


def _evaluation(points: int, terms: int) -> NDArray[np.float64]:
    """[points, terms]: evaluates a polynomial at the tangents of evenly spaced angles.

    Any distinct points are exact in theory, and evenly spread ones amplify rounding little. Each
    row is scaled by a power of the cosine, which cancels between the three matrices.
    """
    angles = np.pi * (np.arange(points)[:, None] + 0.5) / points
    powers = np.arange(terms)
    values: NDArray[np.float64] = np.sin(angles) ** powers * np.cos(angles) ** (terms - 1 - powers)
    return values

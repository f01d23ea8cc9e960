"""The fixed matrices that turn a 9-tap filter at stride 2 into 19 products for 6 outputs."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

TAPS, TILE = 9, 6
SPAN = 2 * (TILE - 1) + TAPS  # inputs under a tile of outputs, and also its products


@cache
def transforms() -> tuple[Tensor, Tensor, Tensor]:
    """X [19, 19], W [19, 9] and Y [19, 6], such that outputs = Yᵀ (X inputs ⊙ W taps).

    At stride 2, even taps meet only even inputs and odd taps odd ones. Those are two filters of
    stride 1, with 5 and 4 taps. Their products are interleaved, so X and W are checkerboards.
    """
    matrices = np.zeros((SPAN, SPAN)), np.zeros((SPAN, TAPS)), np.zeros((SPAN, TILE))
    for phase in (0, 1):
        taps = len(range(phase, TAPS, 2))
        points = TILE + taps - 1
        matrices[0][phase::2, phase::2] = np.linalg.inv(_evaluation(points, points)).T
        matrices[1][phase::2, phase::2] = _evaluation(points, taps)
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

"""The capsule non-linearity."""

import torch
from torch import Tensor

from bench_models.layers.kernels.eligible import tunable
from bench_models.layers.kernels.squash import Squash


def squash(vectors: Tensor) -> Tensor:
    """Keep each vector's direction and map its length n to n² / (1 + n²), along the last axis."""
    if tunable(vectors) and vectors.dim():
        squashed: Tensor = Squash.apply(vectors)
        return squashed
    length = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)  # its gradient at 0 is 0
    scale: Tensor = length / (1 + length * length)
    return vectors * scale

"""The capsule non-linearity."""

import torch
from torch import Tensor

from bench_models.kernels import Squash, can_use_kernel


def squash(vectors: Tensor) -> Tensor:
    """Keep each vector's direction and map its length n to n² / (1 + n²), along the last axis."""
    if can_use_kernel(vectors) and vectors.dim():
        squashed: Tensor = Squash.apply(vectors)
        return squashed
    length = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)  # its gradient at 0 is 0
    scale: Tensor = length / (1 + length * length)
    return vectors * scale

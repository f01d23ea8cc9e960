"""The capsule non-linearity."""

import torch
from torch import Tensor


def squash(vectors: Tensor) -> Tensor:
    """Keep each vector's direction and map its length n to n² / (1 + n²), along the last axis."""
    length = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)  # its gradient at 0 is 0
    return vectors * (length / (1 + length * length))

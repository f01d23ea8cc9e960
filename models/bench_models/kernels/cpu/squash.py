"""Squash in one pass each way, in place of some twenty small torch operations."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bench_models.kernels.cpu.compiling import kernel, routine
from bench_models.kernels.cpu.launch import buffer, launch, share
from bench_models.kernels.cpu.simd import read, write
from bench_models.kernels.first_order import first_order


class Squash(torch.autograd.Function):
    """Computes v = s n / (1 + n²), where n is the length of s along the last axis."""

    @staticmethod
    def forward(ctx: Any, vectors: Tensor) -> Tensor:
        ctx.save_for_backward(vectors)
        return _run(vectors, None)

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return _run(ctx.saved_tensors[0], grad)


def _run(vectors: Tensor, grad: Tensor | None) -> Tensor:
    result, size = buffer(*vectors.shape), vectors.shape[-1]
    given = None if grad is None else grad.contiguous()
    launch(_squash, result, vectors.contiguous(), given, vectors.numel() // size, size)
    return result


@kernel
def _squash(
    part: int, parts: int, result: int, vectors: int, grad: int, count: int, size: int
) -> None:
    start, stop = share(count, part, parts)
    at = start * size
    squash_rows(result + at, vectors + at, grad + at if grad else 0, stop - start, size)


@routine
def squash_rows(result: int, vectors: int, grad: int, count: int, size: int) -> None:
    """Squash the vectors or, if `grad` is given, take that gradient back through the squash."""
    one = np.float32(1)
    for at in range(0, count * size, size):
        square = along = np.float32(0)
        for index in range(at, at + size):
            square += read(vectors, index) * read(vectors, index)
        length, shrink = np.float32(math.sqrt(square)), one / (one + square)
        scale = length * shrink
        if not grad:
            for index in range(at, at + size):
                write(result, index, scale * read(vectors, index))
            continue
        for index in range(at, at + size):
            along += read(vectors, index) * read(grad, index)
        if length > 0:  # the scale's derivative is (1 − n²) / (1 + n²)²
            along = along / length * ((one - square) * shrink) * shrink
        for index in range(at, at + size):
            write(result, index, scale * read(grad, index) + along * read(vectors, index))

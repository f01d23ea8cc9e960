"""Weighted moments and quadratics of the votes of 4×4 poses, and their gradients.

The batch is last in memory: poses are [I, 16, B], weights [I, J, B], and terms, like moments,
[J, 33, B]. `matrix_tiles.py` has the arithmetic.
"""

from typing import Any

import torch
from torch import Tensor

from bench_models.kernels.cpu.attend import lanes_share
from bench_models.kernels.cpu.compiling import kernel
from bench_models.kernels.cpu.launch import buffer, launch
from bench_models.kernels.cpu.matrix_tiles import (
    POSE,
    TERMS,
    WIDTH,
    copy,
    fetch_poses,
    gradients,
    moments,
    quadratic,
)
from bench_models.kernels.cpu.simd import LANES
from bench_models.kernels.first_order import first_order


class MatrixSums(torch.autograd.Function):
    """Maps weights to moments, or terms to the quadratic. Each map is the other's transpose.

    `matrices` is [I, J, 4, 4], and `offsets` [I, 16] is added to each of a child's votes. All are
    contiguous, and the batch is whole vectors.
    """

    @staticmethod
    def forward(
        ctx: Any, poses: Tensor, matrices: Tensor, offsets: Tensor, given: Tensor, weighted: bool
    ) -> Tensor:
        ctx.save_for_backward(poses, matrices, offsets, given)
        ctx.weighted = weighted
        factors = (given, None) if weighted else (None, given)
        return _run((poses, matrices, offsets), factors, weighted, (None, None))

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        poses, matrices, offsets, given = ctx.saved_tensors
        factors = (given, grad.contiguous()) if ctx.weighted else (grad.contiguous(), given)
        to_poses, lanes = gradient_buffers(poses, matrices)
        to_given = _run((poses, matrices, offsets), factors, not ctx.weighted, (to_poses, lanes))
        return to_poses, lanes.sum((0, -1)), None, to_given, None


def gradient_buffers(poses: Tensor, matrices: Tensor) -> tuple[Tensor, Tensor]:
    """Allocate the poses' gradient, and the matrices' for each thread and lane."""
    return buffer(*poses.shape), buffer(torch.get_num_threads(), *matrices.shape, WIDTH).zero_()


def tile_room(count: int, parents: int) -> int:
    """Count the floats of a tile of poses, one pose, and four tiles each of weights and terms."""
    return (count + 1) * POSE * LANES + 4 * parents * (count * LANES + TERMS)


def _run(
    votes: tuple[Tensor, Tensor, Tensor],
    factors: tuple[Tensor | None, Tensor | None],
    weighted: bool,
    grads: tuple[Tensor | None, Tensor | None],
) -> Tensor:
    """Apply a map to the weights or the terms. Given both, it also fills `grads`."""
    (count, parents, _, _), batch = votes[1].shape, votes[0].shape[2]
    result = buffer(parents, TERMS // LANES, batch) if weighted else buffer(count, parents, batch)
    sizes, room = (count, parents, batch), tile_room(count, parents)
    launch(_matrix_sums, result, weighted, *votes, *factors, *grads, *sizes, scratch=room)
    return result


@kernel
def _matrix_sums(
    part: int, parts: int, result: int, weighted: int, poses: int, matrices: int, offsets: int,
    weights: int, terms: int, to_poses: int, to_matrices: int, count: int, parents: int, batch: int,
    scratch: int,
) -> None:  # fmt: skip
    layer, pairs, vectors = (matrices, offsets, count, parents), count * parents, TERMS // LANES
    pose_tile, weight_tile = scratch + POSE * LANES, scratch + (count + 1) * POSE * LANES
    term_tile = weight_tile + pairs * LANES
    sums = term_tile + parents * TERMS
    start, stop = lanes_share(batch, part, parts)
    for first in range(start, stop, LANES):
        fetch_poses(pose_tile, poses + first, batch, count)
        if weights:
            copy(weight_tile, LANES, weights + first, batch, pairs)
        if terms:
            copy(term_tile, LANES, terms + first, batch, parents * vectors)
        if to_poses:
            own, into = to_matrices + part * pairs * POSE * WIDTH, to_poses + first
            gradients(into, batch, own, sums, pose_tile, weight_tile, term_tile, 1, layer, scratch)
        if weighted:
            moments(sums, pose_tile, weight_tile, layer)
        elif not to_poses:  # or `gradients` has left the same in `sums`
            quadratic(sums, pose_tile, term_tile, layer)
        copy(result + first, batch, sums, LANES, parents * vectors if weighted else pairs)

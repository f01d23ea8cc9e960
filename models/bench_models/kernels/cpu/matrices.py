"""Sums over the votes of 4×4 poses, and their gradients, without ever storing a vote.

All are derivatives of one scalar, Σ weight × (linear · vote + square · vote²), so one kernel gives
any of them. The lanes of a vector are 16 rows of the batch, which is last in memory: poses are
[I, 16, B], weights [I, J, B], and the two terms, like the two moments, [2, J, 16, B].
"""

from typing import Any

import torch
from torch import Tensor

from bench_models.kernels.cpu.attend import lanes_share
from bench_models.kernels.cpu.compiling import kernel, routine
from bench_models.kernels.cpu.launch import buffer, launch
from bench_models.kernels.cpu.simd import (
    LANES,
    fma,
    load,
    plus,
    prefetch,
    read,
    splat,
    store,
    times,
)  # fmt: skip
from bench_models.kernels.first_order import first_order

SIDE = 4
POSE = SIDE * SIDE
_TILE = POSE * LANES  # floats of one pose for a vector of rows


class MatrixSums(torch.autograd.Function):
    """Maps weights to moments, or terms to the quadratic. Each map is the other's transpose.

    `matrices` is [I, J, 4, 4], and `offsets` [I, 16] is added to each of a child's votes. All are
    contiguous, and the batch is whole vectors.
    """

    @staticmethod
    def forward(
        ctx: Any, poses: Tensor, matrices: Tensor, offsets: Tensor, given: Tensor
    ) -> Tensor:
        ctx.save_for_backward(poses, matrices, offsets, given)
        return _run(poses, matrices, offsets, given, None)[0]

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        poses, matrices, offsets, given = ctx.saved_tensors
        to_given, to_poses, to_matrices = _run(poses, matrices, offsets, grad.contiguous(), given)
        return to_poses, to_matrices, None, to_given


def _run(
    poses: Tensor, matrices: Tensor, offsets: Tensor, given: Tensor, other: Tensor | None
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    """Apply the map to `given`. With `other`, also return the gradients to poses and matrices."""
    (count, parents, _, _), batch, weighted = matrices.shape, poses.shape[2], given.dim() == 3
    result = buffer(2, parents, POSE, batch) if weighted else buffer(count, parents, batch)
    factors = (given, other, result, None) if weighted else (other, given, None, result)
    to_poses = lanes = None
    if other is not None:
        to_poses = buffer(*poses.shape)
        lanes = buffer(torch.get_num_threads(), *matrices.shape, LANES).zero_()
    tensors = poses, matrices, offsets, *factors, to_poses, lanes
    launch(_matrix_sums, *tensors, count, parents, batch, scratch=(4 * parents + 2) * _TILE)
    return result, to_poses, None if lanes is None else lanes.sum((0, -1))


@routine
def _copy(into: int, into_step: int, source: int, source_step: int, vectors: int) -> None:
    """Copy vectors with a stride. The address 0 for `source` stands for zeros."""
    for index in range(vectors):
        store(into, index * into_step, load(source, index * source_step) if source else splat(0))


@kernel
def _matrix_sums(
    part: int, parts: int, poses: int, matrices: int, offsets: int, weights: int, terms: int,
    moments: int, quadratic: int, to_poses: int, to_matrices: int,
    count: int, parents: int, batch: int, scratch: int,
) -> None:  # fmt: skip
    start, stop = lanes_share(batch, part, parts)
    half = parents * _TILE
    pose, to_pose, factors = scratch, scratch + _TILE, scratch + 2 * _TILE
    sums = factors + 2 * half
    for first in range(start, stop, LANES):
        _copy(factors, LANES, terms + first if terms else 0, batch, 2 * parents * POSE)
        _copy(sums, LANES, 0, 0, 2 * parents * POSE)
        for child in range(count):
            own = child * POSE * batch + first
            _copy(pose, LANES, poses + own, batch, POSE)
            _copy(to_pose, LANES, 0, 0, POSE)
            for entry in range(POSE, 2 * POSE):
                prefetch(poses + own, entry * batch)
            for parent in range(parents):
                pair = child * parents + parent
                at, tile = pair * batch + first, parent * _TILE
                prefetch((weights or quadratic) + at, parents * batch)
                weight, total = load(weights, at) if weights else splat(0), splat(0)
                for column in range(SIDE):
                    matrix = matrices + pair * POSE + column
                    w0, w1 = splat(read(matrix, 0)), splat(read(matrix, SIDE))
                    w2, w3 = splat(read(matrix, 2 * SIDE)), splat(read(matrix, 3 * SIDE))
                    g0 = g1 = g2 = g3 = own_total = splat(0)
                    for row in range(SIDE):
                        entry, line = row * SIDE + column, row * SIDE * LANES
                        m0, m1 = load(pose, line), load(pose, line + LANES)
                        m2, m3 = load(pose, line + 2 * LANES), load(pose, line + 3 * LANES)
                        vote = fma(m0, w0, splat(read(offsets, child * POSE + entry)))
                        vote = fma(m3, w3, fma(m2, w2, fma(m1, w1, vote)))
                        place = tile + entry * LANES
                        if moments:
                            weighed = times(weight, vote)
                            store(sums, place, plus(weighed, load(sums, place)))
                            store(sums + half, place, fma(weighed, vote, load(sums + half, place)))
                        if terms:
                            square = load(factors + half, place)
                            slope = fma(square, vote, load(factors, place))
                            own_total = fma(slope, vote, own_total)
                            if to_poses:
                                grad = times(weight, fma(square, vote, slope))
                                g0, g1 = fma(m0, grad, g0), fma(m1, grad, g1)
                                g2, g3 = fma(m2, grad, g2), fma(m3, grad, g3)
                                for k, w in enumerate((w0, w1, w2, w3)):
                                    to = line + k * LANES
                                    store(to_pose, to, fma(w, grad, load(to_pose, to)))
                    total = plus(total, own_total)
                    if to_poses:
                        lanes = to_matrices + (part * count * parents + pair) * _TILE
                        for k, g in enumerate((g0, g1, g2, g3)):
                            to = (k * SIDE + column) * LANES
                            store(lanes, to, plus(g, load(lanes, to)))
                if quadratic:
                    store(quadratic, at, total)
            if to_poses:
                _copy(to_poses + own, batch, to_pose, LANES, POSE)
        if moments:
            _copy(moments + first, batch, sums, LANES, 2 * parents * POSE)

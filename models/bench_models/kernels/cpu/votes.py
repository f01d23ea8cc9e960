"""Kernels that make each vote in a register, use it and drop it.

Making a vote again is as fast as reading it from the last-level cache, and faster than from memory.
Children are [B, I, d] and the weight is [I, d, J, D], both contiguous, with d and D as from
`kernel_sizes`. Shares are couplings or agreements, [B, I, J] with any strides. Poses are [B, J, D].
"""

from typing import Any

import torch
from torch import Tensor

from bench_models.kernels.cpu.attend import STEP, padded
from bench_models.kernels.cpu.compiling import kernel, routine
from bench_models.kernels.cpu.launch import buffer, launch, share
from bench_models.kernels.cpu.product import Rows, product
from bench_models.kernels.cpu.simd import (
    LANES,
    fma,
    load,
    offset,
    prefetch,
    read,
    splat,
    store,
    store_totals,
    table,
    total,
    write,
)  # fmt: skip

CHUNK = 16  # images whose poses stay in the first-level cache while the matrices stream past
GROUP = 4  # children whose gradients are expanded together


def weighted_sum(children: Tensor, weight: Tensor, shares: Tensor) -> Tensor:
    poses = buffer(len(children), *weight.shape[2:]).zero_()
    launch(_sum, children, weight, poses, shares, *shares.stride(), len(poses), *weight.shape, True)
    return poses


def agreement(children: Tensor, weight: Tensor, poses: Tensor) -> Tensor:
    shares = buffer(*children.shape[:2], weight.shape[2])
    tensors = children, weight, poses.contiguous(), shares
    launch(_sum, *tensors, *shares.stride(), len(poses), *weight.shape, False)
    return shares


def gradients(
    children: Tensor, weight: Tensor, terms: list[tuple[int, int]], even: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Compute the gradients to the children and the weight from the gradient to the votes.

    That gradient is `even` + Σ shares ⊗ poses. Each term is a pair of addresses: of shares, laid
    out as by `batch_last`, and of poses.
    """
    to_children, to_weight = buffer(*children.shape), buffer(*weight.shape)
    batch, width = len(children), weight.shape[2] * weight.shape[3]
    tensors = to_children, to_weight, children, weight, torch.tensor(terms, device="cpu"), even
    sizes = len(terms), batch, *weight.shape, padded(batch)
    launch(_gradients, *tensors, *sizes, scratch=GROUP * (CHUNK * width + LANES))
    return to_children, to_weight


@kernel
def _sum(
    part: int, parts: int, children: int, weight: int, poses: int, shares: int, image_step: int,
    child_step: int, parent_step: int, batch: int, count: int, dim: int, parents: int, size: int,
    weighted: int,
) -> None:  # fmt: skip
    """Compute poses += Σ shares × votes if `weighted`, and otherwise shares = votes · poses."""
    width = parents * size
    start, stop = share(batch, part, parts)
    for first in range(start, stop, CHUNK):
        last = min(first + CHUNK, stop) - 1
        for child in range(count):
            for b0 in range(first, last + 1, 4):
                # Past the end, the last image is computed again and stored over itself.
                b1, b2, b3 = min(b0 + 1, last), min(b0 + 2, last), min(b0 + 3, last)
                inputs = _four(children + child * dim, count * dim, b0, b1, b2, b3)
                c0, c1, c2, c3 = _four(shares + child * child_step, image_step, b0, b1, b2, b3)
                p0, p1, p2, p3 = _four(poses, width, b0, b1, b2, b3)
                for parent in range(parents):
                    at = parent * parent_step
                    t0 = t1 = t2 = t3 = splat(-0.0)  # adding to this zero costs nothing
                    for lane in range(parent * size, (parent + 1) * size, LANES):
                        matrix = weight + child * dim * width + lane
                        v0, v1, v2, v3 = _votes(inputs, (matrix, width), dim)
                        s0, s1 = load(p0, lane), load(p1, lane)
                        s2, s3 = load(p2, lane), load(p3, lane)
                        if weighted:
                            store(p0, lane, fma(splat(read(c0, at)), v0, s0))
                            store(p1, lane, fma(splat(read(c1, at)), v1, s1))
                            store(p2, lane, fma(splat(read(c2, at)), v2, s2))
                            store(p3, lane, fma(splat(read(c3, at)), v3, s3))
                        else:
                            t0, t1 = fma(v0, s0, t0), fma(v1, s1, t1)
                            t2, t3 = fma(v2, s2, t2), fma(v3, s3, t3)
                    if not weighted:
                        write(c0, at, total(t0))
                        write(c1, at, total(t1))
                        write(c2, at, total(t2))
                        write(c3, at, total(t3))


@routine
def _votes(inputs: tuple[int, int, int, int], matrix: Rows, dim: int) -> tuple[Any, ...]:
    """Compute 16 dimensions of one child's vote, in each of four images."""
    u0, u1, u2, u3 = inputs
    v0 = v1 = v2 = v3 = splat(-0.0)
    for group in range(0, dim, STEP):
        for step in range(STEP):
            d = group + step
            row = load(matrix[0], d * matrix[1])
            v0, v1 = fma(splat(read(u0, d)), row, v0), fma(splat(read(u1, d)), row, v1)
            v2, v3 = fma(splat(read(u2, d)), row, v2), fma(splat(read(u3, d)), row, v3)
    return v0, v1, v2, v3


@routine
def _four(at: int, step: int, a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    return at + a * step, at + b * step, at + c * step, at + d * step


@kernel
def _gradients(
    part: int, parts: int, to_children: int, to_weight: int, children: int, weight: int,
    terms: int, even: int, term_count: int, batch: int, count: int, dim: int, parents: int,
    size: int, pitch: int, scratch: int,
) -> None:  # fmt: skip
    width = parents * size
    sheet = CHUNK * width + LANES
    start, stop = share(count, part, parts)
    for group in range(start, stop, GROUP):
        last = min(group + GROUP, stop) - 1
        c1, c2, c3 = min(group + 1, last), min(group + 2, last), min(group + 3, last)
        for first in range(0, batch, CHUNK):
            images = min(CHUNK, batch - first)
            for parent in range(parents):
                shares = _four(parent * pitch + first, parents * pitch, group, c1, c2, c3)
                for term in range(term_count):
                    following = offset(table(terms, 0), 2 * term) + GROUP * parents * pitch
                    for at in shares:
                        prefetch(following, at)
                for lane in range(parent * size, (parent + 1) * size, LANES):
                    into, poses = (scratch + lane, sheet), first * width + lane
                    _expand(into, terms, term_count, even, shares, poses, images, width)
            for child in range(group, last + 1):
                to_votes, matrix = scratch + (child - group) * sheet, child * dim * width
                at = (first * count + child) * dim
                into, inputs = (to_weight + matrix, width), (children + at, 1, count * dim)
                product(into, inputs, (to_votes, width), dim, width, images, first > 0)
                into = to_children + at, count * dim
                _dots(into, to_votes, weight + matrix, images, dim, width)


@routine
def _expand(
    into: Rows, terms: int, term_count: int, even: int, shares: tuple[int, int, int, int],
    poses: int, images: int, width: int,
) -> None:  # fmt: skip
    """Compute the gradient to four children's votes, in 16 dimensions of one parent.

    `shares` and `poses` are offsets into each term.
    """
    for image in range(images):
        row = poses + image * width
        s0 = s1 = s2 = s3 = load(even, row) if even else splat(0)
        for term in range(term_count):
            entry = table(terms, 2 * term)
            at, pose = offset(entry, 0) + image, load(offset(entry, 1), row)
            s0, s1 = (
                fma(splat(read(at, shares[0])), pose, s0),
                fma(splat(read(at, shares[1])), pose, s1),
            )
            s2, s3 = (
                fma(splat(read(at, shares[2])), pose, s2),
                fma(splat(read(at, shares[3])), pose, s3),
            )
        for child, summed in enumerate((s0, s1, s2, s3)):
            store(into[0] + child * into[1], image * width, summed)


@routine
def _dots(into: Rows, vectors: int, matrix: int, count: int, dim: int, width: int) -> None:
    """Compute into [count, dim] = vectors [count, width] @ matrix [dim, width], transposed."""
    for row in range(0, dim, STEP):
        m0, m1, m2, m3 = _four(matrix, width, row, row + 1, row + 2, row + 3)
        for image in range(count):
            s0 = s1 = s2 = s3 = splat(0)
            for lane in range(0, width, LANES):
                value = load(vectors + image * width, lane)
                s0, s1 = fma(value, load(m0, lane), s0), fma(value, load(m1, lane), s1)
                s2, s3 = fma(value, load(m2, lane), s2), fma(value, load(m3, lane), s3)
            store_totals(into[0] + row, image * into[1], s0, s1, s2, s3)

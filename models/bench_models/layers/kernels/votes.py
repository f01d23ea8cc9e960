"""Kernels that make each vote in a register, use it and drop it.

Making a vote again is as fast as reading it from the last-level cache, and faster than from memory.
Children are [B, I, 8] and the weight is [I, 8, J, 16], both contiguous. Shares are couplings or
agreements, [B, I, J] with any strides. Poses are [B, J, 16].
"""

import torch
from torch import Tensor

from bench_models.layers.kernels.launch import address, buffer, kernel, launch, routine, share
from bench_models.layers.kernels.product import product
from bench_models.layers.kernels.simd import (
    LANES,
    fma,
    load,
    offset,
    read,
    splat,
    store,
    table,
    times,
    total,
    write,
)  # fmt: skip

DIM = 8  # of a child
CHUNK = 16  # images whose poses stay in the first-level cache while the matrices stream past
GROUP = 4  # children whose gradients are expanded together


def weighted_sum(children: Tensor, weight: Tensor, shares: Tensor) -> Tensor:
    poses = buffer(len(children), weight.shape[2], LANES).zero_()
    launch(_sum, children, weight, poses, shares, *shares.stride(), *shares.shape, True)
    return poses


def agreement(children: Tensor, weight: Tensor, poses: Tensor) -> Tensor:
    shares = buffer(*children.shape[:2], weight.shape[2])
    launch(
        _sum, children, weight, poses.contiguous(), shares, *shares.stride(), *shares.shape, False
    )
    return shares


def gradients(
    children: Tensor, weight: Tensor, shares: list[Tensor], poses: list[Tensor]
) -> tuple[Tensor, Tensor]:
    """To the children and the weight, when that to the votes is Σ shares[t] ⊗ poses[t]."""
    to_children, to_weight = buffer(*children.shape), buffer(*weight.shape).zero_()
    terms = torch.tensor([(address(s), *s.stride()) for s in shares], device="cpu")
    stacked = torch.stack(poses, dim=2).contiguous()  # [B, J, terms, 16]
    tensors = to_children, to_weight, children, weight, terms, stacked
    scratch = GROUP * CHUNK * weight.shape[2] * LANES
    launch(_gradients, *tensors, len(shares), *shares[0].shape, scratch=scratch)
    return to_children, to_weight


@kernel
def _sum(
    part: int, parts: int, children: int, weight: int, poses: int, shares: int, image_step: int,
    child_step: int, parent_step: int, batch: int, count: int, parents: int, weighted: int,
) -> None:  # fmt: skip
    """With `weighted`, poses += Σ shares × votes. Without, shares = votes · poses."""
    width = parents * LANES
    start, stop = share(batch, part, parts)
    for first in range(start, stop, CHUNK):
        last = min(first + CHUNK, stop) - 1
        for child in range(count):
            for b0 in range(first, last + 1, 4):
                # Past the end, the last image is computed again and stored over itself.
                b1, b2, b3 = min(b0 + 1, last), min(b0 + 2, last), min(b0 + 3, last)
                u0, u1, u2, u3 = _four(children + child * DIM, count * DIM, b0, b1, b2, b3)
                c0, c1, c2, c3 = _four(shares + child * child_step, image_step, b0, b1, b2, b3)
                p0, p1, p2, p3 = _four(poses, width, b0, b1, b2, b3)
                for parent in range(parents):
                    lane, at = parent * LANES, parent * parent_step
                    v0 = v1 = v2 = v3 = splat(-0.0)  # adding to this zero costs nothing
                    for d in range(DIM):
                        row = load(weight + child * DIM * width, d * width + lane)
                        v0, v1 = fma(splat(read(u0, d)), row, v0), fma(splat(read(u1, d)), row, v1)
                        v2, v3 = fma(splat(read(u2, d)), row, v2), fma(splat(read(u3, d)), row, v3)
                    s0, s1, s2, s3 = load(p0, lane), load(p1, lane), load(p2, lane), load(p3, lane)
                    if weighted:
                        store(p0, lane, fma(splat(read(c0, at)), v0, s0))
                        store(p1, lane, fma(splat(read(c1, at)), v1, s1))
                        store(p2, lane, fma(splat(read(c2, at)), v2, s2))
                        store(p3, lane, fma(splat(read(c3, at)), v3, s3))
                    else:
                        write(c0, at, total(times(v0, s0)))
                        write(c1, at, total(times(v1, s1)))
                        write(c2, at, total(times(v2, s2)))
                        write(c3, at, total(times(v3, s3)))


@routine
def _four(at: int, step: int, a: int, b: int, c: int, d: int) -> tuple[int, int, int, int]:
    return at + a * step, at + b * step, at + c * step, at + d * step


@kernel
def _gradients(
    part: int, parts: int, to_children: int, to_weight: int, children: int, weight: int,
    terms: int, poses: int, term_count: int, batch: int, count: int, parents: int,
    scratch: int,
) -> None:  # fmt: skip
    width = parents * LANES
    start, stop = share(count, part, parts)
    for group in range(start, stop, GROUP):
        last = min(group + GROUP, stop) - 1
        for first in range(0, batch, CHUNK):
            images = min(CHUNK, batch - first)
            for image in range(images):
                into = scratch + image * width, CHUNK * width
                _expand(into, terms, poses, term_count, first + image, group, last, parents)
            for child in range(group, last + 1):
                to_votes, matrix = scratch + (child - group) * CHUNK * width, child * DIM * width
                at = (first * count + child) * DIM
                inputs = children + at, 1, count * DIM
                product(
                    (to_weight + matrix, width), inputs, (to_votes, width), DIM, width, images, True
                )
                for image in range(images):
                    row = to_children + at + image * count * DIM
                    _dots(row, to_votes + image * width, weight + matrix, width)


@routine
def _expand(
    into: tuple[int, int], terms: int, poses: int, term_count: int, image: int, child: int,
    last: int, parents: int,
) -> None:  # fmt: skip
    """One image's gradient to the votes of four children, from `child` up to `last`."""
    at, step = into
    c1, c2, c3 = min(child + 1, last), min(child + 2, last), min(child + 3, last)
    for parent in range(parents):
        s0 = s1 = s2 = s3 = splat(0)
        for term in range(term_count):
            entry = table(terms, 4 * term)  # the shares' address and three strides
            shares = offset(entry, 0) + image * offset(entry, 1) + parent * offset(entry, 3)
            pose = load(poses, ((image * parents + parent) * term_count + term) * LANES)
            s0 = fma(splat(read(shares, child * offset(entry, 2))), pose, s0)
            s1 = fma(splat(read(shares, c1 * offset(entry, 2))), pose, s1)
            s2 = fma(splat(read(shares, c2 * offset(entry, 2))), pose, s2)
            s3 = fma(splat(read(shares, c3 * offset(entry, 2))), pose, s3)
        store(at, parent * LANES, s0)
        store(at + step, parent * LANES, s1)
        store(at + 2 * step, parent * LANES, s2)
        store(at + 3 * step, parent * LANES, s3)


@routine
def _dots(into: int, vector: int, matrix: int, width: int) -> None:
    """into [8] = matrix [8, width] @ vector [width]."""
    for row in range(0, DIM, 4):
        s0 = s1 = s2 = s3 = splat(0)
        at = matrix + row * width
        for lane in range(0, width, LANES):
            value = load(vector, lane)
            s0 = fma(value, load(at, lane), s0)
            s1 = fma(value, load(at + width, lane), s1)
            s2 = fma(value, load(at + 2 * width, lane), s2)
            s3 = fma(value, load(at + 3 * width, lane), s3)
        write(into, row, total(s0))
        write(into, row + 1, total(s1))
        write(into, row + 2, total(s2))
        write(into, row + 3, total(s3))

"""Kernels that make votes and use them while they are in cache."""

from dataclasses import dataclass

import torch
from torch import Tensor

from bench_models.layers.kernels.launch import address, buffer, kernel, launch, routine, share
from bench_models.layers.kernels.product import product
from bench_models.layers.kernels.simd import (
    LANES, fma, load, offset, read, splat, store, table, times, total, write,
)  # fmt: skip

CHUNK = 20  # images whose votes from one child, and whose poses, share the first-level cache
GROUP = 4  # children whose gradients are expanded together
KEEP = 3 << 20  # the most floats of votes that are worth keeping: 12 MB

Sizes = tuple[int, int, int, int]  # B, I, d, J


@dataclass
class FusedVotes:
    """Contiguous children [B, I, d] and weight [I, d, J, 16], with no autograd."""

    children: Tensor
    weight: Tensor
    kept: Tensor | None = None  # the votes [I, B, J, 16], once a sum has made them

    @property
    def sizes(self) -> Sizes:
        batch, count, dim = self.children.shape
        return batch, count, dim, self.weight.shape[2]

    def weighted_sum(self, couplings: Tensor) -> Tensor:
        batch, _, _, parents = self.sizes
        poses = buffer(batch, parents, LANES).zero_()
        self._run(couplings, poses, weighted=True)
        return poses

    def agreement(self, poses: Tensor) -> Tensor:
        batch, count, _, parents = self.sizes
        shares = buffer(batch, count, parents)
        self._run(shares, poses.contiguous(), weighted=False)
        return shares

    def gradients(self, shares: list[Tensor], poses: list[Tensor]) -> tuple[Tensor, Tensor]:
        """To the children and the weight, when that to the votes is Σ shares[t] ⊗ poses[t]."""
        to_children, to_weight = buffer(*self.children.shape), buffer(*self.weight.shape).zero_()
        terms = torch.tensor([(address(s), *s.stride()) for s in shares], device="cpu")
        stacked = torch.stack(poses, dim=2) if poses else 0  # [B, J, terms, 16]
        tensors = to_children, to_weight, self.children, self.weight, terms, stacked
        launch(_gradients, *tensors, len(shares), *self.sizes, scratch=self._scratch * GROUP)
        return to_children, to_weight

    @property
    def _scratch(self) -> int:
        return CHUNK * self.weight.shape[2] * LANES

    def _run(self, shares: Tensor, poses: Tensor, weighted: bool) -> None:
        batch, count, _, parents = self.sizes
        make = self.kept is None
        if make and batch * count * parents * LANES <= KEEP:
            self.kept = buffer(batch * count * parents * LANES)
        kept = 0 if self.kept is None else self.kept
        operands = self.children, self.weight, kept, poses, shares, *shares.stride()
        launch(_sum, *operands, *self.sizes, make, weighted, scratch=self._scratch)


@kernel
def _sum(
    part: int, parts: int, children: int, weight: int, kept: int, poses: int, shares: int,
    image_step: int, child_step: int, parent_step: int, batch: int, count: int, dim: int,
    parents: int, make: int, weighted: int, scratch: int,
) -> None:  # fmt: skip
    """With `weighted`, poses += Σ shares × votes. Without, shares = votes · poses."""
    width = parents * LANES
    start, stop = share(batch, part, parts)
    for first in range(start, stop, CHUNK):
        images = min(CHUNK, stop - first)
        for child in range(count):
            votes = kept + (child * batch + first) * width if kept else scratch
            if make:
                inputs = children + (first * count + child) * dim, count * dim, 1
                matrix = weight + child * dim * width, width
                product((votes, width), inputs, matrix, images, width, dim, False)
            for image in range(images):
                vote, pose = votes + image * width, poses + (first + image) * width
                at = shares + (first + image) * image_step + child * child_step
                if weighted:
                    for parent in range(parents):
                        coupling, lane = splat(read(at, parent * parent_step)), parent * LANES
                        store(pose, lane, fma(coupling, load(vote, lane), load(pose, lane)))
                else:
                    for parent in range(parents):
                        both = times(load(vote, parent * LANES), load(pose, parent * LANES))
                        write(at, parent * parent_step, total(both))


@kernel
def _gradients(
    part: int, parts: int, to_children: int, to_weight: int, children: int, weight: int,
    terms: int, poses: int, term_count: int, batch: int, count: int, dim: int, parents: int,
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
                to_votes, matrix = scratch + (child - group) * CHUNK * width, child * dim * width
                at = (first * count + child) * dim
                inputs = children + at, 1, count * dim
                product((to_weight + matrix, width), inputs, (to_votes, width), dim, width, images, True)
                for image in range(images):
                    row = to_children + at + image * count * dim
                    _dots(row, to_votes + image * width, weight + matrix, dim, width)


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
def _dots(into: int, vector: int, matrix: int, rows: int, width: int) -> None:
    """into [rows] = matrix [rows, width] @ vector [width], for a multiple of four rows."""
    for row in range(0, rows, 4):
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

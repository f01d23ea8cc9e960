"""All iterations of dynamic routing, in one forward kernel and one backward kernel.

This avoids many small torch operations between the sums, whose overhead matters in a small model.
"""

from typing import Any

import torch
from torch import Tensor

from bench_models.kernels.cpu.attend import (
    attend_lanes,
    lanes_share,
    padded,
    room,
    to_lanes,
)  # fmt: skip
from bench_models.kernels.cpu.compiling import kernel, routine
from bench_models.kernels.cpu.launch import address, buffer, launch
from bench_models.kernels.cpu.product import product
from bench_models.kernels.cpu.simd import LANES, fma, load, read, splat, store
from bench_models.kernels.cpu.squash import squash_rows
from bench_models.kernels.cpu.votes import gradients
from bench_models.kernels.first_order import first_order

DEPTH = 32  # rows of the weight that the first iteration's product keeps in cache


class DynamicRouting(torch.autograd.Function):
    """Routes children [B, I, d] through weight [I, d, J, D]. Both must be contiguous.

    It returns the poses [B, J, D], and the couplings of each iteration after the first, [T - 1, I,
    J, B] with the batch padded. Beyond the first `used` of the D dimensions, the weight is zero.
    """

    @staticmethod
    def forward(
        ctx: Any, children: Tensor, weight: Tensor, iterations: int, scale: float, used: int
    ) -> tuple[Tensor, Tensor]:
        batch, (count, dim, parents, size) = len(children), weight.shape
        pitch, poses = padded(batch), buffer(batch, parents, size)
        columns, couplings = (
            buffer(count, dim, pitch),
            buffer(iterations - 1, count, parents, pitch),
        )
        steps = buffer(2, iterations, batch, parents, size)  # each one's sums, and its targets
        ctx.sizes = iterations, batch, *weight.shape, pitch, used
        ctx.factors = torch.tensor([1 / parents, 1 / scale], dtype=torch.float32, device="cpu")
        tensors = poses, couplings, steps, columns, children, weight, ctx.factors
        launch(_forward, *tensors, *ctx.sizes, scratch=room(parents, size))
        ctx.save_for_backward(children, weight, columns, couplings, steps)
        ctx.set_materialize_grads(False)
        return poses, couplings

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor | None, extra: Tensor | None) -> tuple[Tensor | None, ...]:
        children, weight, columns, couplings, steps = ctx.saved_tensors
        iterations, batch, _, _, parents, size, _, _ = ctx.sizes
        grad = steps.new_zeros(steps.shape[2:]) if grad is None else grad.contiguous()
        extra = None if extra is None else extra.contiguous()
        to_logits, to_steps = (
            buffer(*couplings.shape),
            buffer(iterations + 2, batch, parents, size),
        )
        tensors = to_logits, to_steps, grad, extra, couplings, steps, columns, weight, ctx.factors
        launch(_backward, *tensors, *ctx.sizes, scratch=room(parents, size))
        shares, poses = couplings.stride(0), to_steps.stride(0)
        pairs = (address(couplings), address(to_steps)), (address(to_logits), address(steps[1]))
        terms = [
            (a + (t - 1) * shares, b + t * poses) for t in range(1, iterations) for a, b in pairs
        ]
        return *gradients(children, weight, terms, to_steps), None, None, None


@kernel
def _forward(
    part: int, parts: int, poses: int, couplings: int, sums: int, columns: int, children: int,
    weight: int, factors: int, iterations: int, batch: int, count: int, dim: int, parents: int,
    size: int, pitch: int, used: int, scratch: int,
) -> None:  # fmt: skip
    width, length = parents * size, count * dim
    step, sheet = batch * width, count * parents * pitch
    targets = sums + iterations * step
    start, stop = lanes_share(batch, part, parts)
    for row in range(0, length, DEPTH):
        inputs, matrix = (children + start * length + row, length, 1), (weight + row * width, width)
        depth = min(DEPTH, length - row)
        product((sums + start * width, width), inputs, matrix, stop - start, width, depth, row > 0)
    for first in range(start, stop, LANES):
        images, at = min(LANES, stop - first), first * width
        to_lanes(columns + first, pitch, children + first * length, images, length)
        _add(sums + at, 0, sums + at, read(factors, 0), images * width)
        for t in range(iterations):
            if t:
                target = targets + t * step
                earlier = target - step + at if t > 1 else 0
                _add(target + at, earlier, poses + at, read(factors, 1), images * width)
                attend_lanes(
                    couplings + (t - 1) * sheet, sums + t * step, columns, weight, target, 0, 0,
                    first, images, (count, dim, parents, size, pitch, used), scratch,
                )  # fmt: skip
            squash_rows(poses + at, sums + t * step + at, 0, images * parents, size)


@kernel
def _backward(
    part: int, parts: int, to_logits: int, to_sums: int, grad: int, extra: int, couplings: int,
    sums: int, columns: int, weight: int, factors: int, iterations: int, batch: int, count: int,
    dim: int, parents: int, size: int, pitch: int, used: int, scratch: int,
) -> None:  # fmt: skip
    """Go back through the iterations, from the last to the first.

    The first entry of `to_sums` ends up multiplied by the uniform coupling 1 / J, which makes it
    the gradient that every vote gets.
    """
    width, sizes = parents * size, (count, dim, parents, size, pitch, used)
    step, sheet = batch * width, count * parents * pitch
    to_target, to_poses = to_sums + iterations * step, to_sums + (iterations + 1) * step
    start, stop = lanes_share(batch, part, parts)
    for first in range(start, stop, LANES):
        images, at = min(LANES, stop - first), first * width
        for t in range(iterations - 1, -1, -1):
            later, into = to_poses + at if t < iterations - 1 else 0, to_sums + t * step
            squash_rows(into + at, sums + t * step + at, later or grad + at, images * parents, size)
            if t:
                shares = (t - 1) * sheet
                attend_lanes(
                    to_logits + shares, to_target, columns, weight, into, couplings + shares,
                    extra + shares if extra else 0, first, images, sizes, scratch,
                )  # fmt: skip
                _add(to_poses + at, later, to_target + at, read(factors, 1), images * width)
        _add(to_sums + at, 0, to_sums + at, read(factors, 0), images * width)


@routine
def _add(into: int, start: int, values: int, factor: float, count: int) -> None:
    """Set into = start + factor × values. The address 0 for `start` stands for zeros."""
    for index in range(0, count, LANES):
        base = load(start, index) if start else splat(0)
        store(into, index, fma(splat(factor), load(values, index), base))

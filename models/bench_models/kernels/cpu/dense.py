"""The forward and backward matrix products of a linear layer."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from bench_models.kernels.cpu.compiling import kernel, routine
from bench_models.kernels.cpu.copy import fill, flip
from bench_models.kernels.cpu.launch import buffer, launch, share
from bench_models.kernels.cpu.product import Rows, product
from bench_models.kernels.cpu.simd import LANES, load, read, store, write
from bench_models.kernels.first_order import needs_plain, plain_gradients

PANEL = 32  # columns of the right operand that are copied together, to stay in cache


class DenseLayer(torch.autograd.Function):
    """Computes `F.linear` of inputs [B, k], weight [n, k] and bias [n]."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        ctx.save_for_backward(inputs, weight, bias)
        return multiply(inputs, weight.contiguous().T).add_(bias)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weight, bias = ctx.saved_tensors
        if needs_plain(grad):
            return plain_gradients(ctx, F.linear, (inputs, weight, bias), grad)
        to_inputs = multiply(grad, weight.contiguous()) if ctx.needs_input_grad[0] else None
        return to_inputs, multiply(grad.T, inputs.contiguous()), grad.sum(0)


def multiply(a: Tensor, b: Tensor) -> Tensor:
    """Compute a @ b. Either `b` or its transpose must be contiguous."""
    (m, k), n = a.shape, b.shape[1]
    result, sizes = buffer(m, n), (m, n, k, *a.stride(), b.is_contiguous())
    launch(_product, result, a, b, *sizes, scratch=(k + m) * PANEL)
    return result


@kernel
def _product(
    part: int, parts: int, c: int, a: int, b: int, m: int, n: int, k: int, row_step: int,
    column_step: int, upright: int, panel: int,
) -> None:  # fmt: skip
    """Multiply by one panel of `b` at a time. A narrow last panel is padded with zeros."""
    spare = panel + k * PANEL
    start, stop = share(-(-n // PANEL), part, parts)
    for left in range(start * PANEL, stop * PANEL, PANEL):
        width = min(PANEL, n - left)
        if width < PANEL:
            fill(panel, 0, k * PANEL)
        if upright:
            _columns((panel, PANEL), (b + left, n), k, width)
        else:
            flip((panel, PANEL), (b + left * k, k), width, k)
        into = (c + left, n) if width == PANEL else (spare, PANEL)
        product(into, (a, row_step, column_step), (panel, PANEL), m, PANEL, k, False)
        if width < PANEL:
            _columns((c + left, n), into, m, width)


@routine
def _columns(into: Rows, source: Rows, rows: int, width: int) -> None:
    for row in range(rows):
        to, at = into[0] + row * into[1], source[0] + row * source[1]
        if width == PANEL:
            for lane in range(0, PANEL, LANES):
                store(to, lane, load(at, lane))
        else:
            for lane in range(width):
                write(to, lane, read(at, lane))

"""Convolution as a matrix product that reads its patches straight from the images."""

from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from bench_models.kernels.cpu.compiling import kernel
from bench_models.kernels.cpu.copy import fill, flip
from bench_models.kernels.cpu.launch import buffer, by_pixel, launch, maps, share, summed
from bench_models.kernels.cpu.product import product
from bench_models.kernels.cpu.simd import LANES, gate, load, offset, plus, store, table
from bench_models.kernels.first_order import first_order

CHUNK = 120  # output pixels that are finished while they are in cache
UNFOLDED = 2**19  # entries of patches that are folded back while they are in cache


class DirectConv(torch.autograd.Function):
    """Computes an unpadded convolution with a bias and an optional ReLU.

    The number of output channels must be a multiple of `LANES`.
    """

    @staticmethod
    def forward(
        ctx: Any, images: Tensor, weight: Tensor, bias: Tensor, stride: int, relu: bool
    ) -> Tensor:
        outputs, _, size, _ = weight.shape
        pixels, taps = _patches(images.shape, images.stride(), size, stride)
        batch, rows, columns = pixels.shape
        result = maps(batch, outputs, rows, columns)
        launch(
            _forward,
            *(result, images, weight.contiguous(), bias.contiguous(), pixels, taps),
            *(pixels.numel(), taps.numel(), outputs, relu),
            scratch=weight.numel(),
        )
        ctx.save_for_backward(images, weight, result if relu else None)
        ctx.stride = stride
        return result

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        images, weight, gates = ctx.saved_tensors
        outputs, channels, size, _ = weight.shape
        to_images = target = matrices = None
        if ctx.needs_input_grad[0] and channels % LANES:
            gated = grad if gates is None else grad * (gates > 0)
            to_images = _to_few_channels(gated, weight, images.shape[2:], ctx.stride)
        elif ctx.needs_input_grad[0]:  # the gradient shares the images' tables, so their layout too
            images, matrices = by_pixel(images), weight.permute(2, 3, 0, 1).contiguous()
            target = to_images = maps(*images.shape).zero_()
        pixels, taps = _patches(images.shape, images.stride(), size, ctx.stride)
        (batch, rows, columns), threads = pixels.shape, torch.get_num_threads()
        to_weight, to_bias = buffer(threads, *weight.shape), buffer(threads, outputs)
        launch(
            _backward,
            *(to_weight, to_bias, target, by_pixel(grad), gates, images, matrices, pixels, taps),
            *(batch, rows * columns, taps.numel(), channels, outputs),
            scratch=CHUNK * (outputs + LANES) + weight.numel(),
        )
        return to_images, summed(to_weight), summed(to_bias), None, None


def _to_few_channels(grad: Tensor, weight: Tensor, sides: torch.Size, stride: int) -> Tensor:
    """Compute the images' gradient patch by patch. On grey images torch is several times slower."""
    matrix, size = weight.flatten(1).T, weight.shape[-1]  # [taps, outputs]
    by_patch = grad.flatten(2)  # [B, outputs, patches]
    chunks = by_patch.split(max(UNFOLDED // (len(matrix) * by_patch.shape[2]), 1))
    return torch.cat([F.fold(matrix @ chunk, sides, size, stride=stride) for chunk in chunks])


@lru_cache(maxsize=32)
def _patches(
    shape: tuple[int, ...], strides: tuple[int, ...], size: int, stride: int
) -> tuple[Tensor, Tensor]:
    """Return the offset of each patch [B, rows, columns], and of each tap in it [C, size, size]."""

    def offsets(*axes: tuple[int, int]) -> Tensor:
        a, b, c = (torch.arange(count, device="cpu") * step for count, step in axes)
        return a[:, None, None] + b[:, None] + c

    (batch, channels, height, width), (image, channel, row, column) = shape, strides
    rows, columns = (height - size) // stride + 1, (width - size) // stride + 1
    return (
        offsets((batch, image), (rows, stride * row), (columns, stride * column)),
        offsets((channels, channel), (size, row), (size, column)),
    )


@kernel
def _forward(
    part: int, parts: int, result: int, images: int, weight: int, bias: int,
    pixels: int, taps: int, pixel_count: int, tap_count: int, outputs: int, relu: int, matrix: int,
) -> None:  # fmt: skip
    flip((matrix, outputs), (weight, tap_count), outputs, tap_count)
    start, stop = share(pixel_count, part, parts)
    for first in range(start, stop, CHUNK):
        count, chunk = min(CHUNK, stop - first), result + first * outputs
        patches = images, table(pixels, first), table(taps, 0)
        product((chunk, outputs), patches, (matrix, outputs), count, outputs, tap_count, False)
        for pixel in range(chunk, chunk + count * outputs, outputs):
            for column in range(0, outputs, LANES):
                value = plus(load(pixel, column), load(bias, column))
                store(pixel, column, gate(value, value) if relu else value)


@kernel
def _backward(
    part: int, parts: int, to_weights: int, to_biases: int, to_images: int, grad: int, gates: int,
    images: int, matrices: int, pixels: int, taps: int, batch: int, area: int, tap_count: int,
    channels: int, outputs: int, gated: int,
) -> None:  # fmt: skip
    start, stop = share(batch, part, parts)  # whole images, since their patches overlap
    pitch = outputs + LANES  # rows a power of two apart would evict each other
    to_matrix, to_bias = gated + CHUNK * pitch, to_biases + part * outputs
    fill(to_matrix, 0, tap_count * outputs)
    fill(to_bias, 0, outputs)
    for first in range(start * area, stop * area, CHUNK):
        count = min(CHUNK, stop * area - first)
        for pixel in range(count):
            at = (first + pixel) * outputs
            for column in range(0, outputs, LANES):
                value = load(grad + at, column)
                if gates:
                    value = gate(value, load(gates + at, column))
                store(gated + pixel * pitch, column, value)
                store(to_bias, column, plus(value, load(to_bias, column)))
        starts, steps = table(pixels, first), table(taps, 0)
        into = to_matrix, outputs
        product(into, (images, steps, starts), (gated, pitch), tap_count, outputs, count, True)
        if to_images:
            for tap in range(tap_count // channels):
                into = to_images + offset(steps, tap), starts
                weights = matrices + tap * outputs * channels, channels
                product(into, (gated, pitch, 1), weights, count, channels, outputs, True)
    to_weight = to_weights + part * tap_count * outputs, tap_count
    flip(to_weight, (to_matrix, outputs), tap_count, outputs)

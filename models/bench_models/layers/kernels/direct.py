"""Convolution as a matrix product that reads its patches straight from the images."""

from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.nn.grad import conv2d_input

from bench_models.layers.kernels.first_order import first_order
from bench_models.layers.kernels.launch import buffer, kernel, launch, share
from bench_models.layers.kernels.product import product
from bench_models.layers.kernels.simd import LANES, gate, load, offset, plus, store, table

CHUNK = 120  # output pixels that are finished while they are in cache


class DirectConv(torch.autograd.Function):
    """Unpadded convolution, bias and optional ReLU: [B, H, W, C] -> [B, rows, columns, O].

    The images may have any strides. O is a multiple of the lanes.
    """

    @staticmethod
    def forward(
        ctx: Any, images: Tensor, weight: Tensor, bias: Tensor, stride: int, relu: bool
    ) -> Tensor:
        outputs, _, size, _ = weight.shape
        pixels, taps = _patches(images.shape, images.stride(), size, stride)
        result = buffer(*pixels.shape, outputs)
        matrix = weight.permute(2, 3, 1, 0).contiguous()  # [taps, O]
        sizes = pixels.numel(), taps.numel(), outputs
        launch(_forward, result, images, matrix, bias.contiguous(), pixels, taps, *sizes, relu)
        ctx.save_for_backward(images, weight, result if relu else None)
        ctx.stride = stride
        return result

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        images, weight, result = ctx.saved_tensors
        outputs, channels, size, _ = weight.shape
        grad = grad.contiguous()
        gates = 0 if result is None else result.contiguous()
        to_images = None
        if ctx.needs_input_grad[0] and channels % LANES:
            gated = (grad if result is None else grad * (result > 0)).permute(0, 3, 1, 2)
            shape = images.permute(0, 3, 1, 2).shape
            to_images = conv2d_input(shape, weight, gated, ctx.stride)
            to_images = to_images.permute(0, 2, 3, 1)
        spread = ctx.needs_input_grad[0] and to_images is None
        target: Tensor | int = 0
        if spread:  # the gradient shares the images' tables, so it needs their layout
            images = images.contiguous()
            target = to_images = buffer(*images.shape).zero_()
        pixels, taps = _patches(images.shape, images.stride(), size, ctx.stride)
        sums = buffer(torch.get_num_threads(), taps.numel() + 1, outputs).zero_()
        launch(
            _backward,
            *(sums, target, grad, gates, images),
            weight.permute(2, 3, 0, 1).contiguous() if spread else 0,
            *(pixels, taps, len(images), pixels[0].numel(), taps.numel(), channels, outputs),
            scratch=CHUNK * (outputs + LANES),
        )
        summed = sums.sum(0)  # each thread's weight gradient, with the bias as a last row
        to_weight, to_bias = summed[:-1].view(*taps.shape, -1).permute(3, 2, 0, 1), summed[-1]
        return to_images, to_weight.contiguous(), to_bias.clone(), None, None


@lru_cache(maxsize=32)
def _patches(
    shape: tuple[int, ...], strides: tuple[int, ...], size: int, stride: int
) -> tuple[Tensor, Tensor]:
    """Where each patch starts [B, rows, columns], and each tap from there [size, size, C]."""

    def offsets(*axes: tuple[int, int]) -> Tensor:
        a, b, c = (torch.arange(count, device="cpu") * step for count, step in axes)
        return a[:, None, None] + b[:, None] + c

    (batch, height, width, channels), (image, row, column, channel) = shape, strides
    rows, columns = (height - size) // stride + 1, (width - size) // stride + 1
    return (
        offsets((batch, image), (rows, stride * row), (columns, stride * column)),
        offsets((size, row), (size, column), (channels, channel)),
    )


@kernel
def _forward(
    part: int, parts: int, result: int, images: int, matrix: int, bias: int,
    pixels: int, taps: int, pixel_count: int, tap_count: int, outputs: int, relu: int,
) -> None:  # fmt: skip
    start, stop = share(pixel_count, part, parts)
    for first in range(start, stop, CHUNK):
        count, chunk = min(CHUNK, stop - first), result + first * outputs
        patches = images, table(pixels, first), table(taps, 0)
        for column in range(0, outputs, LANES):
            into, weights = (chunk + column, outputs), (matrix + column, outputs)
            product(into, patches, weights, count, LANES, tap_count, False)
        for pixel in range(chunk, chunk + count * outputs, outputs):
            for column in range(0, outputs, LANES):
                value = plus(load(pixel, column), load(bias, column))
                store(pixel, column, gate(value, value) if relu else value)


@kernel
def _backward(
    part: int, parts: int, sums: int, to_images: int, grad: int, gates: int, images: int,
    matrices: int, pixels: int, taps: int, batch: int, area: int, tap_count: int, channels: int,
    outputs: int, gated: int,
) -> None:  # fmt: skip
    start, stop = share(batch, part, parts)  # whole images, since their patches overlap
    to_weight = sums + part * (tap_count + 1) * outputs
    to_bias = to_weight + tap_count * outputs
    pitch = outputs + LANES  # rows a power of two apart would evict each other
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
        for column in range(0, outputs, LANES):
            into, values = (to_weight + column, outputs), (gated + column, pitch)
            product(into, (images, steps, starts), values, tap_count, LANES, count, True)
        if to_images:
            for tap in range(0, tap_count, channels):
                into, weights = (to_images + offset(steps, tap), starts), matrices + tap * outputs
                product(
                    into, (gated, pitch, 1), (weights, channels), count, channels, outputs, True
                )

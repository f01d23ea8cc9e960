"""Convolution and max pooling in one pass, so that the unpooled map never reaches memory."""

from functools import lru_cache, partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from bench_models.kernels.cpu.compiling import kernel, routine
from bench_models.kernels.cpu.copy import fill, flip
from bench_models.kernels.cpu.launch import buffer, by_pixel, launch, maps, share, summed
from bench_models.kernels.cpu.processor import PROCESSOR
from bench_models.kernels.cpu.product import product
from bench_models.kernels.cpu.simd import (
    LANES,
    SHORT,
    gate,
    if_above,
    load_short,
    plus,
    splat_short,
    store,
    table,
)  # fmt: skip
from bench_models.kernels.cpu.winners import GROUP, through_winners
from bench_models.kernels.first_order import needs_plain, plain_gradients

CHUNK = 120  # positions that are pooled while they are in cache


class ConvMax(torch.autograd.Function):
    """Computes an unpadded convolution at stride 1, max pooling and an optional ReLU.

    The number of output channels must be a multiple of 8.
    """

    @staticmethod
    def forward(
        ctx: Any, images: Tensor, weight: Tensor, bias: Tensor, window: int | None, relu: bool
    ) -> Tensor:
        (batch, channels, height, width), (outputs, _, size, _) = images.shape, weight.shape
        ctx.tables = members, _, _ = _tables(channels, height, width, size, window)
        (rows, columns, area), ctx.window = members.shape, window
        # Neighbours in a window fill a register together, as one filter that is a pixel wider.
        paired = outputs % PROCESSOR.lanes and window == 2 and (width - size) % 2
        abreast = 2 if paired else 1
        starts, taps = _patches(channels, height, width, size, window, abreast)
        result, winners = maps(batch, outputs, rows, columns), buffer(batch, rows, columns, outputs)
        launch(
            _forward,
            *(result, winners, by_pixel(images), weight.contiguous(), bias.contiguous(), starts),
            *(taps, batch, channels * height * width, rows * columns, area, taps.numel(), outputs),
            *(size, abreast, relu),
            scratch=(max(CHUNK, area) + abreast * taps.numel()) * outputs,
        )
        ctx.save_for_backward(images, weight, bias, winners, result if relu else None)
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        images, weight, bias, winners, gates = ctx.saved_tensors
        if needs_plain(grad):
            plain = partial(_plain, window=ctx.window, relu=gates is not None)
            return plain_gradients(ctx, plain, (images, weight, bias), grad)
        members, pieces, slots = ctx.tables
        (rows, columns, area), outputs = members.shape, weight.shape[0]
        batch, volume, threads = images.shape[0], images.shape[1:].numel(), torch.get_num_threads()
        to_images = maps(*images.shape) if ctx.needs_input_grad[0] else None
        to_weight, to_bias = buffer(threads, *weight.shape), buffer(threads, outputs)
        filters = outputs * pieces.numel() * SHORT
        launch(
            through_winners,
            *(to_weight, to_bias, to_images, weight.contiguous(), gates, by_pixel(grad), winners),
            *(by_pixel(images), members, pieces, slots, batch, volume, rows * columns, area),
            *(pieces.numel(), slots.numel(), outputs),
            scratch=2 * (filters + volume + 2 * LANES) + rows * columns * (outputs + 3),
        )
        return to_images, summed(to_weight), summed(to_bias), None, None


def _plain(images: Tensor, weight: Tensor, bias: Tensor, window: int | None, relu: bool) -> Tensor:
    features = F.conv2d(images, weight, bias)
    pooled: Tensor = F.max_pool2d(features, window or features.shape[2:], ceil_mode=True)
    return pooled.relu() if relu else pooled


@lru_cache(maxsize=32)
def _tables(
    channels: int, height: int, width: int, size: int, window: int | None
) -> tuple[Tensor, Tensor, Tensor]:
    """Build the three tables of offsets that the backward kernel reads.

    They hold the start of each patch in each pooling window [rows, columns, area]; the start of
    each piece of 8 floats within a patch; and the slot of each tap [C, size, size] in a filter
    whose rows are padded to whole pieces.
    """

    def members(pixels: int, step: int) -> Tensor:
        """Return the offsets [windows, length]. A short last window repeats its last position."""
        count = pixels - size + 1
        length = window or count
        positions = torch.arange(count + -count % length, device="cpu").clamp(max=count - 1)
        return step * positions.view(-1, length)

    down, across = members(height, width * channels), members(width, channels)
    run = size * channels
    rows, along = torch.arange(size, device="cpu")[:, None], torch.arange(run, device="cpu")
    taps, slots = rows * width * channels + along, rows * (run + -run % SHORT) + along
    patches = (down[:, None, :, None] + across[:, None]).flatten(2)
    pieces = taps[:, ::SHORT].flatten()
    pieces = F.pad(pieces, (0, -len(pieces) % GROUP)).clone()
    return patches.contiguous(), pieces, slots.view(-1, channels).T.contiguous()


@lru_cache(maxsize=32)
def _patches(
    channels: int, height: int, width: int, size: int, window: int | None, abreast: int
) -> tuple[Tensor, Tensor]:
    """Return the offsets of patches that cover `abreast` positions, and of their taps.

    The taps are [C, size, columns].
    """
    along = torch.arange(size + abreast - 1, device="cpu")
    pixels = along[:size, None] * width + along
    taps = pixels * channels + torch.arange(channels, device="cpu")[:, None, None]
    return _tables(channels, height, width, size, window)[0][..., ::abreast].contiguous(), taps


@kernel
def _forward(
    part: int, parts: int, result: int, winners: int, images: int, weight: int, bias: int,
    members: int, taps: int, batch: int, volume: int, windows: int, area: int, tap_count: int,
    outputs: int, size: int, abreast: int, relu: int, sums: int,
) -> None:  # fmt: skip
    step, matrix = max(CHUNK // area, 1), sums + max(CHUNK, area) * outputs
    wide, columns, rows = abreast * outputs, size + abreast - 1, area // abreast
    fill(matrix, 0, tap_count * wide)
    for line in range(tap_count // columns):
        for position in range(abreast):
            into = matrix + (line * columns + position) * wide + position * outputs, wide
            flip(into, (weight + line * size, tap_count // columns * size), outputs, size)
    start, stop = share(batch, part, parts)
    for image in range(start, stop):
        for first in range(0, windows, step):
            count = min(step, windows - first)
            patches = images + image * volume, table(members, first * rows), table(taps, 0)
            product((sums, wide), patches, (matrix, wide), count * rows, wide, tap_count, False)
            at = (image * windows + first) * outputs
            _pool(result + at, winners + at, sums, bias, count, area, outputs, relu)


@routine
def _pool(
    result: int, winners: int, sums: int, bias: int, count: int, area: int, outputs: int, relu: int
) -> None:
    """Store each window's maximum plus the bias, and the first position that has the maximum."""
    for window in range(count):
        for column in range(0, outputs, SHORT):
            values = sums + window * area * outputs + column
            best, member = load_short(values, 0), splat_short(0)
            winner = member
            for index in range(1, area):
                value, member = load_short(values, index * outputs), plus(member, splat_short(1))
                winner = if_above(value, best, member, winner)
                best = if_above(value, best, value, best)
            best = plus(best, load_short(bias, column))
            store(result, window * outputs + column, gate(best, best) if relu else best)
            store(winners, window * outputs + column, winner)

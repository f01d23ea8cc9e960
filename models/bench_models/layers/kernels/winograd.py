"""A 9×9 convolution at stride 2 with an eighth of the products, by Toom-Cook transforms.

Along one axis, 6 outputs depend on 19 inputs and cost 19 products in place of 54. So a tile of 6×6
outputs takes 361 matrix products over channels, between transforms of the input, the weight and the
output. Transformed weights are four times the size of the weights, so they never exist whole: each
thread takes a block of channels and finishes it in cache.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from bench_models.layers.kernels.launch import buffer, kernel, launch, routine, share
from bench_models.layers.kernels.product import product
from bench_models.layers.kernels.simd import LANES, prefetch, read, write
from bench_models.layers.kernels.toom_cook import REACH, TILE, transforms

BLOCK = 32  # channels that a thread takes at a time

Strided = tuple[int, int]  # an address, and the stride between rows


class WinogradConv(torch.autograd.Function):
    """[B, H, W, C] -> [B, rows, columns, O], with no bias. C and O are multiples of the block."""

    @staticmethod
    def forward(ctx: Any, images: Tensor, weight: Tensor) -> Tensor:
        batch, height, width, channels = images.shape
        outputs, _, taps, _ = weight.shape
        span = taps + REACH
        rows, columns = (height - taps) // 2 + 1, (width - taps) // 2 + 1
        down, across = -(-rows // TILE), -(-columns // TILE)
        tiles = batch * down * across
        on_input, on_weight, on_output = transforms(taps)
        ctx.shape, ctx.tiling = images.shape, (down, across)

        spectra = buffer(tiles, span * span * channels + LANES)
        sizes = channels, spectra.stride(0), tiles, down, across, height, width, channels
        scratch = span * (span * channels + LANES)
        launch(
            _spread,
            spectra,
            images.contiguous(),
            on_input,
            *sizes,
            2 * TILE,
            span,
            span,
            scratch=scratch,
        )
        result = buffer(batch, rows, columns, outputs)
        launch(
            _forward,
            *(result, spectra, weight.contiguous(), on_weight, on_output),
            *(tiles, down, across, rows, columns, channels, outputs, taps),
            scratch=_room(channels, span * taps + span) + _room(tiles, span * TILE + span),
        )
        ctx.save_for_backward(spectra, weight)
        return result

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        spectra, weight = ctx.saved_tensors
        (batch, height, width, channels), (down, across) = ctx.shape, ctx.tiling
        _, rows, columns, outputs = grad.shape
        taps = weight.shape[2]
        span = taps + REACH
        tiles = batch * down * across
        on_input, on_weight, on_output = transforms(taps)

        to_spectra = buffer(span, span, tiles * (outputs + LANES) + LANES)
        sizes = to_spectra.stride(1), outputs + LANES, tiles, down, across, rows, columns, outputs
        scratch = span * (span * outputs + LANES)
        launch(
            _spread,
            to_spectra,
            grad.contiguous(),
            on_output,
            *sizes,
            TILE,
            TILE,
            span,
            scratch=scratch,
        )
        to_images, to_weight = buffer(*ctx.shape), buffer(*weight.shape)
        if (down, across) != (1, 1):
            to_images.zero_()  # tiles overlap, and add to it
        else:
            to_images[:, span:], to_images[:, :, span:] = 0, 0  # what no output sees
        launch(
            _backward,
            *(to_images, to_weight, to_spectra, spectra, weight.contiguous(), on_input, on_weight),
            *(tiles, down, across, height, width, channels, outputs, taps),
            scratch=_room(outputs, span * taps + span) + _room(tiles, span * span + span),
        )
        return to_images, to_weight


def _room(rows: int, slabs: int) -> int:
    return slabs * (rows * BLOCK + LANES) + 81 * BLOCK


@routine
def _apply(
    into: Strided, matrix: tuple[int, int, int], rows: Strided, m: int, n: int, k: int,
    period: int, add: bool,
) -> None:  # fmt: skip
    """into [m, n] = matrix [m, k] @ rows [k, n]. With period 2, every other entry is zero."""
    for phase in range(period):
        product(
            (into[0] + phase * into[1], period * into[1]),
            (matrix[0] + phase * (matrix[1] + matrix[2]), period * matrix[1], period * matrix[2]),
            (rows[0] + phase * rows[1], period * rows[1]),
            (m - phase + period - 1) // period, n, (k - phase + period - 1) // period, add,
        )  # fmt: skip


@routine
def _corner(tile: int, down: int, across: int, step: int) -> tuple[int, int, int]:
    """A tile's image, first row and first column."""
    return tile // (down * across), tile // across % down * step, tile % across * step


@kernel
def _spread(
    part: int, parts: int, spectra: int, images: int, transform: int, plane: int, pitch: int, tiles: int, down: int,
    across: int, height: int, width: int, channels: int, step: int, size: int, span: int, half: int,
) -> None:  # fmt: skip
    """Transform each tile [size, size, C] along both axes, into spectra [tiles, span, span, C]."""
    line = span * channels + LANES
    matrix, period = (transform, size, 1), 2 if size == span else 1
    start, stop = share(tiles, part, parts)
    for tile in range(start, stop):
        image, top, left = _corner(tile, down, across, step)
        tall, wide = min(size, height - top), min(size, width - left)  # beyond that, zeros
        rows = images + ((image * height + top) * width + left) * channels, width * channels
        _apply((half, line), matrix, rows, span, wide * channels, tall, period, False)
        for p in range(span):
            into = spectra + tile * pitch + p * span * plane, plane
            _apply(into, matrix, (half + p * line, channels), span, channels, wide, period, False)


@routine
def _half_transform(
    half: int,
    weight: int,
    transform: int,
    count: int,
    step: int,
    lane_step: int,
    filters: int,
    taps: int,
) -> None:
    """Transform `count` × BLOCK filters down their columns, into half [19, 9, count, BLOCK]."""
    span, area, slab = taps + REACH, taps * taps, count * BLOCK + LANES
    for row in range(count):
        for lane in range(BLOCK):
            source = weight + row * step + lane * lane_step
            for tap in range(area):
                write(filters + lane, tap * BLOCK, read(source, tap))
        for x in range(taps):
            into, column = (
                (half + x * slab + row * BLOCK, taps * slab),
                (filters + x * BLOCK, taps * BLOCK),
            )
            _apply(into, (transform, taps, 1), column, span, BLOCK, taps, 2, False)


@kernel
def _forward(
    part: int, parts: int, result: int, spectra: int, weight: int, on_weight: int, on_output: int,
    tiles: int, down: int, across: int, rows: int, columns: int, channels: int, outputs: int,
    taps: int, filters: int,
) -> None:  # fmt: skip
    span, area = taps + REACH, taps * taps
    pitch = span * span * channels + LANES
    slab, sheet = channels * BLOCK + LANES, tiles * BLOCK + LANES
    half = filters + area * BLOCK  # [19, 9, C, BLOCK]
    weights = half + span * taps * slab  # [19, C, BLOCK]
    sums = weights + span * slab  # [19, tiles, BLOCK]
    narrowed = sums + span * sheet  # [19, 6, tiles, BLOCK]
    widen, narrow = (on_weight, taps, 1), (on_output, 1, TILE)
    start, stop = share(outputs // BLOCK, part, parts)
    for block in range(start * BLOCK, stop * BLOCK, BLOCK):
        first = weight + block * channels * area
        _half_transform(half, first, on_weight, channels, area, channels * area, filters, taps)
        for p in range(span):
            source = half + p * taps * slab, slab
            _apply((weights, slab), widen, source, span, channels * BLOCK, taps, 2, False)
            for q in range(span):
                inputs, matrix = (
                    (spectra + (p * span + q) * channels, pitch, 1),
                    (weights + q * slab, BLOCK),
                )
                product(
                    (sums + q * sheet, BLOCK),
                    inputs,
                    matrix,
                    tiles,
                    BLOCK,
                    channels,
                    False,
                    channels,
                )
            into = narrowed + p * TILE * sheet, sheet
            product(into, narrow, (sums, sheet), TILE, tiles * BLOCK, span, False)
        for tile in range(tiles):
            image, top, left = _corner(tile, down, across, TILE)
            corner = result + ((image * rows + top) * columns + left) * outputs + block
            for x in range(min(TILE, columns - left)):
                into = corner + x * outputs, columns * outputs
                column = narrowed + x * sheet + tile * BLOCK, TILE * sheet
                product(into, narrow, column, min(TILE, rows - top), BLOCK, span, False)


@kernel
def _backward(
    part: int, parts: int, to_images: int, to_weight: int, to_spectra: int, spectra: int,
    weight: int, on_input: int, on_weight: int, tiles: int, down: int, across: int, height: int,
    width: int, channels: int, outputs: int, taps: int, filters: int,
) -> None:  # fmt: skip
    span, area = taps + REACH, taps * taps
    pitch, grad_pitch = span * span * channels + LANES, outputs + LANES
    grad_plane = tiles * grad_pitch + LANES
    slab, sheet = outputs * BLOCK + LANES, tiles * BLOCK + LANES
    half = filters + area * BLOCK  # [19, 9, O, BLOCK], overwritten row by row with its gradient
    weights = half + span * taps * slab  # [19, O, BLOCK], likewise
    sums = weights + span * slab  # [19, tiles, BLOCK]
    restored = sums + span * sheet  # [19, 19, tiles, BLOCK]
    widen, narrow, restore = (on_weight, taps, 1), (on_weight, 1, taps), (on_input, 1, span)
    start, stop = share(channels // BLOCK, part, parts)
    for block in range(start * BLOCK, stop * BLOCK, BLOCK):
        _half_transform(
            half, weight + block * area, on_weight, outputs, channels * area, area, filters, taps
        )
        for p in range(span):
            source = half + p * taps * slab, slab
            _apply((weights, slab), widen, source, span, outputs * BLOCK, taps, 2, False)
            for q in range(span):
                grad, matrix = to_spectra + (p * span + q) * grad_plane, (weights + q * slab, BLOCK)
                inputs = spectra + (p * span + q) * channels + block, pitch
                product(
                    (sums + q * sheet, BLOCK),
                    (grad, grad_pitch, 1),
                    matrix,
                    tiles,
                    BLOCK,
                    outputs,
                    False,
                    grad_plane,
                )
                for tile in range(tiles):
                    for lane in range(0, BLOCK, LANES):
                        prefetch(inputs[0] + channels, tile * pitch + lane)
                product(matrix, (grad, 1, grad_pitch), inputs, outputs, BLOCK, tiles, False)
            _apply(source, narrow, (weights, slab), taps, outputs * BLOCK, span, 2, False)
            into = restored + p * span * sheet, sheet
            _apply(into, restore, (sums, sheet), span, tiles * BLOCK, span, 2, False)
        for tile in range(tiles):
            image, top, left = _corner(tile, down, across, 2 * TILE)
            corner = to_images + ((image * height + top) * width + left) * channels + block
            for x in range(min(span, width - left)):
                into = corner + x * channels, width * channels
                column = restored + x * sheet + tile * BLOCK, span * sheet
                tall = min(span, height - top)
                _apply(into, restore, column, tall, BLOCK, span, 2, down * across > 1)
        for output in range(outputs):
            for x in range(taps):
                into, column = (
                    (filters + x * BLOCK, taps * BLOCK),
                    (half + x * slab + output * BLOCK, taps * slab),
                )
                _apply(into, narrow, column, taps, BLOCK, span, 2, False)
            for lane in range(BLOCK):
                target = to_weight + (output * channels + block + lane) * area
                for tap in range(area):
                    write(target, tap, read(filters + lane, tap * BLOCK))

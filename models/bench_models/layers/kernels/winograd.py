"""A convolution at stride 2 with a fraction of the products, by Toom-Cook (Winograd) transforms.

With 9 taps, 6 outputs along an axis depend on a span of 19 inputs and cost 19 products, not 54. So
a tile of 6×6 outputs takes 361 matrix products over channels, between transforms of the input, the
weight and the output. The transformed weight would be over four times the size of the weight, so it
never exists whole: a thread takes a block of channels, and one row of the span at a time.
"""

from typing import Any

import torch
from torch import Tensor

from bench_models.layers.kernels.first_order import first_order
from bench_models.layers.kernels.launch import buffer, kernel, launch, share
from bench_models.layers.kernels.product import product
from bench_models.layers.kernels.simd import LANES, prefetch
from bench_models.layers.kernels.tiles import (
    BLOCK,
    across_rows,
    checkered,
    corner,
    pack,
    spread,
    unpack,
)  # fmt: skip
from bench_models.layers.kernels.toom_cook import REACH, TILE, transforms


class WinogradConv(torch.autograd.Function):
    """[B, H, W, C] -> [B, rows, columns, O], with no bias. C and O are multiples of the block."""

    @staticmethod
    def forward(ctx: Any, images: Tensor, weight: Tensor) -> Tensor:
        (batch, height, width, channels), (outputs, _, taps, _) = images.shape, weight.shape
        rows, columns = (height - taps) // 2 + 1, (width - taps) // 2 + 1
        down, across = -(-rows // TILE), -(-columns // TILE)
        tiles, span = batch * down * across, taps + REACH
        on_input, on_weight, on_output = transforms(taps)
        ctx.shape, ctx.tiling = images.shape, (tiles, down, across)

        spectra = buffer(tiles, span * span * channels + LANES)
        _spread(spectra, channels, spectra.stride(0), images, on_input, ctx.tiling, 2 * TILE)
        result = buffer(batch, rows, columns, outputs)
        launch(
            _forward,
            *(result, spectra, weight.contiguous(), on_weight, on_output),
            *(*ctx.tiling, rows, columns, channels, outputs, taps),
            scratch=_scratch(taps, channels, tiles, TILE),
        )
        ctx.save_for_backward(spectra, weight)
        return result

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        spectra, weight = ctx.saved_tensors
        (outputs, _, taps, _), (tiles, down, across) = weight.shape, ctx.tiling
        span = taps + REACH
        on_input, on_weight, on_output = transforms(taps)

        # Tiles innermost this time: the weight's gradient walks down them, and would miss the TLB.
        to_spectra = buffer(span * span, tiles * (outputs + LANES) + LANES)
        plane = to_spectra.stride(0)
        _spread(to_spectra, plane, outputs + LANES, grad, on_output, ctx.tiling, TILE)
        to_images, to_weight = buffer(*ctx.shape), buffer(*weight.shape)
        if down * across > 1:
            to_images.zero_()  # tiles overlap, and add to it
        else:
            to_images[:, span:], to_images[:, :, span:] = 0, 0  # what no output sees
        launch(
            _backward,
            *(to_images, to_weight, to_spectra, spectra, weight.contiguous(), on_input, on_weight),
            *(*ctx.tiling, *ctx.shape[1:], outputs, taps),
            scratch=_scratch(taps, outputs, tiles, span),
        )
        return to_images, to_weight


def _spread(
    spectra: Tensor, plane: int, pitch: int, images: Tensor, transform: Tensor,
    tiling: tuple[int, int, int], step: int,
) -> None:  # fmt: skip
    span, size = transform.shape
    operands = spectra, plane, pitch, images.contiguous(), transform
    scratch = span * (span * images.shape[3] + LANES)
    launch(spread, *operands, *tiling, *images.shape[1:], step, size, span, scratch=scratch)


def _scratch(taps: int, channels: int, tiles: int, side: int) -> int:
    """Room for one filter of each channel in a block, and the four buffers that follow it."""
    rows = channels * (taps + 1) + tiles * (1 + side)
    return taps * taps * BLOCK + (taps + REACH) * (rows * BLOCK + (3 + side) * LANES)


@kernel
def _forward(
    part: int, parts: int, result: int, spectra: int, weight: int, on_weight: int, on_output: int,
    tiles: int, down: int, across: int, rows: int, columns: int, channels: int, outputs: int,
    taps: int, spare: int,
) -> None:  # fmt: skip
    span, area = taps + REACH, taps * taps
    pitch, sheet = span * span * channels + LANES, tiles * BLOCK + LANES
    stack, slab = channels * taps * BLOCK + LANES, channels * BLOCK + LANES
    half = spare + area * BLOCK  # [span, C, taps, BLOCK]: filters, transformed along one axis
    weights = half + span * stack  # [span, C, BLOCK]: one row of those, along both
    sums = weights + span * slab  # [span, tiles, BLOCK]: that row's products
    narrowed = sums + span * sheet  # [span, 6, tiles, BLOCK]: outputs, restored along one axis
    widen, narrow = (on_weight, taps, 1), (on_output, 1, TILE)
    start, stop = share(outputs // BLOCK, part, parts)
    for block in range(start * BLOCK, stop * BLOCK, BLOCK):
        filters = weight + block * channels * area, area, channels * area
        pack((half, stack), filters, channels, taps, on_weight, spare)
        for p in range(span):
            row = half + p * stack, taps * BLOCK, BLOCK
            across_rows((weights, BLOCK, slab), widen, row, channels, span, taps)
            for q in range(span):
                inputs = spectra + (p * span + q) * channels, pitch, 1
                into, matrix = (sums + q * sheet, BLOCK), (weights + q * slab, BLOCK)
                product(into, inputs, matrix, tiles, BLOCK, channels, False, channels)
            into = narrowed + p * TILE * sheet, sheet
            product(into, narrow, (sums, sheet), TILE, tiles * BLOCK, span, False)
        for tile in range(tiles):
            image, top, left = corner(tile, down, across, TILE)
            first = result + ((image * rows + top) * columns + left) * outputs + block
            for x in range(min(TILE, columns - left)):
                into = first + x * outputs, columns * outputs
                column = narrowed + x * sheet + tile * BLOCK, TILE * sheet
                product(into, narrow, column, min(TILE, rows - top), BLOCK, span, False)


@kernel
def _backward(
    part: int, parts: int, to_images: int, to_weight: int, to_spectra: int, spectra: int,
    weight: int, on_input: int, on_weight: int, tiles: int, down: int, across: int, height: int,
    width: int, channels: int, outputs: int, taps: int, spare: int,
) -> None:  # fmt: skip
    span, area = taps + REACH, taps * taps
    pitch, sheet = span * span * channels + LANES, tiles * BLOCK + LANES
    stack, slab = outputs * taps * BLOCK + LANES, outputs * BLOCK + LANES
    line, layer = outputs + LANES, tiles * span * BLOCK + LANES
    plane = tiles * line + LANES
    half = spare + area * BLOCK  # [span, O, taps, BLOCK], replaced row by row with its gradient
    weights = half + span * stack  # [span, O, BLOCK], likewise
    sums = weights + span * slab  # [span, tiles, BLOCK]: one row of the gradient to the spectra
    restored = sums + span * sheet  # [span, tiles, span, BLOCK]: restored along one axis
    widen, narrow, restore = (on_weight, taps, 1), (on_weight, 1, taps), (on_input, 1, span)
    start, stop = share(channels // BLOCK, part, parts)
    for block in range(start * BLOCK, stop * BLOCK, BLOCK):
        filters = weight + block * area, channels * area, area
        pack((half, stack), filters, outputs, taps, on_weight, spare)
        for p in range(span):
            row = half + p * stack, taps * BLOCK, BLOCK
            across_rows((weights, BLOCK, slab), widen, row, outputs, span, taps)
            for q in range(span):
                grad = to_spectra + (p * span + q) * plane
                inputs = spectra + (p * span + q) * channels + block
                for tile in range(tiles):
                    for lane in range(0, BLOCK, LANES):
                        prefetch(inputs, tile * pitch + lane)
                into, matrix = (sums + q * sheet, BLOCK), (weights + q * slab, BLOCK)
                product(into, (grad, line, 1), matrix, tiles, BLOCK, outputs, False, plane)
                product(matrix, (grad, 1, line), (inputs, pitch), outputs, BLOCK, tiles, False)
            across_rows(row, narrow, (weights, BLOCK, slab), outputs, taps, span)
            row = restored + p * layer, span * BLOCK, BLOCK
            across_rows(row, restore, (sums, BLOCK, sheet), tiles, span, span)
        for tile in range(tiles):
            image, top, left = corner(tile, down, across, 2 * TILE)
            first = to_images + ((image * height + top) * width + left) * channels + block
            tall, overlap = min(span, height - top), down * across > 1
            for x in range(min(span, width - left)):
                into = first + x * channels, width * channels
                column = restored + (tile * span + x) * BLOCK, layer
                checkered(into, restore, column, tall, BLOCK, span, overlap)
        filters = to_weight + block * area, channels * area, area
        unpack((half, stack), filters, outputs, taps, on_weight, spare)

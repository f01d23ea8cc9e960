"""A convolution with a fraction of the products, by Toom-Cook (Winograd) transforms.

With 9 taps at stride 2, 6 outputs along an axis depend on a span of 19 inputs and cost 19 products,
not 54. So a tile of 6×6 outputs takes 361 matrix products over channels, between transforms of the
input, the weight and the output. The transformed weight would be over four times the size of the
weight, so it never exists whole: a thread takes a block of channels, and one row of the span at a
time.
"""

from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from bench_models.kernels.cpu.compiling import kernel
from bench_models.kernels.cpu.launch import buffer, by_pixel, launch, maps, share
from bench_models.kernels.cpu.product import product
from bench_models.kernels.cpu.simd import LANES, prefetch
from bench_models.kernels.cpu.tiles import (
    BLOCK,
    across_rows,
    checkered,
    corner,
    pack,
    spread,
    unpack,
)  # fmt: skip
from bench_models.kernels.cpu.toom_cook import Tiling, tiling, transforms
from bench_models.kernels.first_order import needs_plain, plain_gradients


class WinogradConv(torch.autograd.Function):
    """Computes an unpadded convolution at stride 1 or 2.

    The numbers of input and output channels must be multiples of `BLOCK`.
    """

    @staticmethod
    def forward(ctx: Any, images: Tensor, weight: Tensor, bias: Tensor, stride: int) -> Tensor:
        (batch, channels, height, width), (outputs, _, taps, _) = images.shape, weight.shape
        rows, columns = (height - taps) // stride + 1, (width - taps) // stride + 1
        ctx.tiling = plan = tiling(rows, columns, taps, stride)
        tiles, pitch = batch * plan.down * plan.across, plan.span**2 * channels + LANES
        on_input, on_weight, on_output = transforms(*plan[2:])

        spectra, result = buffer(tiles, pitch), maps(batch, outputs, rows, columns)
        _spread(spectra, channels, pitch, images, on_input, stride, plan)
        launch(
            _forward,
            *(result, spectra, weight.contiguous(), on_weight, on_output),
            *(tiles, *plan, rows, columns, channels, outputs),
            scratch=_filters(plan, channels)
            + plan.span * (1 + plan.tile) * (tiles * BLOCK + LANES),
        )
        ctx.save_for_backward(images, weight, bias, spectra)
        return result.add_(bias.view(-1, 1, 1))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        (images, weight, bias, spectra), plan = ctx.saved_tensors, ctx.tiling
        if needs_plain(grad):
            plain = partial(F.conv2d, stride=plan.stride)
            return plain_gradients(ctx, plain, (images, weight, bias), grad)
        outputs, tiles = weight.shape[0], spectra.shape[0]
        on_input, on_weight, on_output = transforms(*plan[2:])

        # Tiles innermost this time: the weight's gradient walks down them, and would miss the TLB.
        plane = tiles * (outputs + LANES) + LANES
        to_spectra = buffer(plan.span**2, plane)
        _spread(to_spectra, plane, outputs + LANES, grad, on_output, 1, plan)
        to_images, to_weight = maps(*images.shape), buffer(*weight.shape)
        if plan.down * plan.across > 1:
            to_images.zero_()  # tiles overlap, and add to it
        else:  # what no output sees
            to_images[:, :, plan.span :].zero_()
            to_images[..., plan.span :].zero_()
        launch(
            _backward,
            *(to_images, to_weight, to_spectra, spectra, weight.contiguous(), on_input, on_weight),
            *(tiles, *plan, *images.shape[1:], outputs),
            scratch=_filters(plan, outputs) + (tiles + 1) * (plan.span**2 * BLOCK + LANES),
        )
        return to_images, to_weight, grad.sum((0, 2, 3)), None


def _spread(
    spectra: Tensor, plane: int, pitch: int, images: Tensor, transform: Tensor, stride: int,
    plan: Tiling,
) -> None:  # fmt: skip
    batch, channels, height, width = images.shape
    launch(
        spread,
        *(spectra, plane, pitch, by_pixel(images), transform, stride),
        *(batch * plan.down * plan.across, plan.down, plan.across, channels, height, width),
        *(stride * plan.tile, *transform.shape),
        scratch=plan.span * (plan.span * channels + LANES),
    )


def _filters(plan: Tiling, channels: int) -> int:
    """Count the floats of scratch memory for `spare`, `half` and `weights`."""
    return plan.taps**2 * BLOCK + plan.span * (channels * (plan.taps + 1) * BLOCK + 2 * LANES)


@kernel
def _forward(
    part: int, parts: int, result: int, spectra: int, weight: int, on_weight: int, on_output: int,
    tiles: int, down: int, across: int, tile: int, span: int, taps: int, stride: int, rows: int,
    columns: int, channels: int, outputs: int, spare: int,
) -> None:  # fmt: skip
    area, pitch, sheet = taps * taps, span * span * channels + LANES, tiles * BLOCK + LANES
    stack, slab = channels * taps * BLOCK + LANES, channels * BLOCK + LANES
    half = spare + area * BLOCK  # [span, C, taps, BLOCK]: filters, transformed along one axis
    weights = half + span * stack  # [span, C, BLOCK]: one row of those, along both
    sums = weights + span * slab  # [span, tiles, BLOCK]: that row's products
    narrowed = sums + span * sheet  # [span, tile, tiles, BLOCK]: outputs, restored along one axis
    widen, narrow = (on_weight, taps, 1, stride), (on_output, 1, tile, 1)
    start, stop = share(outputs // BLOCK, part, parts)
    for block in range(start * BLOCK, stop * BLOCK, BLOCK):
        filters = weight + block * channels * area, area, channels * area
        pack((half, stack), filters, channels, widen, span, spare)
        for p in range(span):
            row = half + p * stack, taps * BLOCK, BLOCK
            across_rows((weights, BLOCK, slab), widen, row, channels, span, taps)
            for q in range(span):
                inputs = spectra + (p * span + q) * channels, pitch, 1
                into, matrix = (sums + q * sheet, BLOCK), (weights + q * slab, BLOCK)
                product(into, inputs, matrix, tiles, BLOCK, channels, False, channels)
            into = narrowed + p * tile * sheet, sheet
            checkered(into, narrow, (sums, sheet), tile, tiles * BLOCK, span, False)
        for index in range(tiles):
            image, top, left = corner(index, down, across, tile)
            first = result + ((image * rows + top) * columns + left) * outputs + block
            for x in range(min(tile, columns - left)):
                into = first + x * outputs, columns * outputs
                column = narrowed + x * sheet + index * BLOCK, tile * sheet
                checkered(into, narrow, column, min(tile, rows - top), BLOCK, span, False)


@kernel
def _backward(
    part: int, parts: int, to_images: int, to_weight: int, to_spectra: int, spectra: int,
    weight: int, on_input: int, on_weight: int, tiles: int, down: int, across: int, tile: int,
    span: int, taps: int, stride: int, channels: int, height: int, width: int, outputs: int,
    spare: int,
) -> None:  # fmt: skip
    area, pitch = taps * taps, span * span * channels + LANES
    stack, slab = outputs * taps * BLOCK + LANES, outputs * BLOCK + LANES
    line, layer = outputs + LANES, span * span * BLOCK + LANES
    plane = tiles * line + LANES
    half = spare + area * BLOCK  # [span, O, taps, BLOCK], replaced row by row with its gradient
    weights = half + span * stack  # [span, O, BLOCK], likewise
    sums = weights + span * slab  # [tiles, span, span, BLOCK]: the gradient to the spectra
    restored = sums + tiles * layer  # [span, span, BLOCK]: one tile of it, restored along one axis
    widen, narrow = (on_weight, taps, 1, stride), (on_weight, 1, taps, stride)
    restore = on_input, 1, span, stride
    start, stop = share(channels // BLOCK, part, parts)
    for block in range(start * BLOCK, stop * BLOCK, BLOCK):
        filters = weight + block * area, channels * area, area
        pack((half, stack), filters, outputs, widen, span, spare)
        for p in range(span):
            row = half + p * stack, taps * BLOCK, BLOCK
            across_rows((weights, BLOCK, slab), widen, row, outputs, span, taps)
            for q in range(span):
                grad = to_spectra + (p * span + q) * plane
                inputs = spectra + (p * span + q) * channels + block
                for index in range(tiles):
                    for lane in range(0, BLOCK, LANES):
                        prefetch(inputs, index * pitch + lane)
                into = sums + (p * span + q) * BLOCK, layer
                matrix = weights + q * slab, BLOCK
                product(into, (grad, line, 1), matrix, tiles, BLOCK, outputs, False, plane)
                product(matrix, (grad, 1, line), (inputs, pitch), outputs, BLOCK, tiles, False)
            across_rows(row, narrow, (weights, BLOCK, slab), outputs, taps, span)
        for index in range(tiles):
            image, top, left = corner(index, down, across, stride * tile)
            first = to_images + ((image * height + top) * width + left) * channels + block
            tall, wide = min(span, height - top), min(span, width - left)
            points = sums + index * layer, span * BLOCK
            for y in range(tall):
                for x in range(wide):
                    for lane in range(0, BLOCK, LANES):
                        prefetch(first, (y * width + x) * channels + lane)
            checkered((restored, span * BLOCK), restore, points, tall, span * BLOCK, span, False)
            for y in range(tall):
                into = first + y * width * channels, channels
                points = restored + y * span * BLOCK, BLOCK
                checkered(into, restore, points, wide, BLOCK, span, down * across > 1)
        filters = to_weight + block * area, channels * area, area
        unpack((half, stack), filters, outputs, narrow, span, spare)

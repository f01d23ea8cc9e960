"""Convolution and max pooling in one pass, so that the unpooled map never reaches memory.

Only the winner of each window gets a gradient, and none if the ReLU cut it off. Going back, the
kernel visits those patches alone: at most a quarter of the arithmetic with 2×2 windows.
"""

from functools import lru_cache
from itertools import compress
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from bench_models.layers.kernels.eligible import readable
from bench_models.layers.kernels.launch import buffer, kernel, launch, routine, share
from bench_models.layers.kernels.product import product, short_product
from bench_models.layers.kernels.simd import (
    LANES,
    SHORT,
    fma,
    gate,
    if_above,
    load_short,
    offset,
    plus,
    read,
    splat_short,
    store,
    table,
    write,
)  # fmt: skip

CHUNK = 120  # positions that are pooled while they are in cache
GROUP = 5  # short vectors of a patch, or "pieces", that stay in registers together

Winners = tuple[Any, int, int]  # a table of patches, the address of their gradients, and a count


class ConvMax(torch.autograd.Function):
    """Unpadded, at stride 1: [B, H, W, C] -> [B, rows, columns, O]. O is a multiple of 8."""

    @staticmethod
    def forward(
        ctx: Any, images: Tensor, weight: Tensor, bias: Tensor, window: int | None, relu: bool
    ) -> Tensor:
        outputs, _, size, _ = weight.shape
        members, taps, ctx.pieces = _tables(images.shape[1:], size, window)
        rows, columns, area = members.shape
        result, winners = (buffer(len(images), rows, columns, outputs) for _ in range(2))
        matrix = weight.permute(2, 3, 1, 0).contiguous()  # [taps, O]
        launch(
            _forward,
            *(result, winners, images.contiguous(), matrix, bias.contiguous(), members, taps),
            *(len(images), images.shape[1:].numel(), rows * columns, area, len(taps), outputs),
            relu,
            scratch=max(CHUNK, area) * outputs,
        )
        ctx.save_for_backward(images, weight, bias, winners, result if relu else None)
        ctx.members, ctx.window = members, window
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled() or not readable(grad):  # the first by create_graph
            return _plain_backward(ctx, grad)
        images, weight, _, winners, result = ctx.saved_tensors
        outputs, channels, size, _ = weight.shape
        (rows, columns, area), pieces = ctx.members.shape, ctx.pieces
        run, volume, length = size * channels, images.shape[1:].numel(), len(pieces) * SHORT
        padded = run + -run % SHORT  # a row of a filter, in whole pieces
        to_images = filters = None
        if ctx.needs_input_grad[0]:
            to_images = buffer(*images.shape)
            filters = F.pad(weight.permute(0, 2, 3, 1).flatten(2), (0, padded - run)).flatten(1)
            filters = F.pad(filters, (0, length - size * padded)).contiguous()
        sums = buffer(torch.get_num_threads(), outputs * (length + 1)).zero_()
        optional = (0 if t is None else t for t in (to_images, filters, result))
        launch(
            _backward,
            *(sums, *optional, grad.contiguous(), winners, images.contiguous(), ctx.members),
            *(pieces, len(images), volume, rows * columns, area, len(pieces), outputs),
            scratch=2 * (volume + 2 * LANES) + rows * columns * (outputs + 3),
        )
        summed = sums.sum(0)  # each thread's gradient to the filters, then to the bias
        to_filters = summed[:-outputs].view(outputs, length)[:, : size * padded]
        to_rows = to_filters.unflatten(1, (size, padded))[..., :run]
        to_weight = to_rows.unflatten(2, (size, channels)).permute(0, 3, 1, 2)
        return to_images, to_weight.contiguous(), summed[-outputs:].clone(), None, None


def _plain_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    images, weight, bias, _, gates = ctx.saved_tensors
    with torch.enable_grad():
        maps = F.conv2d(images.permute(0, 3, 1, 2), weight, bias)
        pooled = F.max_pool2d(maps, ctx.window or maps.shape[2:], ceil_mode=True)
        result = (pooled if gates is None else pooled.relu()).permute(0, 2, 3, 1)
    wanted = list(compress((images, weight, bias), ctx.needs_input_grad))
    found = iter(torch.autograd.grad(result, wanted, grad, create_graph=torch.is_grad_enabled()))
    return tuple(next(found) if needed else None for needed in ctx.needs_input_grad)


@lru_cache(maxsize=32)
def _tables(shape: tuple[int, ...], size: int, window: int | None) -> tuple[Tensor, Tensor, Tensor]:
    """Where each window's patches start [rows, columns, area], and from there taps and pieces."""
    height, width, channels = shape

    def members(pixels: int, step: int) -> Tensor:
        """[windows, their length]. A last, short window repeats its last position."""
        count = pixels - size + 1
        length = window or count
        positions = torch.arange(count + -count % length, device="cpu").clamp(max=count - 1)
        return step * positions.view(-1, length)

    down, across = members(height, width * channels), members(width, channels)
    rows = torch.arange(size, device="cpu")[:, None] * width * channels
    taps = rows + torch.arange(size * channels, device="cpu")
    patches = (down[:, None, :, None] + across[:, None]).flatten(2)
    pieces = taps[:, ::SHORT].flatten()
    return patches.contiguous(), taps.flatten(), F.pad(pieces, (0, -len(pieces) % GROUP)).clone()


@kernel
def _forward(
    part: int, parts: int, result: int, winners: int, images: int, matrix: int, bias: int,
    members: int, taps: int, batch: int, volume: int, windows: int, area: int, tap_count: int,
    outputs: int, relu: int, sums: int,
) -> None:  # fmt: skip
    start, stop = share(batch, part, parts)
    step, wide = max(CHUNK // area, 1), outputs - outputs % LANES
    for image in range(start, stop):
        for first in range(0, windows, step):
            count = min(step, windows - first)
            patches = images + image * volume, table(members, first * area), table(taps, 0)
            for column in range(0, wide, LANES):
                into, weights = (sums + column, outputs), (matrix + column, outputs)
                product(into, patches, weights, count * area, LANES, tap_count, False)
            if wide < outputs:
                into, weights = (sums + wide, outputs), (matrix + wide, outputs)
                short_product(into, patches, weights, count * area, tap_count)
            at = (image * windows + first) * outputs
            _pool(result + at, winners + at, sums, bias, count, area, outputs, relu)


@routine
def _pool(
    result: int, winners: int, sums: int, bias: int, count: int, area: int, outputs: int, relu: int
) -> None:
    """Each window's maximum plus the bias, and which of its members had it first."""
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


@kernel
def _backward(
    part: int, parts: int, sums: int, to_images: int, filters: int, gates: int, grad: int,
    winners: int, images: int, members: int, pieces: int, batch: int, volume: int, windows: int,
    area: int, piece_count: int, outputs: int, spare: int,
) -> None:  # fmt: skip
    """A row's last piece may reach past its patch, so each image is copied to where that is safe.

    The extra lanes meet zeros in `filters`, and are dropped from the sums.
    """
    start, stop = share(batch, part, parts)
    length, starts = piece_count * SHORT, table(members, 0)
    to_filters = sums + part * outputs * (length + 1)
    to_bias = to_filters + outputs * length
    copy, to_copy = spare, spare + _whole(volume + SHORT)
    gated = to_copy + _whole(volume + SHORT)  # [windows, O]
    patches, scales = table(gated + windows * outputs, 0), gated + windows * (outputs + 2)
    store(copy, volume, splat_short(0))
    for image in range(start, stop):
        at = image * windows * outputs
        _gate(gated, to_bias, grad + at, gates + at if gates else 0, windows, outputs)
        _move(copy, images + image * volume, volume)
        if to_images:
            for index in range(0, volume + SHORT, SHORT):
                store(to_copy, index, splat_short(0))
        for output in range(outputs):
            count = 0
            for window in range(windows):  # no branch: it would be mispredicted half the time
                scale = read(gated + output, window * outputs)
                winner = int(read(winners + at + output, window * outputs))
                patches[count] = offset(starts, window * area + winner)
                write(scales, count, scale)
                count += scale != 0
            won = patches, scales, count
            for piece in range(0, piece_count, GROUP):
                steps, row = table(pieces, piece), output * length + piece * SHORT
                _gather(to_filters + row, copy, steps, won)
                if to_images:
                    _scatter(to_copy, filters + row, steps, won)
        if to_images:
            _move(to_images + image * volume, to_copy, volume)


@routine
def _gate(gated: int, to_bias: int, grad: int, gates: int, windows: int, outputs: int) -> None:
    for column in range(0, outputs, SHORT):
        summed = load_short(to_bias, column)
        for index in range(column, windows * outputs, outputs):
            value = load_short(grad, index)
            if gates:
                value = gate(value, load_short(gates, index))
            store(gated, index, value)
            summed = plus(summed, value)
        store(to_bias, column, summed)


@routine
def _gather(into: int, image: int, steps: Any, won: Winners) -> None:
    """Add a group of pieces of each winning patch, times its gradient, to those of a filter."""
    patches, scales, count = won
    p0, p1, p2, p3, p4 = _group(image, steps)
    s0 = s1 = s2 = s3 = s4 = splat_short(0)
    for index in range(count):
        at, scale = offset(patches, index), splat_short(read(scales, index))
        s0, s1 = fma(scale, load_short(p0, at), s0), fma(scale, load_short(p1, at), s1)
        s2, s3 = fma(scale, load_short(p2, at), s2), fma(scale, load_short(p3, at), s3)
        s4 = fma(scale, load_short(p4, at), s4)
    for piece, summed in enumerate((s0, s1, s2, s3, s4)):
        store(into, piece * SHORT, plus(summed, load_short(into, piece * SHORT)))


@routine
def _scatter(image: int, weights: int, steps: Any, won: Winners) -> None:
    """The transpose: add a group of pieces of a filter, times the gradient, to each patch."""
    patches, scales, count = won
    p0, p1, p2, p3, p4 = _group(image, steps)
    w0, w1, w2 = load_short(weights, 0), load_short(weights, SHORT), load_short(weights, 2 * SHORT)
    w3, w4 = load_short(weights, 3 * SHORT), load_short(weights, 4 * SHORT)
    for index in range(count):
        at, scale = offset(patches, index), splat_short(read(scales, index))
        store(p0, at, fma(scale, w0, load_short(p0, at)))
        store(p1, at, fma(scale, w1, load_short(p1, at)))
        store(p2, at, fma(scale, w2, load_short(p2, at)))
        store(p3, at, fma(scale, w3, load_short(p3, at)))
        store(p4, at, fma(scale, w4, load_short(p4, at)))


@routine
def _group(at: int, steps: Any) -> tuple[int, int, int, int, int]:
    return at + steps[0], at + steps[1], at + steps[2], at + steps[3], at + steps[4]


@routine
def _whole(floats: int) -> int:
    return floats + -floats % LANES


@routine
def _move(into: int, source: int, count: int) -> None:
    for index in range(count):
        write(into, index, read(source, index))

"""Convolution and max pooling in one pass, so that the unpooled map never reaches memory.

Only the winner of each window gets a gradient, and none if the ReLU cut it off. Going back, the
kernel visits those patches alone: at most a quarter of the arithmetic with 2×2 windows.
"""

from functools import lru_cache, partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from bench_models.layers.kernels.copy import fill, flip, move
from bench_models.layers.kernels.first_order import needs_plain, plain_gradients
from bench_models.layers.kernels.launch import (
    buffer,
    by_pixel,
    kernel,
    launch,
    maps,
    routine,
    share,
    summed,
)
from bench_models.layers.kernels.product import product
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
    """Unpadded, at stride 1. The outputs are a multiple of 8."""

    @staticmethod
    def forward(
        ctx: Any, images: Tensor, weight: Tensor, bias: Tensor, window: int | None, relu: bool
    ) -> Tensor:
        (batch, channels, height, width), (outputs, _, size, _) = images.shape, weight.shape
        ctx.tables = members, taps, *_ = _tables(channels, height, width, size, window)
        (rows, columns, area), ctx.window = members.shape, window
        result, winners = maps(batch, outputs, rows, columns), buffer(batch, rows, columns, outputs)
        launch(
            _forward,
            *(result, winners, by_pixel(images), weight.contiguous(), bias.contiguous(), members),
            *(taps, batch, channels * height * width, rows * columns, area, taps.numel(), outputs),
            relu,
            scratch=max(CHUNK, area) * outputs + weight.numel(),
        )
        ctx.save_for_backward(images, weight, bias, winners, result if relu else None)
        return result

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        images, weight, bias, winners, gates = ctx.saved_tensors
        if needs_plain(grad):
            plain = partial(_plain, window=ctx.window, relu=gates is not None)
            return plain_gradients(ctx, plain, (images, weight, bias), grad)
        members, _, pieces, slots = ctx.tables
        (rows, columns, area), outputs = members.shape, weight.shape[0]
        batch, volume, threads = images.shape[0], images.shape[1:].numel(), torch.get_num_threads()
        to_images = maps(*images.shape) if ctx.needs_input_grad[0] else None
        to_weight, to_bias = buffer(threads, *weight.shape), buffer(threads, outputs)
        filters = outputs * pieces.numel() * SHORT
        launch(
            _backward,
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
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Where each window's patches start [rows, columns, area]; from there, each tap [C, size, size]
    and each piece; and each tap's slot in a filter whose rows are whole pieces.
    """

    def members(pixels: int, step: int) -> Tensor:
        """[windows, their length]. A last, short window repeats its last position."""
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
    taps, slots = (t.view(-1, channels).T.contiguous() for t in (taps, slots))
    return patches.contiguous(), taps, F.pad(pieces, (0, -len(pieces) % GROUP)).clone(), slots


@kernel
def _forward(
    part: int, parts: int, result: int, winners: int, images: int, weight: int, bias: int,
    members: int, taps: int, batch: int, volume: int, windows: int, area: int, tap_count: int,
    outputs: int, relu: int, sums: int,
) -> None:  # fmt: skip
    start, stop = share(batch, part, parts)
    step, matrix = max(CHUNK // area, 1), sums + max(CHUNK, area) * outputs
    flip((matrix, outputs), (weight, tap_count), outputs, tap_count)
    for image in range(start, stop):
        for first in range(0, windows, step):
            count = min(step, windows - first)
            patches = images + image * volume, table(members, first * area), table(taps, 0)
            product(
                (sums, outputs), patches, (matrix, outputs), count * area, outputs, tap_count, False
            )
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
    part: int, parts: int, to_weights: int, to_biases: int, to_images: int, weight: int, gates: int,
    grad: int, winners: int, images: int, members: int, pieces: int, slots: int, batch: int,
    volume: int, windows: int, area: int, piece_count: int, tap_count: int, outputs: int,
    filters: int,
) -> None:  # fmt: skip
    """A row's last piece may reach past its patch, so each image is copied to where that is safe.

    The extra lanes meet zeros in `filters`, and are dropped from the sums.
    """
    start, stop = share(batch, part, parts)
    length, starts = piece_count * SHORT, table(members, 0)
    to_filters, to_bias = filters + outputs * length, to_biases + part * outputs
    copy, places = to_filters + outputs * length, table(slots, 0)
    to_copy = copy + _whole(volume + SHORT)
    gated = to_copy + _whole(volume + SHORT)  # [windows, O]
    patches, scales = table(gated + windows * outputs, 0), gated + windows * (outputs + 2)
    store(copy, volume, splat_short(0))
    fill(filters, 0, 2 * outputs * length)
    fill(to_bias, 0, outputs)
    for output in range(outputs):
        for tap in range(tap_count):
            write(filters + output * length, places[tap], read(weight + output * tap_count, tap))
    for image in range(start, stop):
        at = image * windows * outputs
        _gate(gated, to_bias, grad + at, gates + at if gates else 0, windows, outputs)
        move(copy, images + image * volume, volume)
        if to_images:
            fill(to_copy, 0, volume + SHORT)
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
            move(to_images + image * volume, to_copy, volume)
    for output in range(outputs):
        row = to_weights + (part * outputs + output) * tap_count
        for tap in range(tap_count):
            write(row, tap, read(to_filters + output * length, places[tap]))


@routine
def _gate(gated: int, to_bias: int, grad: int, gates: int, windows: int, outputs: int) -> None:
    for column in range(0, outputs, SHORT):
        total = load_short(to_bias, column)
        for index in range(column, windows * outputs, outputs):
            value = load_short(grad, index)
            if gates:
                value = gate(value, load_short(gates, index))
            store(gated, index, value)
            total = plus(total, value)
        store(to_bias, column, total)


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
    for piece, total in enumerate((s0, s1, s2, s3, s4)):
        store(into, piece * SHORT, plus(total, load_short(into, piece * SHORT)))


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

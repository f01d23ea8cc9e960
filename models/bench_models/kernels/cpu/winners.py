"""The gradients of a convolution under max pooling.

Only the winner of each window has a gradient, and none if the ReLU cut it off. The kernel visits
those patches alone: at most a quarter of the arithmetic with 2×2 windows.
"""

from typing import Any

from bench_models.kernels.cpu.compiling import kernel, routine
from bench_models.kernels.cpu.copy import fill, move
from bench_models.kernels.cpu.launch import share
from bench_models.kernels.cpu.simd import (
    LANES,
    SHORT,
    fma,
    gate,
    load_short,
    offset,
    plus,
    read,
    splat_short,
    store,
    table,
    write,
)  # fmt: skip

GROUP = 5  # short vectors of a patch, or "pieces", that stay in registers together

Winners = tuple[Any, int, int]  # a table of patches, the address of their gradients, and a count


@kernel
def through_winners(
    part: int, parts: int, to_weights: int, to_biases: int, to_images: int, weight: int, gates: int,
    grad: int, winners: int, images: int, members: int, pieces: int, slots: int, batch: int,
    volume: int, windows: int, area: int, piece_count: int, tap_count: int, outputs: int,
    filters: int,
) -> None:  # fmt: skip
    """Compute the gradients to the weight, bias and images from each window's winner.

    A row's last piece may reach past its patch, so each image is first copied to where that is
    safe. The extra lanes meet zeros in `filters`, and are dropped from the sums.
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
    """Add a group of pieces of a filter, times the gradient, to each winning patch."""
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

"""The Toom-Cook transforms of image tiles and of filters, as products with small fixed matrices.

Buffers have a spare vector between rows, since rows a power of two apart evict each other.
"""

from bench_models.kernels.cpu.compiling import kernel, routine
from bench_models.kernels.cpu.copy import flip
from bench_models.kernels.cpu.launch import share
from bench_models.kernels.cpu.product import Matrix, Rows, product
from bench_models.kernels.cpu.simd import LANES

BLOCK = 32  # channels that a thread takes at a time

# A Matrix and a period, 1 or 2. With 2, it is zero wherever its row and column differ in parity.
Checkers = tuple[int, int, int, int]


@routine
def checkered(c: Rows, a: Checkers, b: Rows, m: int, n: int, k: int, add: bool) -> None:
    """Compute `product`, and skip the entries of `a` that are known to be zero."""
    period = a[3]
    for phase in range(period):
        into, rows = (c[0] + phase * c[1], period * c[1]), (b[0] + phase * b[1], period * b[1])
        matrix = a[0] + phase * (a[1] + a[2]), period * a[1], period * a[2]
        halving, spare = period - 1, period - 1 - phase  # a division would take too long
        product(into, matrix, rows, m + spare >> halving, n, k + spare >> halving, add)


@routine
def corner(index: int, down: int, across: int, step: int) -> tuple[int, int, int]:
    """Return a tile's image, first row and first column."""
    return index // (down * across), index // across % down * step, index % across * step


@kernel
def spread(
    part: int, parts: int, spectra: int, plane: int, pitch: int, images: int, transform: int,
    period: int, tiles: int, down: int, across: int, channels: int, height: int, width: int,
    step: int, span: int, size: int, half: int,
) -> None:  # fmt: skip
    """Transform tiles [size, size, C], `step` apart, along both axes into [span, span, C].

    In `spectra`, a tile's points are `plane` apart, and tiles are `pitch` apart.
    """
    matrix, line = (transform, size, 1, period), span * channels + LANES
    start, stop = share(tiles, part, parts)
    for index in range(start, stop):
        image, top, left = corner(index, down, across, step)
        tall, wide = min(size, height - top), min(size, width - left)  # beyond the edge, zeros
        rows = images + ((image * height + top) * width + left) * channels, width * channels
        checkered((half, line), matrix, rows, span, wide * channels, tall, False)
        for p in range(span):
            into = spectra + index * pitch + p * span * plane, plane
            checkered(into, matrix, (half + p * line, channels), span, channels, wide, False)


@routine
def pack(half: Rows, weight: Matrix, count: int, widen: Checkers, span: int, spare: int) -> None:
    """Transform filters [count, BLOCK, taps, taps] vertically, into [span, count, taps, BLOCK]."""
    taps = widen[1]
    line = taps * BLOCK
    for row in range(count):
        flip((spare, BLOCK), (weight[0] + row * weight[1], weight[2]), BLOCK, taps * taps)
        checkered((half[0] + row * line, half[1]), widen, (spare, line), span, line, taps, False)


@routine
def unpack(half: Rows, weight: Matrix, count: int, narrow: Checkers, span: int, spare: int) -> None:
    """Turn the gradient to `half` into the gradient to the filters. It is `pack` transposed."""
    taps = narrow[2]
    line = taps * BLOCK
    for row in range(count):
        checkered((spare, line), narrow, (half[0] + row * line, half[1]), taps, line, span, False)
        flip((weight[0] + row * weight[1], weight[2]), (spare, BLOCK), taps * taps, BLOCK)


@routine
def across_rows(c: Matrix, a: Checkers, b: Matrix, count: int, m: int, k: int) -> None:
    """Compute c[row] [m, BLOCK] = a [m, k] @ b[row] [k, BLOCK] for each of `count` rows."""
    for row in range(count):
        checkered((c[0] + row * c[1], c[2]), a, (b[0] + row * b[1], b[2]), m, BLOCK, k, False)

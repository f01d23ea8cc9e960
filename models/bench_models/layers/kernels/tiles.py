"""The Toom-Cook transforms of image tiles and of filters, as products with small fixed matrices.

Buffers have a spare vector between rows, since rows a power of two apart evict each other.
"""

from bench_models.layers.kernels.launch import kernel, routine, share
from bench_models.layers.kernels.product import Matrix, Rows, product
from bench_models.layers.kernels.simd import LANES, read, write
from bench_models.layers.kernels.toom_cook import REACH

BLOCK = 32  # channels that a thread takes at a time


@routine
def checkered(c: Rows, a: Matrix, b: Rows, m: int, n: int, k: int, add: bool) -> None:
    """`product`, for an `a` that is zero wherever its row and column differ in parity."""
    for odd in range(2):
        into, rows = (c[0] + odd * c[1], 2 * c[1]), (b[0] + odd * b[1], 2 * b[1])
        matrix = a[0] + odd * (a[1] + a[2]), 2 * a[1], 2 * a[2]
        product(into, matrix, rows, (m + 1 - odd) // 2, n, (k + 1 - odd) // 2, add)


@routine
def corner(tile: int, down: int, across: int, step: int) -> tuple[int, int, int]:
    """A tile's image, first row and first column."""
    return tile // (down * across), tile // across % down * step, tile % across * step


@kernel
def spread(
    part: int, parts: int, spectra: int, plane: int, pitch: int, images: int, transform: int,
    tiles: int, down: int, across: int, height: int, width: int, channels: int, step: int,
    size: int, span: int, half: int,
) -> None:  # fmt: skip
    """Transform tiles [size, size, C], `step` apart, along both axes into [span, span, C].

    In `spectra`, a tile's points are `plane` apart, and tiles are `pitch` apart.
    """
    matrix, line = (transform, size, 1), span * channels + LANES
    start, stop = share(tiles, part, parts)
    for tile in range(start, stop):
        image, top, left = corner(tile, down, across, step)
        tall, wide = min(size, height - top), min(size, width - left)  # beyond the edge, zeros
        rows = images + ((image * height + top) * width + left) * channels, width * channels
        _widen((half, line), matrix, rows, span, wide * channels, tall)
        for p in range(span):
            into = spectra + tile * pitch + p * span * plane, plane
            _widen(into, matrix, (half + p * line, channels), span, channels, wide)


@routine
def _widen(c: Rows, a: Matrix, b: Rows, span: int, n: int, k: int) -> None:
    if a[1] == span:  # the input's transform is the square one, and the output's is dense
        checkered(c, a, b, span, n, k, False)
    else:
        product(c, a, b, span, n, k, False)


@routine
def pack(half: Rows, weight: Matrix, count: int, taps: int, transform: int, spare: int) -> None:
    """Transform filters [count, BLOCK, taps, taps] vertically, into [span, count, taps, BLOCK]."""
    line = taps * BLOCK
    for row in range(count):
        for lane in range(BLOCK):
            for tap in range(taps * taps):
                value = read(weight[0] + row * weight[1] + lane * weight[2], tap)
                write(spare + lane, tap * BLOCK, value)
        into = half[0] + row * line, half[1]
        checkered(into, (transform, taps, 1), (spare, line), taps + REACH, line, taps, False)


@routine
def unpack(half: Rows, weight: Matrix, count: int, taps: int, transform: int, spare: int) -> None:
    """The transpose of `pack`: from the gradient to `half`, the gradient to the filters."""
    line = taps * BLOCK
    for row in range(count):
        rows = half[0] + row * line, half[1]
        checkered((spare, line), (transform, 1, taps), rows, taps, line, taps + REACH, False)
        for lane in range(BLOCK):
            for tap in range(taps * taps):
                value = read(spare + lane, tap * BLOCK)
                write(weight[0] + row * weight[1] + lane * weight[2], tap, value)


@routine
def across_rows(c: Matrix, a: Matrix, b: Matrix, count: int, m: int, k: int) -> None:
    """For each of `count` rows, c[row] [m, BLOCK] = a [m, k] @ b[row] [k, BLOCK], `a` checkered."""
    for row in range(count):
        checkered((c[0] + row * c[1], c[2]), a, (b[0] + row * b[1], b[2]), m, BLOCK, k, False)

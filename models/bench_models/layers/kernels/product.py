"""The matrix product that every kernel spends its time in."""

from typing import Any

from bench_models.layers.kernels.launch import routine
from bench_models.layers.kernels.simd import (
    LANES,
    SHORT,
    fma,
    load,
    load_short,
    offset,
    prefetch,
    read,
    splat,
    splat_short,
    store,
)  # fmt: skip

ROWS = 5  # with AVX2, ten registers of sums: enough to keep both multipliers busy

Rows = tuple[int, Any]  # an address, and the steps between rows; a row's floats are adjacent
Matrix = tuple[int, Any, Any]  # an address, and the steps between rows and between columns


@routine
def product(
    c: Rows, a: Matrix, b: Rows, m: int, n: int, k: int, add: bool, ahead: int | None = None
) -> None:
    """c [m, n] = a [m, k] @ b [k, n], or += with `add`. `n` is a multiple of the lanes.

    Steps are a stride or a table of offsets, so `a` can be a transpose, or the patches of an image,
    without a copy. With `ahead`, the matrix that lies so far beyond `a` is fetched meanwhile.
    """
    (c_at, c_rows), (a_at, a_rows, a_columns), (b_at, b_rows) = c, a, b
    for r0 in range(0, m, ROWS):
        # Past the end, the last row is computed again and stored over itself.
        r1, r2 = min(r0 + 1, m - 1), min(r0 + 2, m - 1)
        r3, r4 = min(r0 + 3, m - 1), min(r0 + 4, m - 1)
        a0, c0 = a_at + offset(a_rows, r0), c_at + offset(c_rows, r0)
        a1, c1 = a_at + offset(a_rows, r1), c_at + offset(c_rows, r1)
        a2, c2 = a_at + offset(a_rows, r2), c_at + offset(c_rows, r2)
        a3, c3 = a_at + offset(a_rows, r3), c_at + offset(c_rows, r3)
        a4, c4 = a_at + offset(a_rows, r4), c_at + offset(c_rows, r4)
        for column in range(0, n, LANES):
            s0 = s1 = s2 = s3 = s4 = splat(0)
            if add:
                s0, s1, s2 = load(c0, column), load(c1, column), load(c2, column)
                s3, s4 = load(c3, column), load(c4, column)
            for inner in range(k):
                row, at = load(b_at + column, offset(b_rows, inner)), offset(a_columns, inner)
                if ahead is not None and inner % LANES == 0:
                    for start in (a0, a1, a2, a3, a4):
                        prefetch(start, at + ahead)
                s0 = fma(splat(read(a0, at)), row, s0)
                s1 = fma(splat(read(a1, at)), row, s1)
                s2 = fma(splat(read(a2, at)), row, s2)
                s3 = fma(splat(read(a3, at)), row, s3)
                s4 = fma(splat(read(a4, at)), row, s4)
            store(c0, column, s0)
            store(c1, column, s1)
            store(c2, column, s2)
            store(c3, column, s3)
            store(c4, column, s4)


@routine
def short_product(c: Rows, a: Matrix, b: Rows, m: int, k: int) -> None:
    """c [m, 8] = a [m, k] @ b [k, 8]. With half the columns, it takes eight rows at a time."""
    (c_at, c_rows), (a_at, a_rows, a_columns), (b_at, b_rows) = c, a, b
    for first in range(0, m, SHORT):
        a0, a1, a2, a3 = _four_rows(a_at, a_rows, first, m)
        a4, a5, a6, a7 = _four_rows(a_at, a_rows, first + 4, m)
        s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat_short(0)
        for inner in range(k):
            row, at = load_short(b_at, offset(b_rows, inner)), offset(a_columns, inner)
            s0 = fma(splat_short(read(a0, at)), row, s0)
            s1 = fma(splat_short(read(a1, at)), row, s1)
            s2 = fma(splat_short(read(a2, at)), row, s2)
            s3 = fma(splat_short(read(a3, at)), row, s3)
            s4 = fma(splat_short(read(a4, at)), row, s4)
            s5 = fma(splat_short(read(a5, at)), row, s5)
            s6 = fma(splat_short(read(a6, at)), row, s6)
            s7 = fma(splat_short(read(a7, at)), row, s7)
        for step, sums in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)):
            store(c_at, offset(c_rows, min(first + step, m - 1)), sums)


@routine
def _four_rows(at: int, rows: Any, first: int, m: int) -> tuple[int, int, int, int]:
    """Where they start. Past the end, the last row stands in."""
    return (
        at + offset(rows, min(first, m - 1)),
        at + offset(rows, min(first + 1, m - 1)),
        at + offset(rows, min(first + 2, m - 1)),
        at + offset(rows, min(first + 3, m - 1)),
    )

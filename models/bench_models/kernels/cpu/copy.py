"""Fill, copy and transpose arrays of floats inside a kernel."""

from bench_models.kernels.cpu.compiling import routine
from bench_models.kernels.cpu.product import Rows
from bench_models.kernels.cpu.simd import SHORT, read, transpose, write


@routine
def fill(into: int, value: float, count: int) -> None:
    for index in range(count):
        write(into, index, value)


@routine
def move(into: int, source: int, count: int) -> None:
    for index in range(count):
        write(into, index, read(source, index))


@routine
def flip(into: Rows, source: Rows, rows: int, columns: int) -> None:
    """Write the transpose of `source` [rows, columns] to `into` [columns, rows]."""
    if min(rows, columns) < SHORT:
        for row in range(rows):
            for column in range(columns):
                write(into[0] + row, column * into[1], read(source[0] + row * source[1], column))
        return
    for top in range(0, rows, SHORT):
        row = min(top, rows - SHORT)  # a last block overlaps the one before
        for left in range(0, columns, SHORT):
            column = min(left, columns - SHORT)
            block = source[0] + row * source[1] + column
            transpose(into[0] + column * into[1] + row, into[1], block, source[1])

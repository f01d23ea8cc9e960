"""The matrix product that every kernel spends its time in.

It keeps a tile of the result in registers. A tile needs eight sums or more, to hide the latency of
two multipliers, and must leave registers for a row of `b` and a value of `a`. Every sum runs in
order, so the tile changes the speed and never the result.
"""

# mypy: disable-error-code="no-untyped-call"

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, cast

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.core.extending import intrinsic

from bench_models.kernels.cpu import simd
from bench_models.kernels.cpu.processor import PROCESSOR

Rows = tuple[int, Any]  # an address, and the steps between rows; a row's floats are adjacent
Matrix = tuple[int, Any, Any]  # an address, and the steps between rows and between columns
Tiles = Mapping[int, tuple[int, ...]]  # for each width, best first, its heights, tallest first

TILES: dict[tuple[int, int], Tiles] = {  # by the floats in a register, and the registers
    (16, 32): {32: (8, 6, 5), 48: (8,), 16: (8,), 24: (8,), 8: (8,)},  # AVX-512
    (8, 16): {16: (6, 5, 4), 24: (4,), 8: (8,)},  # AVX2
    (4, 32): {16: (6, 5, 4), 8: (8,)},  # NEON
    (4, 16): {8: (6, 5, 4)},  # SSE
}
_LINE = 16  # floats in a line of the cache
_INT = ir.IntType(64)


def product_with(lanes: int, tiles: Tiles) -> Callable[..., None]:
    """Build the matrix product for registers of `lanes` floats and for these tile sizes."""

    def typer(
        context: Any, c: Any, a: Any, b: Any, m: Any, n: Any, k: Any, add: Any, ahead: Any = None
    ) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = []
            for kind, value in zip(signature.args, values, strict=True):
                if isinstance(kind, types.BaseTuple):
                    operands += cgutils.unpack_tuple(builder, value)
                elif isinstance(kind, types.Integer | types.Boolean):
                    operands.append(context.cast(builder, value, kind, types.int64))
            builder.call(_function(builder.module, operands, lanes, tiles), operands)
            return context.get_dummy_value()

        return types.void(c, a, b, m, n, k, add, ahead or types.Omitted(None)), generate

    return cast(Callable[..., None], intrinsic(typer))


# product(c, a, b, m, n, k, add, ahead=None): c [m, n] = a [m, k] @ b [k, n], or += with `add`.
#
# `c` and `b` are Rows, `a` is a Matrix, and `n` is a multiple of 8. Steps are a stride or a table
# of offsets, so `a` can be a transpose, or the patches of an image, without a copy. With `ahead`,
# the matrix that lies so far beyond `a` is fetched meanwhile.
product = product_with(PROCESSOR.lanes, TILES[PROCESSOR.lanes, PROCESSOR.registers])


def _function(module: Any, operands: list[Any], lanes: int, tiles: Tiles) -> Any:
    """Emit the product as an LLVM function that is never inlined, once for each signature."""
    kinds = [operand.type for operand in operands]
    shapes = "_".join(f"{height}x{width}" for width in tiles for height in tiles[width])
    name = f"product_{lanes}_{shapes}_" + "".join("i" if kind == _INT else "t" for kind in kinds)
    function = cgutils.get_or_insert_function(module, ir.FunctionType(ir.VoidType(), kinds), name)
    if function.is_declaration:
        function.linkage = "linkonce_odr"
        function.attributes.add("noinline")
        builder = ir.IRBuilder(function.append_basic_block())
        _Product(builder, lanes, *function.args).emit(tiles)
        builder.ret_void()
    return function


@dataclass
class _Product:
    """Writes the loops of the product as LLVM instructions."""

    builder: Any
    lanes: int
    c: Any
    c_rows: Any
    a: Any
    a_rows: Any
    a_columns: Any
    b: Any
    b_rows: Any
    m: Any
    n: Any
    k: Any
    add: Any
    ahead: Any = None

    def emit(self, tiles: Tiles) -> None:
        ops = self.builder
        for width, heights in tiles.items():
            with ops.if_then(ops.icmp_signed("==", ops.urem(self.n, _INT(width)), _INT(0))):
                self.bands(width, heights)
                ops.ret_void()

    def bands(self, width: int, heights: tuple[int, ...]) -> None:
        """Emit the loop over bands of rows. The last two bands share the remaining rows evenly."""
        ops, done = self.builder, cgutils.alloca_once_value(self.builder, _INT(0))
        head, body, end = (ops.append_basic_block() for _ in range(3))
        ops.branch(head)
        ops.position_at_end(head)
        first = ops.load(done)
        left = ops.sub(self.m, first)
        ops.cbranch(ops.icmp_signed(">", left, _INT(0)), body, end)
        ops.position_at_end(body)
        half = ops.lshr(ops.add(left, _INT(1)), _INT(1))
        wanted = ops.select(ops.icmp_signed(">", left, _INT(heights[0])), half, left)
        for height, lower in zip(heights, [*heights[1:], 0], strict=True):
            with ops.if_then(ops.icmp_signed(">", wanted, _INT(lower))):
                self.band(first, height, width)
                ops.store(ops.add(first, _INT(height)), done)
                ops.branch(head)
        ops.unreachable()
        ops.position_at_end(end)

    def band(self, first: Any, height: int, width: int) -> None:
        ops = self.builder
        # Past the end, the last row is computed again and stored over itself.
        last = ops.sub(self.m, _INT(1))
        rows = [self.least(ops.add(first, _INT(row)), last) for row in range(height)]
        a_rows = [self.moved(simd.pointer(ops, self.a), self.a_rows, row) for row in rows]
        c_rows = [self.moved(simd.pointer(ops, self.c), self.c_rows, row) for row in rows]
        with cgutils.for_range_slice(ops, _INT(0), self.n, _INT(width)) as (column, _):
            self.tile(a_rows, [self.vectors(ops.gep(c, [column]), width) for c in c_rows], column)

    def tile(self, a_rows: list[Any], results: list[list[Any]], column: Any) -> None:
        ops, width = self.builder, sum(piece.type.pointee.count for piece in results[0])
        sums = [[cgutils.alloca_once(ops, p.type.pointee) for p in row] for row in results]
        pairs = [
            pair for rows in zip(sums, results, strict=True) for pair in zip(*rows, strict=True)
        ]
        for total, result in pairs:
            ops.store(result.type.pointee(None), total)
        with ops.if_then(ops.icmp_signed("!=", self.add, _INT(0))):
            for total, result in pairs:
                ops.store(ops.load(result, align=4), total)
        b = ops.gep(simd.pointer(ops, self.b), [column])
        with ExitStack() as loops:
            start, stop = _INT(0), self.k
            if self.ahead is not None:
                lines = cgutils.for_range_slice(ops, start, stop, _INT(_LINE))
                start = loops.enter_context(lines)[0]
                stop = self.least(ops.add(start, _INT(_LINE)), stop)
                for a in a_rows:
                    simd.fetch(ops, ops.gep(self.moved(a, self.a_columns, start), [self.ahead]))
            inner = loops.enter_context(cgutils.for_range(ops, stop, start)).index
            row = [
                ops.load(p, align=4) for p in self.vectors(self.moved(b, self.b_rows, inner), width)
            ]
            for a, totals in zip(a_rows, sums, strict=True):
                value = ops.load(self.moved(a, self.a_columns, inner))
                for vector, total in zip(row, totals, strict=True):
                    scale = simd.broadcast(ops, value, vector.type.count)
                    ops.store(simd.multiply_add(ops, scale, vector, ops.load(total)), total)
        for total, result in pairs:
            ops.store(ops.load(total), result, align=4)

    def vectors(self, start: Any, width: int) -> list[Any]:
        """Return pointers to a row's floats, one for each register."""
        ops = self.builder
        kinds = {
            at: ir.VectorType(ir.FloatType(), min(self.lanes, width - at))
            for at in range(0, width, self.lanes)
        }
        return [
            ops.bitcast(ops.gep(start, [_INT(at)]), kind.as_pointer()) for at, kind in kinds.items()
        ]

    def moved(self, start: Any, steps: Any, index: Any) -> Any:
        return self.builder.gep(start, [simd.distance(self.builder, steps, index)])

    def least(self, a: Any, b: Any) -> Any:
        return self.builder.select(self.builder.icmp_signed("<", a, b), a, b)

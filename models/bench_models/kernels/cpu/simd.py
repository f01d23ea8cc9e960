"""Vectors of 16 floats and raw memory access, for use inside Numba kernels.

LLVM maps a vector onto the registers at hand: one of AVX-512, two of AVX2, four of NEON. A short
vector has 8 floats, for layers with few channels, and all but `exp` and `total` take either. An
address is an integer that counts floats, so address arithmetic is in the units of tensor strides.
Nothing checks bounds: the layer that launches a kernel answers for every shape.
"""

# mypy: disable-error-code="no-untyped-call"

import math
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.datamodel.registry import register_default
from numba.core.extending import intrinsic

LANES = 16
SHORT = 8

_FLOAT, _INT32, _INT64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_FLOAT, LANES)
_FUSE = ("contract",)  # lets a product and a sum become one instruction, where there is one


class _VectorType(types.Type):
    def __init__(self, lanes: int) -> None:
        super().__init__(f"float32x{lanes}")
        self.lanes = lanes


@register_default(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.VectorType(_FLOAT, numba_type.lanes))


_vector, _short, _int, _float = _VectorType(LANES), _VectorType(SHORT), types.int64, types.float32
_either = object()  # a vector as long as the first that the instruction is given
_table = types.CPointer(_int)


def _instruction(result: Any, *operands: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Turn a function that emits LLVM code into one that a kernel calls, without the builder."""

    def settled(kind: Any, given: Any) -> Any:
        return next(t for t in given if isinstance(t, _VectorType)) if kind is _either else kind

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            given = zip(cgutils.unpack_tuple(builder, values[0]), signature.args[0], strict=True)
            wanted = (settled(operand, signature.args[0]) for operand in operands)
            typed = [context.cast(builder, *v, to) for v, to in zip(given, wanted, strict=True)]
            value = emit(builder, *typed)
            return context.get_dummy_value() if result is types.void else value

        def typer(context: Any, *given: Any) -> Any:
            return settled(result, given)(types.StarArgTuple.from_types(given)), generate

        typer.__name__, typer.__doc__ = emit.__name__, emit.__doc__
        return intrinsic(typer)

    return define


def pointer(builder: Any, address: Any) -> Any:
    # LLVM may rewrite a loop's addresses as offsets from null. Numba then optimises a routine again
    # inside its caller, which would drop such stores. llvmlite's own `add` lacks this attribute.
    set.add(builder.function.attributes, "null_pointer_is_valid")
    return builder.inttoptr(builder.shl(address, _INT64(2)), _FLOAT.as_pointer())


def broadcast(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(_FLOAT, lanes)(None), value, _INT32(0))
    return _lanes(builder, first, [0] * lanes)


def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=_FUSE), c, flags=_FUSE)


def fetch(builder: Any, place: Any) -> None:
    place = builder.bitcast(place, ir.IntType(8).as_pointer())
    kind = ir.FunctionType(ir.VoidType(), [place.type, _INT32, _INT32, _INT32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [place, _INT32(0), _INT32(2), _INT32(1)])


def distance(builder: Any, steps: Any, index: Any) -> Any:
    if steps.type == _INT64:
        return builder.mul(steps, index)
    return builder.load(builder.gep(steps, [index]))


def _pointer(builder: Any, address: Any, index: Any, target: Any) -> Any:
    return builder.bitcast(builder.gep(pointer(builder, address), [index]), target.as_pointer())


def _lanes(builder: Any, vector: Any, lanes: Any, more: Any = None) -> Any:
    mask = ir.Constant(ir.VectorType(_INT32, len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, more or vector, mask)


@_instruction(_float, _int, _int)
def read(builder: Any, address: Any, index: Any) -> Any:
    return builder.load(_pointer(builder, address, index, _FLOAT))


@_instruction(types.void, _int, _int, _float)
def write(builder: Any, address: Any, index: Any, value: Any) -> None:
    builder.store(value, _pointer(builder, address, index, _FLOAT))


@_instruction(_vector, _int, _int)
def load(builder: Any, address: Any, index: Any) -> Any:
    return builder.load(_pointer(builder, address, index, _VECTOR), align=4)


@_instruction(_short, _int, _int)
def load_short(builder: Any, address: Any, index: Any) -> Any:
    return builder.load(_pointer(builder, address, index, ir.VectorType(_FLOAT, SHORT)), align=4)


@_instruction(types.void, _int, _int, _either)
def store(builder: Any, address: Any, index: Any, vector: Any) -> None:
    builder.store(vector, _pointer(builder, address, index, vector.type), align=4)


@_instruction(types.void, _int, _int)
def prefetch(builder: Any, address: Any, index: Any) -> None:
    """Start fetching a line into the second-level cache. Any address is safe."""
    fetch(builder, _pointer(builder, address, index, _FLOAT))


@_instruction(_vector, _float)
def splat(builder: Any, value: Any) -> Any:
    """Put the same value in every lane."""
    return broadcast(builder, value, LANES)


@_instruction(_short, _float)
def splat_short(builder: Any, value: Any) -> Any:
    return broadcast(builder, value, SHORT)


@_instruction(_either, _either, _either)
def plus(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b)


@_instruction(_either, _either, _either)
def minus(builder: Any, a: Any, b: Any) -> Any:
    return builder.fsub(a, b)


@_instruction(_either, _either, _either)
def over(builder: Any, a: Any, b: Any) -> Any:
    return builder.fdiv(a, b)


@_instruction(_either, _either, _either)
def larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_instruction(_either, _either, _either, _either, _either)
def if_above(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Choose `then` in the lanes where a > b. As in max pooling, a NaN in `a` counts as above."""
    above = builder.or_(builder.fcmp_ordered(">", a, b), builder.fcmp_unordered("uno", a, a))
    return builder.select(above, then, otherwise)


@_instruction(_vector, _vector)
def exp(builder: Any, x: Any) -> Any:
    """Compute exp(x) for x ≤ 0, as 2ⁿ exp(r) with |r| ≤ ln 2 / 2.

    Below x = -80, where denormal numbers are near, the result is 0.
    """

    def line(a: Any, slope: Any, intercept: Any) -> Any:
        slope, intercept = (_VECTOR(v) if isinstance(v, float) else v for v in (slope, intercept))
        return multiply_add(builder, a, slope, intercept)

    rounder = 1.5 * 2**23 + 127  # adding it leaves n, with a float's exponent bias, in the low bits
    shifted = line(x, 1 / math.log(2), rounder)
    rest = line(builder.fsub(shifted, _VECTOR(rounder)), -math.log(2), x)
    series = _VECTOR(1 / math.factorial(7))
    for power in reversed(range(7)):
        series = line(series, rest, 1 / math.factorial(power))
    integers = ir.VectorType(_INT32, LANES)
    scale = builder.bitcast(builder.shl(builder.bitcast(shifted, integers), integers(23)), _VECTOR)
    vanishes = builder.fcmp_ordered("<", x, _VECTOR(-80.0))
    return builder.select(vanishes, _VECTOR(None), builder.fmul(series, scale))


@_instruction(_either, _either, _either)
def times(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b, flags=_FUSE)


@_instruction(_either, _either, _either, _either)
def fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """Compute a × b + c."""
    return multiply_add(builder, a, b, c)


@_instruction(_either, _either, _either)
def gate(builder: Any, vector: Any, by: Any) -> Any:
    """Zero the lanes in which `by` is zero or less. As in a ReLU, a NaN gets through."""
    return builder.select(builder.fcmp_ordered("<=", by, by.type(None)), by.type(None), vector)


@_instruction(_float, _vector)
def total(builder: Any, vector: Any) -> Any:
    """Sum the lanes by halves, so that the order is the same on every processor."""
    for half in (8, 4, 2, 1):
        low, high = range(half), range(half, 2 * half)
        vector = builder.fadd(_lanes(builder, vector, low), _lanes(builder, vector, high))
    return builder.extract_element(vector, _INT32(0))


@_instruction(types.void, _int, _int, _vector, _vector, _vector, _vector)
def store_totals(builder: Any, address: Any, index: Any, *vectors: Any) -> None:
    """Store the `total` of each of four vectors side by side, in under half the instructions."""

    def halved(a: Any, b: Any, half: int) -> Any:
        low = [lane for lane in range(2 * a.type.count) if not lane & half]
        high = [lane + half for lane in low]
        return builder.fadd(_lanes(builder, a, low, b), _lanes(builder, a, high, b))

    sums = halved(halved(vectors[0], vectors[1], 8), halved(vectors[2], vectors[3], 8), 4)
    for half in (2, 1):
        front, back = range(4 * half), range(4 * half, 8 * half)
        sums = halved(_lanes(builder, sums, front), _lanes(builder, sums, back), half)
    builder.store(sums, _pointer(builder, address, index, sums.type), align=4)


@_instruction(types.void, _int, _int, _int, _int)
def transpose(builder: Any, into: Any, into_step: Any, source: Any, source_step: Any) -> None:
    """Transpose an 8×8 block. The steps are the distances between its rows."""
    kind = ir.VectorType(_FLOAT, SHORT)

    def row(address: Any, step: Any, index: int) -> Any:
        return _pointer(builder, address, builder.mul(step, _INT64(index)), kind)

    rows = [builder.load(row(source, source_step, index), align=4) for index in range(SHORT)]
    for bit in (1, 2, 4):  # swap this bit of the row for the same bit of the column
        low = [lane - bit + SHORT if lane & bit else lane for lane in range(SHORT)]
        for a in (index for index in range(SHORT) if not index & bit):
            pair = rows[a], rows[a + bit]
            rows[a] = _lanes(builder, pair[0], low, pair[1])
            rows[a + bit] = _lanes(builder, pair[0], [lane + bit for lane in low], pair[1])
    for index, value in enumerate(rows):
        builder.store(value, row(into, into_step, index), align=4)


@_instruction(_table, _int, _int)
def table(builder: Any, address: Any, start: Any) -> Any:
    """Point to entry `start` of the int64 tensor at an address."""
    return builder.gep(_pointer(builder, address, _INT64(0), _INT64), [start])


def _offset(context: Any, steps: Any, index: Any) -> Any:
    """Return the offset of entry `index`. `steps` is either a stride or a table of offsets."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return distance(builder, *values)

    return _int(_table if steps == _table else _int, _int), generate


offset = cast(Callable[[Any, int], int], intrinsic(_offset))

"""Sums over the votes of 4×4 poses, for 16 rows of the batch at a time. No vote is ever stored.

All are derivatives of one scalar, Σ weight × (linear · vote + square · vote² + constant). The lanes
of a vector are rows of the batch, which is last in memory. Kernels copy their rows into tiles:

- poses are [4, I, 4] vectors, by the row of the matrix first;
- weights are [I, J];
- terms are [J, 33]: 16 linear, 16 square and the constant. Moments lie as their terms do.

`layer` is the address of the matrices [I, J, 4, 4], that of the offsets [I, 16], I and J.
"""

from typing import Any

from bench_models.kernels.cpu import simd
from bench_models.kernels.cpu.compiling import inlined, routine
from bench_models.kernels.cpu.processor import PROCESSOR
from bench_models.kernels.cpu.simd import LANES, SHORT, fma, plus, prefetch, read, store, times

SIDE = 4
POSE = SIDE * SIDE
ROW = SIDE * LANES  # floats of one row of a pose, in a tile
SQUARE, CONSTANT, TERMS = POSE * LANES, 2 * POSE * LANES, (2 * POSE + 1) * LANES  # in floats too

# Unless one register holds all 16 lanes, sums take half of them at a time, to stay in registers.
WIDTH = max(PROCESSOR.lanes, SHORT)
load, splat = (simd.load, simd.splat) if WIDTH == LANES else (simd.load_short, simd.splat_short)

Layer = tuple[int, int, int, int]
Four = tuple[Any, Any, Any, Any]  # vectors


@routine
def copy(into: int, into_step: int, source: int, source_step: int, vectors: int) -> None:
    """Copy vectors with a stride. The address 0 for `source` stands for zeros."""
    for index in range(vectors):
        vector = simd.load(source, index * source_step) if source else simd.splat(0)
        store(into, index * into_step, vector)
        prefetch(source, (index + 16) * source_step)
        prefetch(into, (index + 16) * into_step)


@routine
def fetch_poses(tile: int, poses: int, batch: int, count: int) -> None:
    for child in range(count):
        for row in range(SIDE):
            own = poses + (child * POSE + row * SIDE) * batch
            copy(tile + (row * count + child) * ROW, LANES, own, batch, SIDE)


@routine
def moments(sums: int, poses: int, weights: int, layer: Layer) -> None:
    """Sum each parent's weighted votes, their squares, and the weights."""
    _, _, count, parents = layer
    for row in range(SIDE):
        for parent in range(parents):
            for lane in range(0, LANES, WIDTH):
                mass, first, second = splat(0), _zeros(), _zeros()
                for child in range(count):
                    weight = load(weights + lane, (child * parents + parent) * LANES)
                    vote = _vote(poses + lane, row, child, parent, layer)
                    mass, first = plus(mass, weight), _add_scaled(first, weight, vote)
                    second = _add_scaled(second, weight, _products(vote, vote))
                own = sums + lane + parent * TERMS
                _store(own + row * ROW, first)
                _store(own + SQUARE + row * ROW, second)
                store(own, CONSTANT, mass)


@routine
def quadratic(totals: int, poses: int, terms: int, layer: Layer) -> None:
    """Evaluate each parent's quadratic at each child's vote."""
    _, _, count, parents = layer
    for row in range(SIDE):
        for parent in range(parents):
            for lane in range(0, LANES, WIDTH):
                own = terms + lane + parent * TERMS
                linear, square = _load(own + row * ROW), _load(own + SQUARE + row * ROW)
                for child in range(count):
                    at = lane + (child * parents + parent) * LANES
                    vote = _vote(poses + lane, row, child, parent, layer)
                    total = load(totals, at) if row else load(own, CONSTANT)
                    store(totals, at, _add_dot(total, _add_products(linear, square, vote), vote))


@inlined
def gradients(
    to_poses: int, batch: int, to_matrices: int, totals: int, poses: int, weights: int, terms: int,
    sets: int, layer: Layer, scratch: int,
) -> None:  # fmt: skip
    """Differentiate the scalar, summed over one or two tiles of weights and as many of terms.

    `to_poses` is in a tensor [I, 16, batch]. `to_matrices` is [I, J, 16, WIDTH], and is added to.
    `totals` gets the gradient of the first weights, which is `quadratic` of the first terms.
    `scratch` is 16 vectors.
    """
    matrices, _, count, parents = layer
    for child in range(count):
        copy(scratch, LANES, 0, 0, POSE)
        for parent in range(parents):
            pair = child * parents + parent
            matrix, to_matrix = matrices + pair * POSE, to_matrices + pair * POSE * WIDTH
            for lane in range(0, LANES, WIDTH):
                own, at = terms + lane + parent * TERMS, lane + pair * LANES
                total, weight = load(own, CONSTANT), load(weights, at)
                for row in range(SIDE):
                    vote = _vote(poses + lane, row, child, parent, layer)
                    factor, slope = _differentiate(own + row * ROW, vote)
                    total = _add_dot(total, factor, vote)
                    grad = _products((weight, weight, weight, weight), slope)
                    if sets == 2:
                        _, slope = _differentiate(own + parents * TERMS + row * ROW, vote)
                        grad = _add_scaled(grad, load(weights, count * parents * LANES + at), slope)
                    pose = poses + lane + (row * count + child) * ROW
                    _pass_back(scratch + lane + row * ROW, to_matrix, pose, matrix, grad)
                store(totals, at, total)
        copy(to_poses + child * POSE * batch, batch, scratch, LANES, POSE)


@inlined
def _differentiate(terms: int, vote: Four) -> tuple[Four, Four]:
    """For one row, return linear + square × vote, and the derivative of that times the vote."""
    square = _load(terms + SQUARE)
    factor = _add_products(_load(terms), square, vote)
    return factor, _add_products(factor, square, vote)


@inlined
def _pass_back(to_pose: int, to_matrix: int, pose: int, matrix: int, grad: Four) -> None:
    """Add the gradient of one row of a vote to those of that row of the pose, and of the matrix."""
    for k in range(SIDE):
        to_entry = _add_dot(load(to_pose, k * LANES), _read(matrix + k * SIDE), grad)
        store(to_pose, k * LANES, to_entry)
        entry = load(pose, k * LANES)
        for column in range(SIDE):
            at = (k * SIDE + column) * WIDTH
            store(to_matrix, at, fma(entry, grad[column], load(to_matrix, at)))


@inlined
def _vote(poses: int, row: int, child: int, parent: int, layer: Layer) -> Four:
    """Compute one row of a vote."""
    matrices, offsets, count, parents = layer
    pose, matrix = poses + (row * count + child) * ROW, matrices + (child * parents + parent) * POSE
    vote = _read(offsets + child * POSE + row * SIDE)
    for k in range(SIDE):
        vote = _add_scaled(vote, load(pose, k * LANES), _read(matrix + k * SIDE))
    return vote


@inlined
def _zeros() -> Four:
    return splat(0), splat(0), splat(0), splat(0)


@inlined
def _read(at: int) -> Four:
    """Spread four floats over a vector each."""
    return splat(read(at, 0)), splat(read(at, 1)), splat(read(at, 2)), splat(read(at, 3))


@inlined
def _load(at: int) -> Four:
    return load(at, 0), load(at, LANES), load(at, 2 * LANES), load(at, 3 * LANES)


@inlined
def _store(at: int, a: Four) -> None:
    store(at, 0, a[0])
    store(at, LANES, a[1])
    store(at, 2 * LANES, a[2])
    store(at, 3 * LANES, a[3])


@inlined
def _products(a: Four, b: Four) -> Four:
    return times(a[0], b[0]), times(a[1], b[1]), times(a[2], b[2]), times(a[3], b[3])


@inlined
def _add_products(to: Four, a: Four, b: Four) -> Four:
    return (
        fma(a[0], b[0], to[0]), fma(a[1], b[1], to[1]),
        fma(a[2], b[2], to[2]), fma(a[3], b[3], to[3]),
    )  # fmt: skip


@inlined
def _add_scaled(to: Four, factor: Any, a: Four) -> Four:
    return _add_products(to, (factor, factor, factor, factor), a)


@inlined
def _add_dot(to: Any, a: Four, b: Four) -> Any:
    return fma(a[3], b[3], fma(a[2], b[2], fma(a[1], b[1], fma(a[0], b[0], to))))

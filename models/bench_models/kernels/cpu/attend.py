"""Agreement, softmax and weighted sum in one pass over the votes, and the same pass backwards.

Here the lanes of a vector are 16 images, so dot products and the softmax never cross lanes. Arrays
over children end with the batch, padded to whole vectors: [I, d, B] and [I, J, B].
"""

from typing import Any

from torch import Tensor

from bench_models.kernels.cpu.compiling import inlined, kernel, routine
from bench_models.kernels.cpu.copy import fill, flip
from bench_models.kernels.cpu.launch import buffer, launch, share
from bench_models.kernels.cpu.simd import (
    LANES,
    exp,
    fma,
    larger,
    load,
    minus,
    over,
    plus,
    prefetch,
    read,
    splat,
    store,
    times,
)  # fmt: skip

HELD = 8  # a child has at least these dimensions, which stay in registers
STEP = 4  # and any further ones come in groups of this many
# The weight's shape, which is the children, d, the parents and D; the batch with its padding; and
# how many of the D dimensions have weights that are not mere filling.
Sizes = tuple[int, int, int, int, int, int]


def kernel_sizes(dim: int, size: int) -> tuple[int, int]:
    """Round the dimensions of a child and of a parent up to those that the kernels take."""
    return max(-(-dim // STEP) * STEP, HELD), -(-size // LANES) * LANES


def padded(batch: int) -> int:
    """Round a batch size up to an odd number of vectors.

    Rows that are a power of two apart would evict each other from the cache.
    """
    return LANES * (-(-batch // LANES) | 1)


def room(parents: int, size: int) -> int:
    """Count the floats of scratch memory that `attend_lanes` needs."""
    return parents * (3 * size + 1) * LANES


def batch_last(values: Tensor) -> Tensor:
    """Transpose [B, m, n] to [m, n, B], and fill the last vector with zeros."""
    batch, m, n = values.shape
    result = buffer(m, n, padded(batch))
    launch(_transpose, result, values.contiguous(), batch, m * n, result.shape[2])
    return result


def attend(
    children: Tensor, weight: Tensor, poses: Tensor, couplings: Tensor | None, extra: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Compute shares [I, J, B] from the votes' agreement with `poses`, and the weighted sum.

    The shares are the softmax of the agreements. Given that softmax as `couplings`, they are
    instead the agreements, plus `extra`, taken back through it as a gradient.
    """
    (count, _, pitch), (batch, parents, size) = children.shape, poses.shape
    shares, sums = buffer(count, parents, pitch), buffer(*poses.shape)
    tensors = shares, sums, children, weight, poses.contiguous(), couplings, extra
    launch(_attend, *tensors, batch, *weight.shape, pitch, scratch=room(parents, size))
    return shares, sums


@routine
def lanes_share(batch: int, part: int, parts: int) -> tuple[int, int]:
    """Return the range of images that one thread takes, in whole vectors."""
    start, stop = share(-(-batch // LANES), part, parts)
    return start * LANES, min(stop * LANES, batch)


@kernel
def _transpose(
    part: int, parts: int, result: int, values: int, batch: int, size: int, pitch: int
) -> None:
    start, stop = lanes_share(batch, part, parts)
    for first in range(start, stop, LANES):
        to_lanes(result + first, pitch, values + first * size, min(LANES, stop - first), size)


@routine
def to_lanes(into: int, step: int, rows: int, images: int, size: int) -> None:
    if images < LANES:
        for index in range(size):
            store(into, index * step, splat(0))
    flip((into, step), (rows, size), images, size)


@kernel
def _attend(
    part: int, parts: int, shares: int, sums: int, children: int, weight: int, poses: int,
    couplings: int, extra: int, batch: int, count: int, dim: int, parents: int, size: int,
    pitch: int, scratch: int,
) -> None:  # fmt: skip
    start, stop = lanes_share(batch, part, parts)
    for first in range(start, stop, LANES):
        attend_lanes(
            shares, sums, children, weight, poses, couplings, extra,
            first, min(LANES, stop - first), (count, dim, parents, size, pitch, size), scratch,
        )  # fmt: skip


@routine
def attend_lanes(
    shares: int, sums: int, children: int, weight: int, poses: int, couplings: int, extra: int,
    first: int, images: int, sizes: Sizes, votes: int,
) -> None:  # fmt: skip
    """Run `attend` on one vector of images. A child's votes are summed as the next are made."""
    count, dim, parents, size, pitch, used = sizes
    width = parents * size
    targets = votes + width * LANES  # one child's votes, the poses and the sums: [J × D] each
    totals = targets + width * LANES
    logits = totals + width * LANES  # [J]
    fill(votes, 0, (3 * width + parents) * LANES)
    to_lanes(targets, LANES, poses + first * width, images, width)
    for child in range(count):
        inputs, at = children + child * dim * pitch + first, child * parents * pitch + first
        for d in range(dim, 2 * dim):
            prefetch(inputs, d * pitch)
        for parent in range(parents):
            prefetch((couplings or shares) + at, parent * pitch)
        matrix = weight + child * dim * width
        if dim == HELD and used == LANES:  # the usual sizes, as constants
            _vote(votes, logits, inputs, matrix, (count, HELD, parents, LANES, pitch, LANES))
        else:
            _vote(votes, logits, inputs, matrix, sizes)
        if couplings:
            _softmax_gradient(logits, couplings + at, extra + at if extra else 0, pitch, parents)
        else:
            _softmax(logits, parents)
        for parent in range(parents):
            store(shares + at, parent * pitch, load(logits, parent * LANES))
    for index in range(0, width * LANES, LANES):
        weights = load(logits, index // (size * LANES) * LANES)
        store(totals, index, fma(weights, load(votes, index), load(totals, index)))
    flip((sums + first * width, width), (totals, LANES), width, images)


@inlined
def _vote(votes: int, logits: int, at: int, matrix: int, sizes: Sizes) -> None:
    """Add the previous child's weighted votes to the totals, and compute the next child's.

    The new votes [J × D] go to `votes`, and their dot products with the targets [J] to `logits`.
    """
    _, dim, parents, size, step, used = sizes
    width = parents * size
    targets, totals = votes + width * LANES, votes + 2 * width * LANES
    child = (
        load(at, 0), load(at, step), load(at, 2 * step), load(at, 3 * step),
        load(at, 4 * step), load(at, 5 * step), load(at, 6 * step), load(at, 7 * step),
    )  # fmt: skip
    for parent in range(parents):
        weights, even, odd = load(logits, parent * LANES), splat(0), splat(0)
        for index in range(parent * size, parent * size + used, 4):
            zero, next_matrix = splat(-0.0), matrix + dim * (width + index)
            four = zero, zero, zero, zero
            for ahead in range(2):
                prefetch(next_matrix, ahead * LANES)
            for d in range(HELD):
                four = _add_products(four, matrix + d * width + index, child[d])
            for group in range(HELD, dim, STEP):
                prefetch(next_matrix, 4 * group)
                for d in range(STEP):
                    row = matrix + (group + d) * width + index
                    four = _add_products(four, row, load(at, (group + d) * step))
            for later, vote in enumerate(four):
                lane = (index + later) * LANES
                store(totals, lane, fma(weights, load(votes, lane), load(totals, lane)))
                store(votes, lane, vote)
                even, odd = odd, fma(vote, load(targets, lane), even)
        store(logits, parent * LANES, plus(even, odd))


@routine
def _add_products(sums: tuple[Any, ...], factors: int, value: Any) -> tuple[Any, ...]:
    """Add `value` to four sums, times each of four factors that lie side by side."""
    return (
        fma(splat(read(factors, 0)), value, sums[0]),
        fma(splat(read(factors, 1)), value, sums[1]),
        fma(splat(read(factors, 2)), value, sums[2]),
        fma(splat(read(factors, 3)), value, sums[3]),
    )


@routine
def _softmax(logits: int, parents: int) -> None:
    top, mass = load(logits, 0), splat(0)
    for parent in range(1, parents):
        top = larger(top, load(logits, parent * LANES))
    for parent in range(parents):
        value = exp(minus(load(logits, parent * LANES), top))
        store(logits, parent * LANES, value)
        mass = plus(mass, value)
    scale = over(splat(1), mass)
    for parent in range(parents):
        store(logits, parent * LANES, times(load(logits, parent * LANES), scale))


@routine
def _softmax_gradient(grad: int, couplings: int, extra: int, step: int, parents: int) -> None:
    mean = splat(0)
    for parent in range(parents):
        if extra:
            store(
                grad, parent * LANES, plus(load(grad, parent * LANES), load(extra, parent * step))
            )
        mean = fma(load(couplings, parent * step), load(grad, parent * LANES), mean)
    for parent in range(parents):
        centred = minus(load(grad, parent * LANES), mean)
        store(grad, parent * LANES, times(load(couplings, parent * step), centred))

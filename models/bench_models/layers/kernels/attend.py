"""Agreement, softmax and weighted sum in one pass over the votes, and the same pass backwards.

Here the lanes of a vector are 16 images, so dot products and the softmax never cross lanes. Arrays
over children end with the batch, padded to whole vectors: [I, 8, B] and [I, J, B].
"""

from torch import Tensor

from bench_models.layers.kernels.launch import buffer, kernel, launch, routine, share
from bench_models.layers.kernels.simd import (
    LANES,
    exp,
    fma,
    larger,
    load,
    minus,
    over,
    plus,
    read,
    splat,
    store,
    times,
    write,
)  # fmt: skip
from bench_models.layers.kernels.votes import DIM


def batch_last(values: Tensor) -> Tensor:
    """[B, m, n] -> [m, n, B], with zeros to fill the last vector."""
    batch, m, n = values.shape
    result = buffer(m, n, batch + -batch % LANES)
    launch(_transpose, result, values.contiguous(), batch, m * n, result.shape[2])
    return result


def attend(
    children: Tensor, weight: Tensor, poses: Tensor, couplings: Tensor | None, extra: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Shares [I, J, B] made from the votes' agreement with `poses`, and the sum that they weigh.

    The shares are the softmax of the agreements. Given that softmax as `couplings`, they are
    instead the agreements, plus `extra`, taken back through it as a gradient.
    """
    (count, _, padded), (batch, parents, _) = children.shape, poses.shape
    shares, sums = buffer(count, parents, padded), buffer(*poses.shape)
    given = (0 if tensor is None else tensor for tensor in (couplings, extra))
    tensors = shares, sums, children, weight, poses.contiguous(), *given
    launch(
        _attend, *tensors, batch, padded, count, parents, scratch=parents * (3 * LANES + 1) * LANES
    )
    return shares, sums


@kernel
def _transpose(
    part: int, parts: int, result: int, values: int, batch: int, size: int, padded: int
) -> None:
    start, stop = share(padded // LANES, part, parts)
    for first in range(start * LANES, stop * LANES, LANES):
        _to_lanes(result + first, padded, values + first * size, min(LANES, batch - first), size)


@routine
def _to_lanes(into: int, step: int, rows: int, images: int, size: int) -> None:
    for index in range(size):
        store(into, index * step, splat(0))
        for image in range(images):
            write(into + index * step, image, read(rows + index, image * size))


@kernel
def _attend(
    part: int, parts: int, shares: int, sums: int, children: int, weight: int, poses: int,
    couplings: int, extra: int, batch: int, padded: int, count: int, parents: int, votes: int,
) -> None:  # fmt: skip
    width = parents * LANES
    targets = votes + width * LANES  # one child's votes, the poses and the sums: [J × 16] each
    totals = targets + width * LANES
    logits = totals + width * LANES  # [J]
    start, stop = share(padded // LANES, part, parts)
    for first in range(start * LANES, stop * LANES, LANES):
        images = min(LANES, batch - first)
        _to_lanes(targets, LANES, poses + first * width, images, width)
        for index in range(width):
            store(totals, index * LANES, splat(0))
        for child in range(count):
            inputs, matrix = children + child * DIM * padded + first, weight + child * DIM * width
            _vote(votes, logits, (inputs, padded), matrix, targets, parents)
            at = child * parents * padded + first
            if couplings:
                _softmax_gradient(
                    logits, couplings + at, extra + at if extra else 0, padded, parents
                )
            else:
                _softmax(logits, parents)
            for parent in range(parents):
                weights, row = load(logits, parent * LANES), parent * LANES * LANES
                store(shares + at, parent * padded, weights)
                for index in range(LANES):
                    lane = row + index * LANES
                    store(totals, lane, fma(weights, load(votes, lane), load(totals, lane)))
        for image in range(images):
            for index in range(width):
                write(sums + (first + image) * width, index, read(totals + image, index * LANES))


@routine
def _vote(
    votes: int, logits: int, inputs: tuple[int, int], matrix: int, targets: int, parents: int
) -> None:
    """One child's votes [J × 16], and their dot products with the targets [J]."""
    width = parents * LANES
    for parent in range(parents):
        even = odd = splat(0)
        for index in range(parent * LANES, (parent + 1) * LANES, 4):
            v0 = v1 = v2 = v3 = splat(-0.0)
            for d in range(DIM):
                value, row = load(inputs[0], d * inputs[1]), matrix + d * width
                v0 = fma(splat(read(row, index)), value, v0)
                v1 = fma(splat(read(row, index + 1)), value, v1)
                v2 = fma(splat(read(row, index + 2)), value, v2)
                v3 = fma(splat(read(row, index + 3)), value, v3)
            for step, vote in enumerate((v0, v1, v2, v3)):
                store(votes, (index + step) * LANES, vote)
                even, odd = odd, fma(vote, load(targets, (index + step) * LANES), even)
        store(logits, parent * LANES, plus(even, odd))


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

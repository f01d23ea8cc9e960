"""EM's Gaussians for the votes of 4×4 poses: the M-step and the next E-step's exponents, in cache.

Tensors and tiles lie as in `matrices.py` and `matrix_tiles.py`.
"""

from typing import Any

import torch
from torch import Tensor

from bench_models.kernels.cpu.attend import lanes_share
from bench_models.kernels.cpu.compiling import kernel, routine
from bench_models.kernels.cpu.launch import buffer, launch
from bench_models.kernels.cpu.matrices import gradient_buffers, tile_room
from bench_models.kernels.cpu.matrix_tiles import (
    CONSTANT,
    POSE,
    SQUARE,
    TERMS,
    WIDTH,
    copy,
    fetch_poses,
    gradients,
    moments,
    quadratic,
)
from bench_models.kernels.cpu.simd import (
    LANES,
    fma,
    gate,
    load,
    minus,
    over,
    plus,
    read,
    splat,
    store,
    times,
)  # fmt: skip
from bench_models.kernels.first_order import first_order

Triple = tuple[int, int, int]  # the addresses of the mass, the means and the variances


class FitGaussians(torch.autograd.Function):
    """Fits each parent's Gaussian to its votes, weighted by activations [I, B] times couplings.

    It returns the mass [J, B], the means and variances [J, 16, B], and unless `power` is 0 the
    exponents -power / 2 × Σ (vote - mean)² / variance, [I, J, B]. `epsilon` is added to the mass
    that divides the moments, and `floor` to the variances.
    """

    @staticmethod
    def forward(
        ctx: Any, poses: Tensor, matrices: Tensor, offsets: Tensor, activations: Tensor,
        couplings: Tensor, power: float, epsilon: float, floor: float,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:  # fmt: skip
        inputs = poses, matrices, offsets, activations, couplings
        count, parents, batch = couplings.shape
        fit = buffer(parents, batch), buffer(parents, POSE, batch), buffer(parents, POSE, batch)
        exponents = buffer(count, parents, batch) if power else None
        ctx.numbers = torch.tensor([power, epsilon, floor], dtype=torch.float32, device="cpu")
        room = tile_room(count, parents)
        launch(_fit, *fit, exponents, *inputs, ctx.numbers, *couplings.shape, scratch=room)
        ctx.save_for_backward(*inputs, *fit)
        # The last means are a layer's poses, which a model may change in place.
        return fit[0], fit[1] if power else fit[1].clone(), fit[2], exponents

    @staticmethod
    @first_order
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        poses, matrices, _, activations, couplings, *_ = saved = ctx.saved_tensors
        given = [None if grad is None else grad.contiguous() for grad in grads]
        to_poses, lanes = gradient_buffers(poses, matrices)
        to_activations = buffer(*activations.shape)
        to_couplings = buffer(*couplings.shape) if ctx.needs_input_grad[4] else None
        tensors = to_poses, lanes, to_activations, to_couplings, *given, *saved, ctx.numbers
        launch(_fit_backward, *tensors, *couplings.shape, scratch=tile_room(*couplings.shape[:2]))
        return to_poses, lanes.sum((0, -1)), None, to_activations, to_couplings, None, None, None


@kernel
def _fit(
    part: int, parts: int, mass: int, means: int, variances: int, exponents: int, poses: int,
    matrices: int, offsets: int, activations: int, couplings: int, numbers: int, count: int,
    parents: int, batch: int, scratch: int,
) -> None:  # fmt: skip
    layer, pairs = (matrices, offsets, count, parents), count * parents
    weights = scratch + count * POSE * LANES
    terms = weights + pairs * LANES
    epsilon, floor = splat(read(numbers, 1)), splat(read(numbers, 2))
    start, stop = lanes_share(batch, part, parts)
    for first in range(start, stop, LANES):
        fetch_poses(scratch, poses + first, batch, count)
        copy(weights, LANES, couplings + first, batch, pairs)
        _weigh(weights, weights, activations + first, batch, count, parents)
        moments(terms, scratch, weights, layer)
        for parent in range(parents):
            sums = terms + parent * TERMS
            store(mass + first, parent * batch, load(sums, CONSTANT))
            share = over(splat(1), plus(load(sums, CONSTANT), epsilon))
            for entry in range(POSE):
                at = first + (parent * POSE + entry) * batch
                mean = times(share, load(sums, entry * LANES))
                spread = minus(times(share, load(sums + SQUARE, entry * LANES)), times(mean, mean))
                store(means, at, mean)
                store(variances, at, plus(gate(spread, spread), floor))
        if exponents:
            _exponent_terms(terms, means + first, variances + first, numbers, batch, parents)
            quadratic(weights, scratch, terms, layer)
            copy(exponents + first, batch, weights, LANES, pairs)


@kernel
def _fit_backward(
    part: int, parts: int, to_poses: int, to_matrices: int, to_activations: int, to_couplings: int,
    to_mass: int, to_means: int, to_variances: int, to_exponents: int, poses: int, matrices: int,
    offsets: int, activations: int, couplings: int, mass: int, means: int, variances: int,
    numbers: int, count: int, parents: int, batch: int, scratch: int,
) -> None:  # fmt: skip
    """The votes get two sets of weights and terms: one through the moments, one directly."""
    layer, pairs = (matrices, offsets, count, parents), count * parents
    pose_tile, weights = scratch + POSE * LANES, scratch + (count + 1) * POSE * LANES
    direct, to_weights = weights + pairs * LANES, weights + 2 * pairs * LANES
    unweighted, terms = weights + 3 * pairs * LANES, weights + 4 * pairs * LANES
    start, stop = lanes_share(batch, part, parts)
    for first in range(start, stop, LANES):
        fetch_poses(pose_tile, poses + first, batch, count)
        if to_exponents:
            copy(direct, LANES, to_exponents + first, batch, pairs)
            moments(terms, pose_tile, direct, layer)
            own = terms + parents * TERMS
            _exponent_terms(own, means + first, variances + first, numbers, batch, parents)
        else:
            copy(terms, LANES, 0, 0, parents * TERMS // LANES)
        fit = mass + first, means + first, variances + first
        to_fit = to_mass + first, to_means + first, to_variances + first
        _moment_terms(terms, fit, to_fit, numbers, batch, parents)
        copy(unweighted, LANES, couplings + first, batch, pairs)
        _weigh(weights, unweighted, activations + first, batch, count, parents)
        own, into = to_matrices + part * pairs * POSE * WIDTH, to_poses + first
        if to_exponents:  # a constant number of sets takes their test out of the loop
            gradients(into, batch, own, to_weights, pose_tile, weights, terms, 2, layer, scratch)
        else:
            gradients(into, batch, own, to_weights, pose_tile, weights, terms, 1, layer, scratch)
        for child in range(count):
            total = splat(0)
            for at in range(child * parents * LANES, (child + 1) * parents * LANES, LANES):
                total = fma(load(to_weights, at), load(unweighted, at), total)
            store(to_activations + first, child * batch, total)
        if to_couplings:
            _weigh(to_weights, to_weights, activations + first, batch, count, parents)
            copy(to_couplings + first, batch, to_weights, LANES, pairs)


@routine
def _weigh(into: int, tile: int, activations: int, batch: int, count: int, parents: int) -> None:
    for child in range(count):
        activation = load(activations, child * batch)
        for at in range(child * parents * LANES, (child + 1) * parents * LANES, LANES):
            store(into, at, times(activation, load(tile, at)))


@routine
def _exponent_terms(
    terms: int, means: int, variances: int, numbers: int, batch: int, parents: int
) -> None:
    """Write each Gaussian's exponent as a quadratic in the vote."""
    for parent in range(parents):
        own, constant = terms + parent * TERMS, splat(0)
        for entry in range(POSE):
            at = (parent * POSE + entry) * batch
            mean = load(means, at)
            square = over(splat(-0.5 * read(numbers, 0)), load(variances, at))
            store(own, entry * LANES, times(times(splat(-2), mean), square))
            store(own + SQUARE, entry * LANES, square)
            constant = fma(times(mean, mean), square, constant)
        store(own, CONSTANT, constant)


@routine
def _moment_terms(
    terms: int, fit: Triple, to_fit: Triple, numbers: int, batch: int, parents: int
) -> None:
    """Turn the votes' moments under the exponents' gradient into the gradient of EM's moments."""
    (mass, means, variances), (to_mass, to_means, to_variances) = fit, to_fit
    power, epsilon, floor = splat(read(numbers, 0)), read(numbers, 1), splat(read(numbers, 2))
    for parent in range(parents):
        own = terms + parent * TERMS
        share = over(splat(1), plus(load(mass, parent * batch), splat(epsilon)))
        total, constant = load(own, CONSTANT), load(to_mass, parent * batch)
        for entry in range(POSE):
            at = (parent * POSE + entry) * batch
            mean, variance = load(means, at), load(variances, at)
            first, second = load(own, entry * LANES), load(own + SQUARE, entry * LANES)
            deviation = minus(first, times(mean, total))
            squared = minus(second, times(mean, plus(first, deviation)))
            inverse, spread = over(splat(1), variance), minus(variance, floor)
            precision = times(power, inverse)
            to_mean = fma(precision, deviation, load(to_means, at))
            slope = times(splat(0.5), times(precision, inverse))
            square = times(share, gate(fma(slope, squared, load(to_variances, at)), spread))
            linear = minus(times(share, to_mean), times(plus(mean, mean), square))
            store(own, entry * LANES, linear)
            store(own + SQUARE, entry * LANES, square)
            constant = minus(constant, fma(linear, mean, times(square, fma(mean, mean, spread))))
        store(own, CONSTANT, constant)

"""Triton kernels for dynamic routing over stored votes. One program routes one image.

Votes are [I, B, J, D]. Couplings and their logits are [T - 1, B, I, J], from the second iteration
on. Sums and targets are [T, B, J, D]. A block holds ROWS children, and J and D padded to JP and DP.
"""

import triton
import triton.language as tl


@triton.jit
def _poses(J: tl.constexpr, D: tl.constexpr, JP: tl.constexpr, DP: tl.constexpr):
    """Return the offsets of a [J, D] array within its padded block, and a mask of the real ones."""
    parents, dims = tl.arange(0, JP)[:, None], tl.arange(0, DP)[None, :]
    return parents * D + dims, (parents < J) & (dims < D)


@triton.jit
def _shares(rows, count, J: tl.constexpr, JP: tl.constexpr):
    """Return the offsets and the mask of these rows of an [I, J] array."""
    parents = tl.arange(0, JP)[None, :]
    return rows[:, None] * J + parents, (rows[:, None] < count) & (parents < J)


@triton.jit
def _votes(rows, count, pitch, at, real):
    """Return the offsets and the mask of these rows' votes [ROWS, JP, DP], for one image."""
    offsets = rows.to(tl.int64)[:, None, None] * pitch + at[None, :, :]
    return offsets, (rows[:, None, None] < count) & real[None, :, :]


@triton.jit
def forward(
    votes, poses, couplings, sums, targets, batch, count, per_scale,
    T: tl.constexpr, J: tl.constexpr, D: tl.constexpr,
    ROWS: tl.constexpr, JP: tl.constexpr, DP: tl.constexpr,
):  # fmt: skip
    image = tl.program_id(0).to(tl.int64)
    at, real = _poses(J, D, JP, DP)
    pose, target = tl.zeros((JP, DP), tl.float32), tl.zeros((JP, DP), tl.float32)
    for t in range(T):
        total = tl.zeros((ROWS, JP, DP), tl.float32)
        for first in range(0, count, ROWS):
            rows = first + tl.arange(0, ROWS)
            offsets, present = _votes(rows, count, batch * J * D, at, real)
            block = tl.load(votes + image * J * D + offsets, present, 0.0)
            logits = tl.sum(block * target[None, :, :], 2)
            logits = tl.where(tl.arange(0, JP)[None, :] < J, logits, -float("inf"))
            shares = tl.exp(logits - tl.max(logits, 1)[:, None])
            shares = shares / tl.sum(shares, 1)[:, None]
            total += shares[:, :, None] * block
            places, used = _shares(rows, count, J, JP)
            sheet = ((t - 1) * batch + image) * count * J
            tl.store(couplings + sheet + places, shares, used & (t > 0))
        summed, step = tl.sum(total, 0), (t * batch + image) * J * D
        tl.store(sums + step + at, summed, real)
        tl.store(targets + step + at, target, real)
        squared = tl.sum(summed * summed, 1)[:, None]
        pose = summed * (tl.sqrt(squared) / (1 + squared))
        target += pose * per_scale
    tl.store(poses + image * J * D + at, pose, real)


@triton.jit
def _through_squash(summed, grad):
    squared = tl.sum(summed * summed, 1)[:, None]
    length = tl.sqrt(squared)
    along = tl.sum(summed * grad, 1)[:, None] / tl.maximum(length, 1e-30)
    return (grad * length + summed * along * (1 - squared) / (1 + squared)) / (1 + squared)


@triton.jit
def backward(
    votes, grad, extra, couplings, sums, to_logits, to_sums, batch, count, per_scale,
    EXTRA: tl.constexpr, T: tl.constexpr, J: tl.constexpr, D: tl.constexpr,
    ROWS: tl.constexpr, JP: tl.constexpr, DP: tl.constexpr,
):  # fmt: skip
    """Go back through the iterations. With EXTRA, `extra` is a gradient to the couplings."""
    image = tl.program_id(0).to(tl.int64)
    at, real = _poses(J, D, JP, DP)
    to_pose = tl.load(grad + image * J * D + at, real, 0.0)
    to_earlier = tl.zeros((JP, DP), tl.float32)
    for back in range(T - 1):
        t = T - 1 - back
        step, sheet = (t * batch + image) * J * D, ((t - 1) * batch + image) * count * J
        to_sum = _through_squash(tl.load(sums + step + at, real, 0.0), to_pose)
        tl.store(to_sums + step + at, to_sum, real)
        total = tl.zeros((ROWS, JP, DP), tl.float32)
        for first in range(0, count, ROWS):
            rows = first + tl.arange(0, ROWS)
            offsets, present = _votes(rows, count, batch * J * D, at, real)
            block = tl.load(votes + image * J * D + offsets, present, 0.0)
            places, used = _shares(rows, count, J, JP)
            shares = tl.load(couplings + sheet + places, used, 0.0)
            to_shares = tl.sum(block * to_sum[None, :, :], 2)
            if EXTRA:
                to_shares += tl.load(extra + sheet + places, used, 0.0)
            to_logit = shares * (to_shares - tl.sum(shares * to_shares, 1)[:, None])
            tl.store(to_logits + sheet + places, to_logit, used)
            total += to_logit[:, :, None] * block
        to_earlier += tl.sum(total, 0) * per_scale
        to_pose = to_earlier
    to_first = _through_squash(tl.load(sums + image * J * D + at, real, 0.0), to_pose)
    tl.store(to_sums + image * J * D + at, to_first, real)


@triton.jit
def spread(
    to_votes, couplings, to_logits, targets, to_sums, batch, count,
    T: tl.constexpr, J: tl.constexpr, D: tl.constexpr,
    ROWS: tl.constexpr, JP: tl.constexpr, DP: tl.constexpr,
):  # fmt: skip
    """Write the gradient to one block of votes: two outer products for each iteration."""
    image, rows = tl.program_id(0).to(tl.int64), tl.program_id(1) * ROWS + tl.arange(0, ROWS)
    at, real = _poses(J, D, JP, DP)
    places, used = _shares(rows, count, J, JP)
    uniform = tl.load(to_sums + image * J * D + at, real, 0.0) / J
    total = tl.zeros((ROWS, JP, DP), tl.float32) + uniform[None, :, :]
    for t in range(1, T):
        step, sheet = (t * batch + image) * J * D, ((t - 1) * batch + image) * count * J
        shares = tl.load(couplings + sheet + places, used, 0.0)[:, :, None]
        to_logit = tl.load(to_logits + sheet + places, used, 0.0)[:, :, None]
        total += shares * tl.load(to_sums + step + at, real, 0.0)[None, :, :]
        total += to_logit * tl.load(targets + step + at, real, 0.0)[None, :, :]
    offsets, present = _votes(rows, count, batch * J * D, at, real)
    tl.store(to_votes + image * J * D + offsets, total, present)

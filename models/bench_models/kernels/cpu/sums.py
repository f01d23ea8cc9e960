"""Autograd for the sums over votes that routing needs.

Each sum adds an outer product, shares [B, I, J] times poses [B, J, D], to the gradient of the
votes. Its backward pass does not expand that product. It returns the two factors, as the
"gradients" of two placeholders, and `_Collect` takes all sums through the matrices at once.
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from bench_models.kernels.cpu.attend import attend, batch_last, padded
from bench_models.kernels.cpu.launch import address
from bench_models.kernels.cpu.votes import agreement, gradients, weighted_sum
from bench_models.kernels.first_order import first_order

SLOTS = 6  # sums for each `_Collect`: three routing iterations make five, and shuffling one more


class TunedSums:
    """Computes sums over the votes of children [B, I, d] through weight [I, d, J, D]."""

    def __init__(self, children: Tensor, weight: Tensor) -> None:
        self.children, self.weight = children.contiguous(), weight.contiguous()
        self.slots: list[Tensor] = []

    def weighted_sum(self, couplings: Tensor) -> Tensor:
        poses: Tensor = _Sum.apply(self, True, couplings, *self._placeholders())
        return poses

    def agreement(self, poses: Tensor) -> Tensor:
        agreements: Tensor = _Sum.apply(self, False, poses, *self._placeholders())
        return agreements

    def attend(self, poses: Tensor) -> tuple[Tensor, Tensor]:
        couplings, sums = _Attend.apply(self, poses, *self._placeholders(), *self._placeholders())
        return couplings, sums

    @cached_property
    def columns(self) -> Tensor:
        return batch_last(self.children)

    def _placeholders(self) -> tuple[Tensor, Tensor]:
        if not torch.is_grad_enabled():
            return self.children, self.weight  # any tensors will do: nothing comes back
        if not self.slots:
            self.slots = list(_Collect.apply(self.children, self.weight))
        return self.slots.pop(0), self.slots.pop(0)


class _Sum(torch.autograd.Function):
    """Computes a weighted sum or an agreement. Each is the other's transpose."""

    @staticmethod
    def forward(ctx: Any, votes: TunedSums, weighted: bool, operand: Tensor, *_: Tensor) -> Tensor:
        ctx.save_for_backward(operand, votes.children, votes.weight)
        ctx.weighted = weighted
        return (weighted_sum if weighted else agreement)(votes.children, votes.weight, operand)

    @staticmethod
    @first_order
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        operand, children, weight = ctx.saved_tensors
        transpose = agreement if ctx.weighted else weighted_sum
        to_operand = transpose(children, weight, grad) if ctx.needs_input_grad[2] else None
        return None, None, to_operand, *((operand, grad) if ctx.weighted else (grad, operand))


class _Attend(torch.autograd.Function):
    """Computes an agreement, its softmax over parents, and the sum weighted by those couplings."""

    @staticmethod
    def forward(ctx: Any, votes: TunedSums, poses: Tensor, *_: Tensor) -> tuple[Tensor, Tensor]:
        couplings, sums = attend(votes.columns, votes.weight, poses, None, None)
        ctx.save_for_backward(poses, couplings, votes.columns, votes.weight)
        ctx.set_materialize_grads(False)
        return _batch_first(couplings, len(poses)), sums

    @staticmethod
    @first_order
    def backward(
        ctx: Any, to_couplings: Tensor | None, to_sums: Tensor | None
    ) -> tuple[Tensor | None, ...]:
        poses, couplings, columns, weight = ctx.saved_tensors
        to_sums = torch.zeros_like(poses) if to_sums is None else to_sums
        extra = None if to_couplings is None else batch_last(to_couplings)
        to_logits, to_poses = attend(columns, weight, to_sums, couplings, extra)
        couplings, to_logits = (_batch_first(t, len(poses)) for t in (couplings, to_logits))
        return None, to_poses, couplings, to_sums, to_logits, poses


def _batch_first(shares: Tensor, batch: int) -> Tensor:
    return shares.permute(2, 0, 1)[:batch]


class _Collect(torch.autograd.Function):
    """Hands out pairs of placeholders, and turns the factors that come back into gradients."""

    @staticmethod
    def forward(ctx: Any, children: Tensor, weight: Tensor) -> tuple[Tensor, ...]:
        ctx.save_for_backward(children, weight)
        ctx.set_materialize_grads(False)
        batch, (count, _, parents, size) = len(children), weight.shape
        shapes = [(batch, count, parents), (batch, parents, size)] * SLOTS
        return tuple(children.new_empty_strided(shape, (0, 0, 0)) for shape in shapes)

    @staticmethod
    @first_order
    def backward(ctx: Any, *factors: Tensor | None) -> tuple[Tensor, Tensor]:
        children, weight = ctx.saved_tensors
        given = [factor for factor in factors if factor is not None]
        shares, poses = [*map(_in_lanes, given[0::2])], [p.contiguous() for p in given[1::2]]
        terms = zip(map(address, shares), map(address, poses), strict=True)
        return gradients(children, weight, [*terms])


def _in_lanes(shares: Tensor) -> Tensor:
    """Lay shares out as `batch_last` does. Those that come from `attend` need no copy."""
    batch, _, parents = shares.shape
    strides = 1, parents * padded(batch), padded(batch)
    return shares if shares.stride() == strides else batch_last(shares)

"""The two sums over votes that routing needs, and their gradients.

A vote fills one vector. Votes that fit in cache are made once and kept; others are made again for
each sum, a few at a time, which is faster than reading them back from memory.

Each sum adds an outer product, shares [B, I, J] times poses [B, J, D], to the gradient of the
votes. A sum's backward pass does not expand that product. It returns the two factors, as the
"gradients" of two placeholders, and `_Collect` takes those of all sums through the matrices at once.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from bench_models.layers.kernels.votes import FusedVotes

SLOTS = 6  # sums for each `_Collect`: three routing iterations make five, and shuffling one more


class TunedSums:
    """Sums over the votes of children [B, I, d] through weight [I, d, J, 16]."""

    def __init__(self, children: Tensor, weight: Tensor) -> None:
        self.children, self.weight = children.contiguous(), weight.contiguous()
        self.votes = FusedVotes(self.children.detach(), self.weight.detach())
        self.slots: list[Tensor] = []

    def weighted_sum(self, couplings: Tensor) -> Tensor:
        return self._sum(couplings, weighted=True)

    def agreement(self, poses: Tensor) -> Tensor:
        return self._sum(poses, weighted=False)

    def _sum(self, operand: Tensor, weighted: bool) -> Tensor:
        if not torch.is_grad_enabled():
            return self.votes.weighted_sum(operand) if weighted else self.votes.agreement(operand)
        if not self.slots:
            self.slots = list(_Collect.apply(self.children, self.weight))
        poses, shares = self.slots.pop(), self.slots.pop()
        result: Tensor = _Sum.apply(operand, shares, poses, self.votes, weighted)
        return result


class _Sum(torch.autograd.Function):
    """A weighted sum or an agreement. Each is the other's transpose."""

    @staticmethod
    def forward(
        ctx: Any, operand: Tensor, shares: Tensor, poses: Tensor, votes: FusedVotes, weighted: bool
    ) -> Tensor:
        result = votes.weighted_sum(operand) if weighted else votes.agreement(operand)
        ctx.save_for_backward(operand, votes.children, votes.weight, votes.kept)
        ctx.weighted = weighted
        return result

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        operand, *state = ctx.saved_tensors
        votes = FusedVotes(*state)
        transpose = votes.agreement if ctx.weighted else votes.weighted_sum
        factors = (operand, grad) if ctx.weighted else (grad, operand)
        return transpose(grad) if ctx.needs_input_grad[0] else None, *factors, None, None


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
    @once_differentiable
    def backward(ctx: Any, *factors: Tensor | None) -> tuple[Tensor, Tensor]:
        given = [factor for factor in factors if factor is not None]
        return FusedVotes(*ctx.saved_tensors).gradients(given[0::2], given[1::2])

"""The predictions of I children for J parents, behind the two sums that routing needs."""

from functools import cached_property

import torch
from torch import Tensor


class Votes:
    """Child i's vote for parent j is `children[:, i] @ weight[i, :, j]`.

    `children` is [B, I, d]. `weight` is [I, d, J, D], or [1, d, J, D] when the children share
    their matrices. Sums over votes are in the weight's precision, even under autocast.
    """

    def __init__(self, children: Tensor, weight: Tensor, activations: Tensor | None = None) -> None:
        self.children = children.to(weight.dtype)
        self.weight = weight
        self._activations = activations

    @cached_property
    def activations(self) -> Tensor:
        """[B, I]: how present each child is. Its length, unless the layer below said otherwise."""
        if self._activations is not None:
            return self._activations
        length: Tensor = torch.linalg.vector_norm(self.children, dim=-1)
        return length

    def total(self) -> Tensor:
        """[B, J, D]: the sum of each parent's votes, in one matrix product."""
        return self.dense().sum(1)

    def weighted_sum(self, couplings: Tensor) -> Tensor:
        """[B, I, J] -> [B, J, D]: the sum of each parent's votes, each times its coupling."""
        return (couplings[..., None] * self.dense()).sum(1)

    def agreement(self, poses: Tensor) -> Tensor:
        """[B, J, D] -> [B, I, J]: the dot product of each vote with its parent's pose."""
        return (self.dense() * poses[:, None]).sum(-1)

    def dense(self) -> Tensor:
        """[B, I, J, D]: every vote. Prefer the sums above, which are much faster."""
        return self._dense

    @cached_property
    def _dense(self) -> Tensor:
        weight = self.weight.expand(self.children.shape[1], -1, -1, -1)
        return torch.einsum("bid,idje->bije", self.children, weight).to(weight.dtype)

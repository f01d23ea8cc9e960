"""Routing by agreement: Procedure 1 of Sabour, Frosst and Hinton 2017."""

import torch
from torch import Tensor, nn

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.squash import squash
from bench_models.routing.iterations import checked
from bench_models.votes import Votes

LOWEST_TEMPERATURE = 1e-6  # far below it, logits overflow


class Dynamic(nn.Module):
    """The paper's routing: a child's coupling grows toward the parents that agree with its vote.

    With `bias`, each parent adds a learned vector to its input before every squash. The paper has
    none, but its authors' code does. The logits are divided by `temperature`, so a value below 1
    makes the couplings sharper.
    """

    def __init__(
        self,
        shape: RoutingShape,
        *,
        iterations: int = 3,
        bias: bool = False,
        temperature: float = 1.0,
    ) -> None:
        super().__init__()
        if not temperature >= LOWEST_TEMPERATURE:
            raise ValueError(
                f"temperature must be at least {LOWEST_TEMPERATURE:g}, not {temperature}"
            )
        self.shape, self.iterations = shape, checked(iterations)
        self._divisor = shape.vote_scale * temperature  # of an agreement, to make it a logit
        size = shape.parents, shape.parent_dim
        self.parent_bias = nn.Parameter(torch.full(size, 0.1)) if bias else None

    def forward(self, votes: Votes) -> Routed:
        batch, children, parents = *votes.children.shape[:2], self.shape.parents
        uniform = votes.children.new_full((), 1 / parents).expand(batch, children, parents)
        # The kernel does what `_iterate` does. It would skip a bias, or a subclass's own sums.
        usual = type(votes) is Votes and self.parent_bias is None
        fused = usual and votes.dynamic(self.iterations, self._divisor)
        poses, later = fused or self._iterate(votes, uniform)
        history = uniform, *later
        return Routed(poses, poses.norm(dim=-1), history[-1], history)

    def _iterate(self, votes: Votes, uniform: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
        # The paper adds vote · pose to each logit after every iteration. Since a dot product is
        # linear, the logits are always the votes' agreement with the sum of the poses so far.
        poses = so_far = self._squash(votes.weighted_sum(uniform))  # [B, J, D]
        later = []
        for _ in range(self.iterations - 1):
            # A softmax over parents, then the weighted sum.
            couplings, sums = votes.attend(so_far / self._divisor)
            poses = self._squash(sums)
            so_far = so_far + poses
            later.append(couplings)
        return poses, tuple(later)

    def _squash(self, sums: Tensor) -> Tensor:
        return squash(sums if self.parent_bias is None else sums + self.parent_bias)

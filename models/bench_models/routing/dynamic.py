"""Routing by agreement: Procedure 1 of Sabour, Frosst and Hinton 2017."""

from torch import nn

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.squash import squash
from bench_models.votes import Votes


class Dynamic(nn.Module):
    """The paper's routing: a child's coupling grows toward the parents that agree with its vote."""

    def __init__(self, shape: RoutingShape, *, iterations: int = 3) -> None:
        super().__init__()
        if iterations < 1:
            raise ValueError(f"iterations must be at least 1, not {iterations}")
        self.shape, self.iterations = shape, iterations

    def forward(self, votes: Votes) -> Routed:
        logits = votes.children.new_zeros(*votes.children.shape[:2], self.shape.parents)
        history = []
        for remaining in reversed(range(self.iterations)):
            couplings = logits.softmax(dim=-1)  # [B, I, J]: each child shares itself out
            poses = squash(votes.weighted_sum(couplings))  # [B, J, D]
            if remaining:
                logits = logits + votes.agreement(poses)
            history.append(couplings)
        return Routed(poses, poses.norm(dim=-1), couplings, tuple(history))

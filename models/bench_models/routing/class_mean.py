"""A control in which the parents compete, but no single child is routed."""

from torch import nn

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.squash import squash
from bench_models.routing.iterations import checked
from bench_models.votes import Votes


class ClassMean(nn.Module):
    """Dynamic routing with its logits averaged over the children, who share their couplings."""

    def __init__(self, shape: RoutingShape, *, iterations: int = 3) -> None:
        super().__init__()
        self.shape, self.iterations = shape, checked(iterations)

    def forward(self, votes: Votes) -> Routed:
        # The mean of the votes' agreements is the agreement of their mean, so one sum is enough.
        total, children = votes.total(), votes.children.shape[1]  # [B, J, D]
        logits, history = total.new_zeros(total.shape[:2]), []  # [B, J]
        for _ in range(self.iterations):
            shares = logits.softmax(dim=1)
            poses = squash(shares[..., None] * total)
            logits = logits + (total * poses).sum(dim=2) / (children * self.shape.vote_scale)
            history.append(shares[:, None].expand(-1, children, -1))
        return Routed(poses, poses.norm(dim=-1), history[-1], tuple(history))

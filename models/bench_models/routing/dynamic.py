"""Routing by agreement: Procedure 1 of Sabour, Frosst and Hinton 2017."""

from torch import Tensor, nn

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.squash import squash
from bench_models.routing.iterations import checked
from bench_models.votes import Votes


class Dynamic(nn.Module):
    """The paper's routing: a child's coupling grows toward the parents that agree with its vote."""

    def __init__(self, shape: RoutingShape, *, iterations: int = 3) -> None:
        super().__init__()
        self.shape, self.iterations = shape, checked(iterations)

    def forward(self, votes: Votes) -> Routed:
        batch, children, parents = *votes.children.shape[:2], self.shape.parents
        uniform = votes.children.new_full((), 1 / parents).expand(batch, children, parents)
        # The kernel does what `_iterate` does. It would skip the sums of a subclass of Votes.
        fused = type(votes) is Votes and votes.dynamic(self.iterations, self.shape.vote_scale)
        poses, later = fused or self._iterate(votes, uniform)
        history = uniform, *later
        return Routed(poses, poses.norm(dim=-1), history[-1], history)

    def _iterate(self, votes: Votes, uniform: Tensor) -> tuple[Tensor, tuple[Tensor, ...]]:
        # The paper adds vote · pose to each logit after every iteration. Since a dot product is
        # linear, the logits are always the votes' agreement with the sum of the poses so far.
        poses = so_far = squash(votes.weighted_sum(uniform))  # [B, J, D]
        later = []
        for _ in range(self.iterations - 1):
            # A softmax over parents, then the weighted sum.
            couplings, sums = votes.attend(so_far / self.shape.vote_scale)
            poses = squash(sums)
            so_far = so_far + poses
            later.append(couplings)
        return poses, tuple(later)

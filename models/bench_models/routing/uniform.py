"""The control for every claim about routing: no routing at all."""

from torch import nn

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.squash import squash
from bench_models.votes import Votes


class Uniform(nn.Module):
    """Uniform routing: every coupling is 1 / J, so the layer is one linear map and a squash."""

    def __init__(self, shape: RoutingShape) -> None:
        super().__init__()
        self.shape = shape

    def forward(self, votes: Votes) -> Routed:
        parents = self.shape.parents
        poses = squash(votes.total() / parents)
        couplings = poses.new_full((), 1 / parents).expand(*votes.children.shape[:2], parents)
        return Routed(poses, poses.norm(dim=-1), couplings, (couplings,))

"""A control whose couplings are as uneven as dynamic routing's, but carry no information."""

import torch
from torch import Tensor, nn

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.squash import squash
from bench_models.routing.dynamic import Dynamic
from bench_models.votes import Votes


class Shuffled(nn.Module):
    """Dynamic routing whose final couplings are handed to the wrong children."""

    donors: Tensor  # [I]: child i receives the couplings of child donors[i]

    def __init__(self, shape: RoutingShape, *, iterations: int = 3) -> None:
        super().__init__()
        self.dynamic = Dynamic(shape, iterations=iterations)
        # One cycle through all children, so that none keeps its own. The generator is private so
        # that a seed gives this model the same initial weights as its dynamic twin.
        generator = torch.Generator().manual_seed(shape.children)
        cycle = torch.randperm(shape.children, generator=generator, device="cpu")
        donors = cycle.roll(1)[cycle.argsort()]
        self.register_buffer("donors", donors.to(torch.get_default_device()))

    def forward(self, votes: Votes) -> Routed:
        *earlier, last = self.dynamic(votes).history
        couplings = last.index_select(1, self.donors)
        poses = squash(votes.weighted_sum(couplings))
        return Routed(poses, poses.norm(dim=-1), couplings, (*earlier, couplings))

"""A layer of capsules fed by the votes of the layer below."""

import math

import torch
from torch import Tensor, nn

from bench_models.contract import Routed, Routing, RoutingShape
from bench_models.votes import Votes


class RoutedCapsules(nn.Module):
    """Transformation matrices, and a routing algorithm to combine the votes that they make.

    With equal couplings, a parent's input starts out about `gain` times as long as a child. Of
    the matrices' size, `shape.vote_scale` is a fixed factor outside `weight`. Adam moves a weight
    by about its learning rate whatever its size, so large ones would hardly learn.
    """

    def __init__(
        self, shape: RoutingShape, routing: Routing, *, shared: bool = False, gain: float = 1.0
    ) -> None:
        super().__init__()
        # Independent votes add up like a random walk; those of one shared matrix partly line up.
        growth = shape.children ** (0.75 if shared else 0.5)
        deviation = gain * shape.parents / (growth * math.sqrt(shape.parent_dim))
        size = (1 if shared else shape.children, shape.child_dim, shape.parents, shape.parent_dim)
        self.vote_scale = shape.vote_scale
        self.weight = nn.Parameter(deviation / self.vote_scale * torch.randn(size))
        self.routing = routing(shape)

    def forward(self, children: Tensor, activations: Tensor | None = None) -> tuple[Votes, Routed]:
        matrices = self.weight if self.vote_scale == 1 else self.vote_scale * self.weight
        votes = Votes(children, matrices, activations)
        return votes, self.routing(votes)

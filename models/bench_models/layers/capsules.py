"""A layer of capsules fed by the votes of the layer below."""

import math

import torch
from torch import Tensor, nn

from bench_models.contract import Routed, Routing, RoutingShape
from bench_models.votes import Votes


class RoutedCapsules(nn.Module):
    """Transformation matrices, and a routing algorithm to combine the votes that they make.

    With equal couplings, a parent's input starts out about `gain` times as long as a child.
    """

    def __init__(
        self, shape: RoutingShape, routing: Routing, *, shared: bool = False, gain: float = 1.0
    ) -> None:
        super().__init__()
        # Independent votes add up like a random walk; those of one shared matrix partly line up.
        growth = shape.children ** (0.75 if shared else 0.5)
        deviation = gain * shape.parents / (growth * math.sqrt(shape.parent_dim))
        size = (1 if shared else shape.children, shape.child_dim, shape.parents, shape.parent_dim)
        self.weight = nn.Parameter(deviation * torch.randn(size))
        self.routing = routing(shape)

    def forward(self, children: Tensor, activations: Tensor | None = None) -> tuple[Votes, Routed]:
        votes = Votes(children, self.weight, activations)
        return votes, self.routing(votes)

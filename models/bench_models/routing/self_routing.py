"""The routing of Hahn, Pyeon and Kim 2019, "Self-routing capsule networks".

Departure: by default a parent is the squashed sum of its weighted votes, and its activation is its
length. The paper's activation, the parent's share of the children's activation, ignores the votes,
so that the class layer's transformation matrices would learn from a decoder or not at all.
`activation="share"` gives the paper's equations.
"""

from typing import Literal

import torch
from torch import nn

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.matmul import matmul
from bench_models.layers.softmax import softmax
from bench_models.layers.squash import squash
from bench_models.votes import Votes

EPSILON = 1e-6  # a blank image may activate no child


class SelfRouting(nn.Module):
    """Each child picks its parents from its own pose, with no agreement (Hahn et al. 2019)."""

    def __init__(
        self, shape: RoutingShape, *, activation: Literal["length", "share"] = "length"
    ) -> None:
        super().__init__()
        if activation not in ("length", "share"):
            raise ValueError(f"activation must be one of length, share, not {activation!r}")
        self.activation, self.vote_scale = activation, shape.vote_scale
        self.router = nn.Parameter(torch.zeros(shape.children, shape.child_dim, shape.parents))

    def forward(self, votes: Votes) -> Routed:
        logits = matmul(votes.children.transpose(0, 1), self.router).transpose(0, 1)  # [B, I, J]
        if self.activation == "share":  # among many parents, a share has further to rise
            logits = self.vote_scale * logits
        couplings = softmax(logits.to(self.router.dtype))
        weights = couplings * votes.activations[..., None]
        inputs = votes.weighted_sum(weights)  # [B, J, D]
        if self.activation == "length":
            poses = squash(inputs)
            return Routed(poses, poses.norm(dim=-1), couplings)
        mass = weights.sum(1)  # [B, J]
        shares = mass / (mass.sum(1, keepdim=True) + EPSILON)
        return Routed(inputs / (self.vote_scale * (mass[..., None] + EPSILON)), shares, couplings)

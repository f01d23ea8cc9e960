"""A control that keeps only the part of routing that is the same for every image."""

import torch
from torch import nn

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.softmax import softmax
from bench_models.layers.squash import squash
from bench_models.votes import Votes


class Static(nn.Module):
    """Learned couplings that are the same for every image. They start uniform."""

    def __init__(self, shape: RoutingShape) -> None:
        super().__init__()
        self.logits = nn.Parameter(torch.zeros(shape.children, shape.parents))

    def forward(self, votes: Votes) -> Routed:
        couplings = softmax(self.logits[None]).expand(votes.children.shape[0], -1, -1)
        poses = squash(votes.weighted_sum(couplings))
        return Routed(poses, poses.norm(dim=-1), couplings, (couplings,))

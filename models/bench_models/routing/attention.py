"""The self-attention routing of Mazzia, Salvetti and Chiaberge 2021 (arXiv 2101.12491).

Scores are scaled by the parent's dimension, as in the authors' code. Their whole network is
`EfficientCapsNet`.
"""

import math

import torch
from torch import Tensor, nn

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.softmax import softmax
from bench_models.votes import Votes


class Attention(nn.Module):
    """One pass in which a vote counts by its likeness to the other votes (Mazzia et al. 2021).

    The couplings that it reports are the softmax alone, without the learned prior, which may be
    negative.
    """

    def __init__(self, shape: RoutingShape) -> None:
        super().__init__()
        self.vote_scale = shape.vote_scale
        self.scale = 1 / (math.sqrt(shape.parent_dim) * shape.vote_scale**2)
        self.prior = nn.Parameter(torch.zeros(shape.children, shape.parents))

    def forward(self, votes: Votes) -> Routed:
        # A row sum of the I×I attention matrix is one vote's dot product with the sum of all.
        couplings = softmax(votes.agreement(self.scale * votes.total()))  # [B, I, J]
        inputs = votes.weighted_sum(couplings + self.prior / self.vote_scale)  # [B, J, D]
        return Routed(*exponential_squash(inputs), couplings)


def exponential_squash(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """Map each vector's length n to 1 - exp(-n), and return the vectors and their new lengths."""
    length: Tensor = torch.linalg.vector_norm(vectors, dim=-1)
    squashed = -torch.expm1(-length)
    return vectors * (squashed / length.clamp_min(1e-12))[..., None], squashed

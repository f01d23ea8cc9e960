"""The inverted dot-product attention routing of Tsai et al. 2020 (arXiv 2002.04764).

Departures: layers are routed one after another, not concurrently. The paper's capsules have no
activation, and a linear read-out shared by the class capsules gives the logits. Here every layer
has that read-out, its sigmoid is the activation, and a pose leaves the layer scaled by it, so that
an absent parent casts short votes.
"""

import math

from torch import nn

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.softmax import softmax
from bench_models.routing.iterations import checked
from bench_models.votes import Votes


class InvertedAttention(nn.Module):
    """Parents compete for children by dot product; LayerNorm for squash (Tsai et al. 2020)."""

    def __init__(self, shape: RoutingShape, *, iterations: int = 2) -> None:
        super().__init__()
        self.shape, self.iterations = shape, checked(iterations)
        self.scale = 1 / math.sqrt(shape.parent_dim)
        self.norm = nn.LayerNorm(shape.parent_dim)
        self.read_out = nn.Linear(shape.parent_dim, 1)
        # Among many parents each must start unlikely, or the absent ones' loss drowns the rest.
        self.read_out.bias.detach().sub_(math.log(shape.vote_scale))

    def forward(self, votes: Votes) -> Routed:
        parents = self.shape.parents
        # Parents start at zero, so the first couplings are uniform.
        couplings = votes.children.new_full((*votes.children.shape[:2], parents), 1 / parents)
        poses = self.norm(votes.total() / parents)  # [B, J, D], about √D long
        history = [couplings]
        for _ in range(self.iterations - 1):
            logits = votes.agreement(self.scale / self.shape.vote_scale * poses)  # not accumulated
            couplings = softmax(logits)
            poses = self.norm(votes.weighted_sum(couplings))
            history.append(couplings)
        activations = self.read_out(poses).to(poses.dtype).sigmoid()  # [B, J, 1]
        return Routed(self.scale * activations * poses, activations[..., 0], couplings, (*history,))

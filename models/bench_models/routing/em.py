"""Procedure 1 of Hinton, Sabour and Frosst 2018, "Matrix capsules with EM routing".

Departures: poses are vectors, not 4×4 matrices; a primary capsule's activation is its length; and
the network keeps the margin loss, not the spread loss. The cost is divided by D × I / J, its number
of terms under equal couplings, so that one schedule suits layers of any size: the inverse
temperature rises in equal steps to 1.

Each E-step hardens the couplings, and the more parents there are, the fewer children each is left
to fit. A Gaussian then shrinks onto one child, and gradients become noise. So beyond the paper's
three iterations, or ten classes, the E-step is `tempered`, as in deterministic annealing.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.contract import Routed, RoutingShape
from bench_models.layers.softmax import softmax
from bench_models.routing.iterations import checked
from bench_models.votes import Votes

EPSILON = 1e-6  # a parent may be given no child at all
VARIANCE_FLOOR = 1e-4  # or a parent with a single child would have infinite density
PAPER_ITERATIONS = 3


class EM(nn.Module):
    """Each parent fits a Gaussian to its votes; a tight fit activates it (Hinton et al. 2018)."""

    def __init__(self, shape: RoutingShape, *, iterations: int = 3, tempered: bool = True) -> None:
        super().__init__()
        self.shape, self.iterations = shape, checked(iterations)
        sharpness = min(1.0, PAPER_ITERATIONS / iterations) ** 2 / shape.vote_scale
        self.sharpness = sharpness if tempered else 1.0
        self.beta_u = nn.Parameter(torch.zeros(shape.parents))
        self.beta_a = nn.Parameter(torch.full((shape.parents,), -3.0))  # parents start inactive

    def forward(self, votes: Votes) -> Routed:
        children, parents = self.shape.children, self.shape.parents
        if self.shape.vote_scale != 1:  # a mean of votes does not shrink with the couplings
            votes = Votes(votes.children / self.shape.vote_scale, votes.weight, votes.activations)
        # Both steps expand (vote - mean)², so the votes are squared once and not per iteration.
        squares = votes.dense().square()  # [B, I, J, D]
        couplings = squares.new_full(squares.shape[:3], 1 / parents)
        history = []
        for step in range(1, self.iterations + 1):
            history.append(couplings)
            mass, means, variances = fit_gaussians(votes, squares, couplings)
            cost = (self.beta_u + 0.5 * variances.log().mean(-1)) * mass * (parents / children)
            logits = step / self.iterations * (self.beta_a - cost)  # [B, J]
            if step < self.iterations:
                densities = log_densities(votes, squares, means, variances)
                joint = F.logsigmoid(logits)[:, None] + densities  # [B, I, J]
                couplings = softmax(self.sharpness * joint)
        return Routed(means, logits.sigmoid(), couplings, tuple(history))


def fit_gaussians(
    votes: Votes, squares: Tensor, couplings: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The M-step: each parent's mass of children [B, J], and its means and variances [B, J, D]."""
    weights = couplings * votes.activations[..., None]
    mass = weights.sum(1)
    weights = weights / (mass[:, None] + EPSILON)
    means = votes.weighted_sum(weights)
    variances = (weights[..., None] * squares).sum(1) - means.square()
    return mass, means, variances.relu() + VARIANCE_FLOOR


def log_densities(votes: Votes, squares: Tensor, means: Tensor, variances: Tensor) -> Tensor:
    """For the E-step: each vote's log-density under its parent [B, I, J], up to a constant."""
    precisions = variances.reciprocal()
    offsets = (variances.log() + means.square() * precisions).sum(-1)  # [B, J]
    quadratic = (squares * precisions[:, None]).sum(-1)
    return votes.agreement(means * precisions) - 0.5 * (quadratic + offsets[:, None])

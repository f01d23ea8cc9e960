"""Procedure 1 of Hinton, Sabour and Frosst 2018, "Matrix capsules with EM routing".

The cost is divided by its mean number of terms under uniform routing, so that one schedule suits
layers of any size: the inverse temperature rises in equal steps to 1. That, the floor under the
variance, and couplings that sum to one over windows avoid the pitfalls that Gritzman 2019 lists.

Each E-step hardens the couplings, and the more parents there are, the fewer children each is left
to fit. A Gaussian then shrinks onto one child, and gradients become noise. So beyond the paper's
three iterations, or ten classes, the E-step is `tempered`, as in deterministic annealing. In a
convolutional network, where a parent has a handful of children, a vote's log density is then a mean
over its entries, as the cost is.

A head on a backbone also has few children for each parent, and on photographs none of them is
blank. There the routing is `relative`: the E-step is tempered too, and a parent is activated by how
much lower its cost is than the mean cost of all parents.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.contract import Routed, RoutingShape
from bench_models.matrix_votes import MatrixVotes
from bench_models.routing.iterations import checked
from bench_models.votes import Votes

EPSILON = 1e-6  # a parent may be given no child at all
VARIANCE_FLOOR = 1e-4  # or a parent with a single child would have infinite density
PAPER_ITERATIONS = 3
# For `relative`, chosen on validation images of CIFAR-10.
RELATIVE_ENTRIES = 2  # a vote's log density counts as that of this many average entries
RELATIVE_INVERSE_TEMPERATURE = 3


class EM(nn.Module):
    """Each parent fits a Gaussian to its votes; a tight fit activates it (Hinton et al. 2018)."""

    averages = True

    def __init__(
        self,
        shape: RoutingShape,
        *,
        iterations: int = 3,
        tempered: bool = True,
        relative: bool | None = None,
    ) -> None:
        super().__init__()
        self.shape, self.iterations = shape, checked(iterations)
        sharpness = min(1.0, PAPER_ITERATIONS / iterations) ** 2 / shape.vote_scale
        self.relative = shape.on_backbone if relative is None else relative
        if shape.convolutional:
            sharpness /= shape.parent_dim
        elif self.relative:
            sharpness *= min(1.0, RELATIVE_ENTRIES / shape.parent_dim)
        self.inverse_temperature = RELATIVE_INVERSE_TEMPERATURE if self.relative else 1
        self.sharpness = sharpness if tempered else 1.0
        self.beta_u = nn.Parameter(torch.zeros(shape.parents))
        # Parents start inactive, unless the layers above would then get no votes.
        start = -2.0 / self.inverse_temperature if self.relative else -3.0
        self.beta_a = nn.Parameter(
            torch.full((shape.parents,), 0.0 if shape.convolutional else start)
        )

    def forward(self, votes: Votes) -> Routed:
        (batch, children, _), parents = votes.children.shape, self.shape.parents
        if self.shape.vote_scale != 1:  # a mean of votes does not shrink with the couplings
            shorter = votes.children / self.shape.vote_scale
            votes = Votes(shorter, votes.weight, votes.activations, votes.windows)
        mean_children = children / parents / (votes.windows.overlap if votes.windows else 1)
        couplings = votes.share(votes.children.new_zeros(batch, children, 1)) / parents
        couplings, history = couplings.expand(-1, -1, parents), []
        for step in range(1, self.iterations + 1):
            history.append(couplings)
            power = self.sharpness if step < self.iterations else 0
            mass, means, variances, exponents = fit_gaussians(votes, couplings, power)
            log_widths = 0.5 * variances.log().movedim(0, -1).sum(1).T  # [B, J]
            cost = (self.beta_u + log_widths / means.shape[-1]) * mass / mean_children
            if self.relative:
                cost = cost - cost.mean(1, keepdim=True)
            inverse_temperature = self.inverse_temperature * step / self.iterations
            logits = inverse_temperature * (self.beta_a - cost)  # [B, J]
            if exponents is not None:  # the E-step
                log_heights = F.logsigmoid(logits) - log_widths  # of prior × density, at its peak
                couplings = votes.share(exponents + power * log_heights[:, None])
        return Routed(means, logits.sigmoid(), couplings, tuple(history))


def fit_gaussians(
    votes: Votes, couplings: Tensor, power: float = 0
) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
    """Run the M-step: return each parent's mass [B, J], and its means and variances [B, J, D].

    With a `power`, the last result is the exponent of each vote's density to that power, [B, I, J].
    """
    if isinstance(votes, MatrixVotes) and (
        fit := votes.gaussians(couplings, power, EPSILON, VARIANCE_FLOOR)
    ):
        return fit
    weights = votes.activations[..., None] * couplings
    mass = weights.sum(1)
    means, squares = (total / (mass[..., None] + EPSILON) for total in votes.moments(weights))
    variances = (squares - means.square()).relu() + VARIANCE_FLOOR
    if not power:
        return mass, means, variances, None
    precisions = power / variances
    constant = -0.5 * (means.square() * precisions).sum(-1)
    exponents = votes.quadratic(means * precisions, -0.5 * precisions) + constant[:, None]
    return mass, means, variances, exponents

"""Attacks in the maximum norm. The level is ε, on pixels from 0 to 1."""

from collections.abc import Callable, Sequence
from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from bench.data.perturbations.contract import Levels, uniform, where_rows
from bench.errors import NotApplicable
from bench_models import Output, squash

Steps = Annotated[int, Field(ge=1, le=10_000)]
Restarts = Annotated[int, Field(ge=1, le=100)]
Aim = Callable[[Output], Tensor]  # the log scores [B, K] whose gradient is followed
REACH = 2.5  # of all the steps together, in ε: across the ball and a little more (Madry et al.)
_epsilon = Levels("Attack strength ε", default=None, most=1, drawn=False)


@_epsilon
def fgsm(
    images: Tensor, level: Tensor, generator: torch.Generator, *, model: nn.Module, targets: Tensor
) -> Tensor:
    """One step of ε along the sign of the loss's gradient (Goodfellow et al. 2015)."""
    direction, _ = _climb(model, images, targets, _scores)
    return (images + level.abs().view(-1, 1, 1, 1) * direction).clamp(0, 1)


@_epsilon
def pgd(
    images: Tensor,
    level: Tensor,
    generator: torch.Generator,
    *,
    model: nn.Module,
    targets: Tensor,
    steps: Steps = 20,
    restarts: Restarts = 1,
    through: Literal["scores", "both"] = "scores",
) -> Tensor:
    """Projected gradient steps from a random start (Madry et al. 2018), keeping the worst image.

    `through: both` also attacks the votes of a model that has them, as `vote-attack` does.
    """
    with_votes = through == "both" and _ask(model, images[:1]).votes is not None
    aims = ([_scores, _votes] if with_votes else [_scores]) * restarts
    return _search(images, level, generator, model, targets, steps, aims)


@_epsilon
def vote_attack(
    images: Tensor,
    level: Tensor,
    generator: torch.Generator,
    *,
    model: nn.Module,
    targets: Tensor,
    steps: Steps = 20,
    restarts: Restarts = 1,
) -> Tensor:
    """`pgd` on the mean vote for each class, which bypasses routing (Gu, Wu and Tresp 2021)."""
    return _search(images, level, generator, model, targets, steps, [_votes] * restarts)


def has_gradient(model: nn.Module, images: Tensor, targets: Tensor) -> Tensor:
    """Tell for each image whether an attack on the scores has a gradient to follow."""
    return _climb(model, images, targets, _scores)[0].flatten(1).any(dim=1)


def _scores(output: Output) -> Tensor:
    return output.log_scores


def _votes(output: Output) -> Tensor:
    if output.votes is None:
        raise NotApplicable("votes to attack")
    lengths: Tensor = squash(output.votes.total() / output.votes.children.shape[1]).norm(dim=-1)
    return lengths.clamp_min(1e-30).log()


def _search(
    images: Tensor,
    level: Tensor,
    generator: torch.Generator,
    model: nn.Module,
    targets: Tensor,
    steps: int,
    aims: Sequence[Aim],
) -> Tensor:
    """Return the image with the smallest lead, among the clean one and all steps of all starts."""
    radius = level.abs().view(-1, 1, 1, 1)
    low, high = (images - radius).clamp(min=0), (images + radius).clamp(max=1)
    worst, least = images, _climb(model, images, targets, None)[1]
    for aim in aims:
        trial = (images + radius * uniform(images, generator, *images.shape[1:])).clamp(low, high)
        for step in range(steps + 1):
            direction, lead = _climb(model, trial, targets, aim if step < steps else None)
            worst, least = where_rows(lead <= least, trial, worst), torch.minimum(lead, least)
            trial = (trial + REACH / steps * radius * direction).clamp(low, high)
    return where_rows(targets.any(dim=1), worst, images)


def _climb(
    model: nn.Module, images: Tensor, targets: Tensor, aim: Aim | None
) -> tuple[Tensor, Tensor]:
    """Return the gradient's sign, and the lead of the true classes over the best other class.

    The loss is the log odds against the truth. Its gradient points as cross-entropy's does, but
    is not rounded to zero where the model is sure.
    """
    with torch.set_grad_enabled(aim is not None):
        images = images.detach().requires_grad_(aim is not None)
        output = _ask(model, images)
        own, others = _parted(output.log_scores.detach(), targets)
        lead = own - others.amax(dim=1)
        if aim is None:
            return torch.zeros_like(images), lead
        own, others = _parted(aim(output), targets)
        loss = ((others.logsumexp(dim=1) - own) * targets.any(dim=1)).sum()
        found = (
            torch.autograd.grad(loss, images, allow_unused=True) if loss.requires_grad else [None]
        )
    # With no gradient the attack stands still, and the checks for masking say so.
    return torch.zeros_like(images) if found[0] is None else found[0].nan_to_num().sign(), lead


def _parted(log_scores: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Return the scores of the weakest true class [B], and of the other classes [B, K]."""
    present, far = targets > 0, 1e30
    return log_scores.masked_fill(~present, far).amin(dim=1), log_scores.masked_fill(present, -far)


def _ask(model: nn.Module, images: Tensor) -> Output:
    return Output.of(model(images.clone()))  # a model may write to its input

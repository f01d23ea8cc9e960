"""A recipe's optimizer, and its learning rate as a function of the step alone."""

import math
from collections.abc import Iterable
from typing import cast

import torch
from torch import nn

from bench.trial.recipe import Recipe, Schedule

WARM_UP = 0.25  # of the steps
CLASSES = {"adamw": torch.optim.AdamW, "adam": torch.optim.Adam, "sgd": torch.optim.SGD}


def one_cycle(step: int, steps: int) -> float:
    """The share of the peak rate: a straight rise, then half a cosine down to zero."""
    position = (step + 0.5) / steps
    if position < WARM_UP:
        return position / WARM_UP
    return (1 + math.cos(math.pi * (position - WARM_UP) / (1 - WARM_UP))) / 2


def lr_multiplier(schedule: Schedule, step: int, steps_an_epoch: int, epochs: int) -> float:
    """The closed forms of torch's schedulers, which leave nothing for a checkpoint to keep."""
    steps, factor = steps_an_epoch * epochs, schedule.factor or 1.0
    match schedule.use:
        case "one-cycle":
            return one_cycle(step, steps)
        case "cosine":
            return (1 + math.cos(math.pi * step / steps)) / 2
        case "step":
            return factor ** sum(step >= round(share * steps) for share in schedule.at)
        case "exponential":
            return factor ** (step // steps_an_epoch)
    return 1.0


def optimizer_for(
    weights: Iterable[nn.Parameter], recipe: Recipe, device: torch.device, *, replayed: bool
) -> torch.optim.Optimizer:
    """A replayed step reads its rate from the card."""
    options = recipe.optimizer.model_dump()
    kind = CLASSES[options.pop("use")]
    if kind is torch.optim.SGD:  # fused, it refuses a weight whose first gradient comes late
        options["fused"] = replayed or None
    else:
        options |= {"fused": device.type != "meta", "capturable": replayed}
    trained = [weight for weight in weights if weight.requires_grad]
    made = kind(trained, recipe.lr, weight_decay=recipe.weight_decay, **options)
    if replayed:
        made.param_groups[0]["lr"] = torch.tensor(recipe.lr, device=device)
    return cast(torch.optim.Optimizer, made)


def set_rate(optimizer: torch.optim.Optimizer, rate: float) -> None:
    group = optimizer.param_groups[0]
    if isinstance(group["lr"], torch.Tensor):
        group["lr"].fill_(rate)
    else:
        group["lr"] = rate

"""Make a recipe's optimizer, and compute its learning rate from the step alone."""

import math
from collections.abc import Iterable
from typing import cast

import torch
from torch import nn

from bench.trial.recipe import Recipe, Schedule

WARM_UP = 0.25  # of the steps
CLASSES = {"adamw": torch.optim.AdamW, "adam": torch.optim.Adam, "sgd": torch.optim.SGD}


def one_cycle(step: int, steps: int) -> float:
    """Return the share of the peak learning rate: a linear rise, then a cosine decay to zero."""
    position = (step + 0.5) / steps
    if position < WARM_UP:
        return position / WARM_UP
    return (1 + math.cos(math.pi * (position - WARM_UP) / (1 - WARM_UP))) / 2


def lr_multiplier(schedule: Schedule, step: int, steps_per_epoch: int, epochs: int) -> float:
    """Return the learning rate's multiplier, in a closed form that leaves no state to save."""
    steps, factor = steps_per_epoch * epochs, schedule.factor or 1.0
    match schedule.use:
        case "one-cycle":
            return one_cycle(step, steps)
        case "cosine":
            return (1 + math.cos(math.pi * step / steps)) / 2
        case "step":
            return factor ** sum(step >= round(share * steps) for share in schedule.at)
        case "exponential":
            return factor ** (step // steps_per_epoch)
    return 1.0


def optimizer_for(
    weights: Iterable[nn.Parameter], recipe: Recipe, device: torch.device, *, replayed: bool
) -> torch.optim.Optimizer:
    """Make the optimizer. A replayed step (a CUDA graph) reads its learning rate from the GPU."""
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


def set_lr(optimizer: torch.optim.Optimizer, lr: float) -> None:
    group = optimizer.param_groups[0]
    if isinstance(group["lr"], torch.Tensor):
        group["lr"].fill_(lr)
    else:
        group["lr"] = lr

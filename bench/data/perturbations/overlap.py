"""Two objects in one image, as in MultiMNIST (Sabour, Frosst and Hinton 2017)."""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from bench.data.background import BLACK, Background
from bench.data.perturbations.contract import Levels, Perturbed, uniform, where_rows
from bench.data.perturbations.warp import move


@Levels(most=1)
def overlap(
    images: Tensor,
    level: Tensor,
    generator: torch.Generator,
    *,
    targets: Tensor,
    training: bool = False,
    shift: int = 4,
    apart: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0,
    background: Background = BLACK,
) -> Perturbed:
    """Add an image of another class, after moving each by up to `shift` pixels.

    With `apart`, the two are also moved that many pixels from each other, in a random direction.
    """
    labels, rows = targets.argmax(dim=1), torch.arange(len(images), device=images.device)
    if training:
        preference = uniform(level, generator, len(images)) - 2 * (labels[:, None] == labels)
        partner = preference.argmax(dim=1)
    else:
        # Neighbours pair off and each pair counts once, so that test examples are independent.
        partner = (rows ^ 1).clamp_max(len(images) - 1)
    paired = labels != labels[partner]

    offset = level.new_zeros(len(level), 2)
    if apart:
        angle = torch.pi * uniform(level, generator)
        offset = apart / 2 * torch.stack([angle.cos(), angle.sin()], dim=1)

    def moved(alone: Tensor, centre: Tensor) -> Tensor:
        x, y = (centre + uniform(level, generator, 2) * (shift + 0.499)).unbind(dim=1)
        return move(alone, x, y, Background(reflect=background.reflect))

    ink = background.removed(images)
    own, other = moved(ink, offset), moved(ink[partner], -offset) * paired.view(-1, 1, 1, 1)
    masks = background.restored(torch.stack([own, other], dim=1))
    off = level == 0
    return Perturbed(
        where_rows(off, images, background.restored(own + other).clamp(0, 1)),
        targets=where_rows(off, targets, torch.maximum(targets, targets[partner])),
        masks=where_rows(labels <= labels[partner], masks, masks.flip(1)),
        valid=off | (paired & (rows % 2 == 0)),
    )

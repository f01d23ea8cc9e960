"""Scale, shear, and all the affine changes at once."""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from bench.data.background import BLACK, Background
from bench.data.perturbed import Levels, Perturbed, uniform
from bench.data.warp import warp


@Levels("Change of size (fraction)", default=None, signed=True)
def scale(
    images: Tensor, level: Tensor, generator: torch.Generator, *, background: Background = BLACK
) -> Perturbed:
    """Enlarge or shrink by a factor of 1 + `level`."""
    factor = (1 + level.abs()) ** level.sign()
    scaled = warp(images, scale=factor, still=level == 0, background=background)
    return Perturbed(scaled, pose={"scale": factor})


@Levels("Shear (degrees)", default=None, most=80, signed=True)
def shear(
    images: Tensor, level: Tensor, generator: torch.Generator, *, background: Background = BLACK
) -> Tensor:
    """Slant sideways by `level` degrees."""
    return warp(images, shear=level, still=level == 0, background=background)


@Levels("Strength (1 = the full ranges)", most=2, drawn=False)
def affine(
    images: Tensor,
    level: Tensor,
    generator: torch.Generator,
    *,
    angle: float = 20,
    scale: Annotated[float, Field(ge=0, lt=0.5)] = 0.2,
    shear: Annotated[float, Field(ge=0, le=40)] = 12,
    shift: float = 5,
    background: Background = BLACK,
) -> Perturbed:
    """An affNIST-like transform: each part is drawn evenly from ± `level` times its range."""
    draws = (uniform(level, generator, 5) * level.abs()[:, None]).unbind(dim=1)
    x, y, turn, factor = draws[0] * shift, draws[1] * shift, draws[2] * angle, 1 + draws[3] * scale
    moved = warp(
        images,
        x=x,
        y=y,
        angle=turn,
        scale=factor,
        shear=draws[4] * shear,
        still=level == 0,
        background=background,
    )
    ranges = {"x": (x, shift), "y": (y, shift), "angle": (turn, angle), "scale": (factor, scale)}
    pose = {name: value for name, (value, extent) in ranges.items() if extent}
    return Perturbed(moved, pose=pose)

"""Scale, shear, and all the affine changes at once."""

from typing import Annotated, Literal

import torch
from pydantic import Field
from torch import Tensor

from bench.data.background import BLACK, Background
from bench.data.perturbations.contract import Levels, Perturbed, uniform
from bench.data.perturbations.warp import move, warp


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
    shift: float | Literal["free"] = 5,
    each_axis: bool = False,
    background: Background = BLACK,
) -> Perturbed:
    """An affNIST-like transform: each part is drawn evenly from ± `level` times its range.

    `each_axis` scales width and height apart. A `free` shift is any that keeps the ink in view.
    """
    draws = (uniform(level, generator, 5 + each_axis) * level.abs()[:, None]).unbind(dim=1)
    reach = 0 if shift == "free" else shift
    x, y, degrees, factor = (
        draws[0] * reach,
        draws[1] * reach,
        draws[2] * angle,
        1 + draws[3] * scale,
    )
    aspect = (1 + draws[5] * scale) / factor if each_axis else None
    moved = warp(
        images,
        x=x,
        y=y,
        angle=degrees,
        scale=factor,
        aspect=aspect,
        shear=draws[4] * shear,
        still=level == 0,
        background=background,
    )
    if shift == "free":
        ink, share = background.ink(moved), level.abs().clamp(max=1)
        x, y = (_within(ink.amax((1, 2 + n)) > 0, draws[n] / level.abs(), share) for n in (0, 1))
        moved = move(moved, x, y, background)
    size = factor if aspect is None else factor * aspect.sqrt()
    ranges = {"x": (x, shift), "y": (y, shift), "angle": (degrees, angle), "scale": (size, scale)}
    pose = {name: value for name, (value, extent) in ranges.items() if extent}
    return Perturbed(moved, pose=pose)


def _within(inked: Tensor, draw: Tensor, share: Tensor) -> Tensor:
    """Map draws of -1 to 1 to `share` of a shift that keeps `inked` `[B, length]` in view."""
    before, after = (side.int().argmax(dim=1) for side in (inked, inked.flip(1)))
    choice = ((draw.nan_to_num() + 1) / 2 * (before + after + 1)).floor()
    return ((choice.minimum(before + after) - before) * share).round()

"""Translation by whole pixels."""

import torch
from torch import Tensor

from bench.data.background import BLACK, Background
from bench.data.perturbations.contract import Levels, Perturbed, neighbours, uniform
from bench.data.perturbations.warp import move


@Levels("Shift (pixels on each axis)", default=None, whole=True, signed=True)
def shift(
    images: Tensor,
    level: Tensor,
    generator: torch.Generator,
    *,
    training: bool = False,
    background: Background = BLACK,
) -> Perturbed:
    """Move `level` pixels along a diagonal; in training, up to `level` on each axis."""
    # In training the levels are independent draws, so a neighbour's serves for the second axis.
    size = neighbours(level, generator) if training else level
    x, y = level.round(), torch.copysign(size, uniform(level, generator)).round()
    return Perturbed(move(images, x, y, background), pose={"x": x, "y": y})

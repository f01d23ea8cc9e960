"""Rotation, and the control for its blur."""

import torch
from torch import Tensor

from bench.data.background import BLACK, Background
from bench.data.perturbations.contract import Levels, Perturbed
from bench.data.perturbations.warp import warp


@Levels("Angle (degrees)", default=None, signed=True)
def rotate(
    images: Tensor,
    level: Tensor,
    generator: torch.Generator,
    *,
    back: bool = False,
    background: Background = BLACK,
) -> Perturbed:
    """Rotate by `level` degrees. With `back`, rotate back again, which leaves only the blur."""
    rotated = warp(images, angle=level, still=level == 0, background=background)
    if back:
        rotated = warp(rotated, angle=-level, still=level == 0, background=background)
    return Perturbed(rotated, pose={} if back else {"angle": level})

"""Rotation, and the control for its blur."""

import torch
from torch import Tensor

from bench.data.perturbed import Levels, Perturbed, where_rows
from bench.data.warp import warp


@Levels("Angle (degrees)", default=None, signed=True)
def rotate(
    images: Tensor, level: Tensor, generator: torch.Generator, *, back: bool = False
) -> Perturbed:
    """Turn by `level` degrees. With `back`, turn back again, which leaves only the blur."""
    turned = warp(images, angle=level)
    if back:
        turned = warp(turned, angle=-level)
    return Perturbed(where_rows(level == 0, images, turned), pose={} if back else {"angle": level})

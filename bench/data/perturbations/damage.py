"""Damage that leaves the pose alone."""

import torch
from torch import Tensor

from bench.data.background import BLACK, Background
from bench.data.perturbations.contract import Levels, uniform


@Levels("Noise (standard deviation)", default=None)
def noise(images: Tensor, level: Tensor, generator: torch.Generator) -> Tensor:
    """Add Gaussian noise of deviation `level`, clipped to [0, 1]."""
    draws = torch.randn(images.shape, generator=generator, device=images.device)
    return (images + level.view(-1, 1, 1, 1) * draws).clamp(0, 1)


@Levels("Side of the hidden square (pixels)", default=None, whole=True)
def occlude(
    images: Tensor, level: Tensor, generator: torch.Generator, *, background: Background = BLACK
) -> Tensor:
    """Hide a square of side `level`, centred in the middle third of the image."""
    side = level.abs().round()[:, None]

    def covered(length: int) -> Tensor:  # [B, length]
        start = (length / 2 + uniform(level, generator, 1) * length / 6 - side / 2).round()
        position = torch.arange(length, device=images.device)
        return (position >= start) & (position < start + side)

    rows, columns = covered(images.shape[2]), covered(images.shape[3])
    hidden = rows[:, None, :, None] & columns[:, None, None, :]
    return torch.where(hidden, background.like(images), images)

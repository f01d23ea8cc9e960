"""Images that hold none of the classes."""

import numpy as np
import torch
from torch import Tensor

from bench.data.perturbed import Levels, Perturbed, uniform, where_rows
from bench.data.scenes import OBJECTS, draw


@Levels("Share of the images", most=1)
def blank(
    images: Tensor, level: Tensor, generator: torch.Generator, *, targets: Tensor
) -> Perturbed:
    """A black image, with no class as its target."""
    return _replaced(images, targets, level, generator, torch.zeros_like(images))


@Levels("Share of the images", most=1)
def distractor(
    images: Tensor, level: Tensor, generator: torch.Generator, *, targets: Tensor
) -> Perturbed:
    """A drawn face, house, car or boat in place of the image, with no class as its target."""
    seed = torch.randint(2**31, (), generator=generator, device=generator.device)
    kinds, random = list(OBJECTS["different"].values()), np.random.RandomState(int(seed))
    size = (images.shape[2], images.shape[3])
    drawn = np.stack([draw(kinds[n % len(kinds)], size, random) for n in range(len(images))])
    return _replaced(
        images, targets, level, generator, torch.from_numpy(drawn)[:, None].to(images) / 255
    )


def _replaced(
    images: Tensor, targets: Tensor, level: Tensor, generator: torch.Generator, others: Tensor
) -> Perturbed:
    kept = uniform(level, generator).abs() >= level.abs()
    return Perturbed(where_rows(kept, images, others), targets=targets * kept[:, None])

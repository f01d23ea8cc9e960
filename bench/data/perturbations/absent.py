"""Images that hold none of the classes."""

import numpy as np
import torch
from torch import Tensor

from bench.data.background import BLACK, Background
from bench.data.perturbations.contract import Levels, Perturbed, uniform, where_rows
from bench.data.synthetic.scenes import OBJECTS, Camera, draw

# To train on nothing but such images would teach no class.
_share = Levels("Share of the images", most=1, drawn=False, in_training=0.5)


@_share
def blank(
    images: Tensor,
    level: Tensor,
    generator: torch.Generator,
    *,
    targets: Tensor,
    background: Background = BLACK,
) -> Perturbed:
    """Only the background, with no class as its target."""
    return _replaced(images, targets, level, generator, background.like(images).expand_as(images))


@_share
def distractor(
    images: Tensor,
    level: Tensor,
    generator: torch.Generator,
    *,
    targets: Tensor,
    background: Background = BLACK,
) -> Perturbed:
    """A drawn face, house, car or boat in place of the image, with no class as its target."""
    seed = torch.randint(2**31, (), generator=generator, device=generator.device)
    kinds, random = list(OBJECTS["different"].values()), np.random.RandomState(int(seed))
    camera = Camera((images.shape[2], images.shape[3]))
    drawn = np.stack([draw(kinds[n % len(kinds)], camera, random) for n in range(len(images))])
    ink = torch.from_numpy(drawn)[:, None].to(images) / 255
    return _replaced(images, targets, level, generator, background.inked(ink))


distractor.replayable = False  # type: ignore[attr-defined]  # it draws with NumPy


def _replaced(
    images: Tensor, targets: Tensor, level: Tensor, generator: torch.Generator, others: Tensor
) -> Perturbed:
    kept = uniform(level, generator).abs() >= level.abs()
    return Perturbed(where_rows(kept, images, others), targets=targets * kept[:, None])

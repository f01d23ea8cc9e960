"""The usual augmentation of small photographs."""

import torch
from torch import Generator, Tensor

from bench.data.background import BLACK, Background
from bench.data.perturbations.contract import Levels, Perturbed, uniform
from bench.data.perturbations.warp import move


@Levels("Padding (pixels)", default=4, whole=True, drawn=False)
def crop(
    images: Tensor,
    level: Tensor,
    generator: Generator,
    *,
    training: bool = False,
    background: Background = BLACK,
) -> Perturbed:
    """Pad by `level` pixels all round, and cut out the old size at a random place.

    In training, photographs are padded with black, as in the published recipes for CIFAR.
    """
    most = level.abs()[:, None]
    x, y = (uniform(level, generator, 2) * (most + 0.5)).round().clamp(-most, most).unbind(dim=1)
    fill = BLACK if training and background.reflect else background
    return Perturbed(move(images, x, y, fill), pose={"x": x, "y": y})


def random_crop(images: Tensor, size: tuple[int, ...], generator: Generator) -> Tensor:
    """Cut `[H, W]` pixels out of each image, at a random place. Images of that size are kept."""
    if images.shape[2:] == size:
        return images
    y, x = (
        torch.randint(own - kept + 1, (len(images),), generator=generator, device=images.device)
        for own, kept in zip(images.shape[2:], size, strict=True)
    )
    return move(images, -x, -y)[:, :, : size[0], : size[1]].contiguous()

"""How many parameters a baseline may have: as many as the CapsNet that it is compared with."""

from itertools import count
from typing import Literal, get_args

import torch
from torch import nn

from bench_models.capsnet import SIZES, CapsNet
from bench_models.contract import Backbone, ImageShape

Size = Literal["tiny", "compact", "paper"]


def count_parameters(*modules: nn.Module) -> int:
    return sum(parameter.numel() for module in modules for parameter in module.parameters())


def capsnet_parameters(
    image_shape: ImageShape, classes: int, size: Size, backbone: Backbone | None = None
) -> int:
    """Count the CapsNet's parameters without its decoder, and without allocating any."""
    with torch.device("meta"):
        twin = CapsNet(image_shape, classes, size=size, decoder=False, backbone=backbone)
        return count_parameters(twin)


def budget_for(
    image_shape: ImageShape,
    classes: int,
    size: Size,
    parameters: int | None,
    backbone: Backbone | None = None,
) -> int:
    """Return the CapsNet's parameter count, unless `parameters` gives another to match."""
    if parameters is not None and parameters < 1:
        raise ValueError(f"parameters must be at least 1, not {parameters}")
    return parameters or capsnet_parameters(image_shape, classes, size, backbone)


def check_count(built: int, asked: int) -> None:
    """Refuse a baseline whose parameter count is over 10% from the one that was asked for."""
    if abs(built - asked) > 0.1 * asked:
        raise ValueError(
            f"`parameters` asks for {asked:,}, but the nearest that this model can have is "
            f"{built:,}: choose another `size`, or another count"
        )


def check_size(image_shape: ImageShape, size: Size) -> None:
    """Refuse an unknown size, and images on which there is no CapsNet to match."""
    if size not in get_args(Size):
        raise ValueError(f"size must be one of {', '.join(get_args(Size))}, not {size!r}")
    _, height, width = image_shape
    smallest = next(side for side in count(1) if _fits(side, size))
    if min(height, width) < smallest:
        raise ValueError(
            f"{height}×{width} images are too small for a {size} CNN, which needs at least "
            f"{smallest}×{smallest}: use a larger canvas"
        )


def _fits(side: int, size: Size) -> bool:
    try:
        SIZES[size].grid(side, side)
    except ValueError:
        return False
    return True

"""Changes of brightness and contrast."""

from torch import Generator, Tensor

from bench.data.perturbations.contract import Levels


@Levels("Brightness added (share of white)", default=None, most=1, signed=True)
def brightness(images: Tensor, level: Tensor, generator: Generator) -> Tensor:
    """Add `level` to every pixel, and clip to [0, 1]."""
    return (images + level.view(-1, 1, 1, 1)).clamp(0, 1)


@Levels("Change of contrast (fraction)", default=None, most=1, signed=True)
def contrast(images: Tensor, level: Tensor, generator: Generator) -> Tensor:
    """Multiply each pixel's distance from its channel's mean by 1 + `level`, and clip to [0, 1]."""
    distance = images - images.mean(dim=(2, 3), keepdim=True)
    return (images + level.view(-1, 1, 1, 1) * distance).clamp(0, 1)

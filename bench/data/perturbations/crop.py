"""The usual augmentation of small photographs."""

from torch import Generator, Tensor

from bench.data.background import BLACK, Background
from bench.data.perturbations.contract import Levels, Perturbed, uniform
from bench.data.perturbations.warp import move


@Levels("Padding (pixels)", default=4, whole=True, drawn=False)
def crop(
    images: Tensor, level: Tensor, generator: Generator, *, background: Background = BLACK
) -> Perturbed:
    """Pad by `level` pixels all round, and cut out the old size at a random place."""
    most = level.abs()[:, None]
    x, y = (uniform(level, generator, 2) * (most + 0.5)).round().clamp(-most, most).unbind(dim=1)
    return Perturbed(move(images, x, y, background), pose={"x": x, "y": y})

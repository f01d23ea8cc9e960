"""Mirror images."""

from typing import Literal

from torch import Generator, Tensor

from bench.data.perturbations.contract import Levels, where_rows


@Levels(most=1, whole=True, drawn=False)
def flip(
    images: Tensor,
    level: Tensor,
    generator: Generator,
    *,
    axis: Literal["horizontal", "vertical"] = "horizontal",
    training: bool = False,
) -> Tensor:
    """Mirror every image; in training, each with a chance of one half."""
    mirrored = images.flip(-1 if axis == "horizontal" else -2)
    return where_rows(level > 0 if training else level != 0, mirrored, images)

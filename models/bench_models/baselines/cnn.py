"""The ordinary CNN: two blocks of convolution and pooling, then a dense layer."""

import math
from dataclasses import dataclass, replace

from bench_models.baselines.baseline import Baseline, Loss, Stages
from bench_models.baselines.blocks import Block, Dense, Pooling
from bench_models.baselines.budget import Size, check_size
from bench_models.channels import FEWEST, scaled
from bench_models.contract import ImageShape


@dataclass(frozen=True)
class Layout:
    """The channels and kernel sizes of the two blocks."""

    first: int
    first_kernel: int
    second: int
    second_kernel: int

    def scaled(self, scale: float, multiple: int = 1, fewest: int = FEWEST) -> "Layout":
        """Return the layout with `scale` times the channels."""
        first, second = (
            scaled(channels, scale, multiple=multiple, fewest=fewest)
            for channels in (self.first, self.second)
        )
        return replace(self, first=first, second=second)

    def blocks(self, colours: int, pooling: Pooling | None) -> tuple[Block, Block]:
        return (
            Block(colours, self.first, self.first_kernel, pooling),
            Block(self.first, self.second, self.second_kernel, pooling),
        )

    def side(self, pixels: int) -> int:
        """Return the length of an image's side after both blocks."""
        for kernel in (self.first_kernel, self.second_kernel):
            pixels = math.ceil((pixels - kernel + 1) / 2)
        return pixels

    def features(self, image_shape: ImageShape) -> int:
        """Count the numbers that leave the second block."""
        return self.second * self.side(image_shape[1]) * self.side(image_shape[2])


LAYOUTS = {
    "tiny": Layout(8, 5, 8, 3),
    "compact": Layout(8, 5, 24, 5),
    "paper": Layout(512, 5, 256, 5),  # the baseline in the code of Sabour et al. 2017
}


class CNN(Baseline):
    """Two convolutions with pooling and a dense layer, with as many parameters as the CapsNet.

    The three kinds of `pooling` have the same weights and shapes; `strided` keeps one corner of
    each window. `loss="margin"` scores each class with its own sigmoid and trains with the
    CapsNet's margin loss. `decoder` adds the CapsNet's decoder, weighed by `reconstruction`.
    `channel_scale` multiplies the channels of the convolutions, and `top_width` is the width of the
    dense layer. A suite's `match` chooses these two.
    """

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Size = "paper",
        pooling: Pooling = "max",
        loss: Loss = "softmax",
        decoder: bool = False,
        reconstruction: float = 0.0005,
        parameters: int | None = None,
        channel_scale: float = 1.0,
        top_width: int | None = None,
    ) -> None:
        check_size(image_shape, size)
        layout = LAYOUTS[size].scaled(channel_scale)

        def stages(width: int) -> Stages:
            return *layout.blocks(image_shape[0], pooling), Dense(
                layout.features(image_shape), width
            )

        super().__init__(
            image_shape, classes, stages, size, loss, decoder, reconstruction, parameters, top_width
        )

"""The CNN that forgets position: each feature map is pooled to a single number."""

from typing import Literal, get_args

from torch import Tensor, nn

from bench_models.baselines.baseline import Baseline, Loss, Stages
from bench_models.baselines.blocks import Block, Dense
from bench_models.baselines.budget import Size, check_size
from bench_models.capsnet import SIZES
from bench_models.contract import ImageShape

Design = Literal["deep", "large-kernel"]

# Of the three convolutions, whose kernels are 5, 3 and 3: a feature sees 20×20 pixels.
CHANNELS = {"tiny": (8, 8, 24), "compact": (8, 24, 64), "paper": (256, 256, 512)}


class GlobalPool(nn.Module):
    """[B, C, H, W] -> [B, C]: each map's maximum or mean, normalised within the image."""

    def __init__(self, channels: int, reduction: Literal["max", "average"]) -> None:
        super().__init__()
        self.reduction = reduction
        self.norm = nn.LayerNorm(channels)

    def forward(self, features: Tensor) -> Tensor:
        pooled = features.amax((2, 3)) if self.reduction == "max" else features.mean((2, 3))
        normalised: Tensor = self.norm(pooled)
        return normalised


class GlobalCNN(Baseline):
    """A CNN with global pooling, and as many parameters as the CapsNet.

    The `deep` design has three convolutions with max pooling, the last over the whole map, and two
    dense layers. `large-kernel` is the control of Gu, Tresp and Hu 2021: the CapsNet's own two
    convolutions, global average pooling and the classifier. It departs from theirs in widening the
    second convolution to meet the parameter count, and in normalising the pooled features.
    `loss`, `decoder` and `reconstruction` are those of `cnn`.
    """

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Size = "paper",
        design: Design = "deep",
        loss: Loss = "softmax",
        decoder: bool = False,
        reconstruction: float = 0.0005,
    ) -> None:
        check_size(image_shape, size)
        if design not in get_args(Design):
            raise ValueError(f"design must be one of {', '.join(get_args(Design))}, not {design!r}")
        colours = image_shape[0]
        padding = int(min(image_shape[1:]) < 17)  # or the third kernel would overhang its map

        def deep(width: int) -> Stages:
            first, second, third = CHANNELS[size]
            top = nn.Sequential(
                Block(second, third, 3, None, padding=padding),
                GlobalPool(third, "max"),
                Dense(third, width),
                Dense(width, width),
            )
            return Block(colours, first, 5, "max"), Block(first, second, 3, "max"), top

        def large_kernel(width: int) -> Stages:
            plan = SIZES[size]
            return (
                Block(colours, plan.channels, plan.kernel, None, stride=plan.stride),
                Block(plan.channels, width, plan.primary_kernel, "strided"),
                GlobalPool(width, "average"),
            )

        stages = deep if design == "deep" else large_kernel
        super().__init__(image_shape, classes, stages, size, loss, decoder, reconstruction)

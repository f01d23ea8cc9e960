"""The CNN that forgets position: each feature map is pooled to a single number."""

from typing import Literal, cast, get_args

from torch import Tensor, nn

from bench_models.baselines.baseline import Baseline, Loss, Stages
from bench_models.baselines.blocks import Block, Dense, initialise
from bench_models.baselines.budget import Size, budget_for, check_size
from bench_models.baselines.cnn import Layout
from bench_models.capsnet import SIZES
from bench_models.channels import scaled
from bench_models.contract import ImageShape
from bench_models.kernels import skippable
from bench_models.layers.conv import conv_max, convolve

Design = Literal["deep", "large-kernel"]

# The two pooled blocks, and the channels of the 5×5 convolution after them. Each of its features
# sees 28×28 pixels.
LAYOUTS = {
    "tiny": (Layout(8, 5, 8, 3), 24),
    "compact": (Layout(8, 5, 16, 3), 96),
    "paper": (Layout(256, 5, 256, 3), 512),
}


class GlobalPool(nn.Module):
    """[B, C, H, W] -> [B, C]: each map's maximum or mean, normalised within the image."""

    def __init__(self, channels: int, reduction: Literal["max", "average"]) -> None:
        super().__init__()
        self.reduction = reduction
        self.norm = nn.LayerNorm(channels)

    def forward(self, features: Tensor) -> Tensor:
        if self.reduction == "max":  # of equal values the first gets the gradient, as when fused
            pooled = features.flatten(2).max(dim=2).values
        else:
            pooled = features.mean((2, 3))
        normalised: Tensor = self.norm(pooled)
        return normalised


class PooledTop(nn.Sequential):
    """A convolution, its global maximum and a dense layer, with the first two fused if possible."""

    def forward(self, features: Tensor) -> Tensor:
        conv, pool, dense = self
        fusable = skippable(pool, GlobalPool) and cast(GlobalPool, pool).reduction == "max"
        maxima = conv_max(conv, features, None, relu=False) if fusable else None
        top: Tensor = dense(pool(convolve(conv, features) if maxima is None else maxima))
        return top


class GlobalCNN(Baseline):
    """A CNN with global pooling, and as many parameters as the CapsNet.

    The `deep` design has three convolutions with max pooling, the last over the whole map, and a
    dense layer. `large-kernel` is the control of Gu, Tresp and Hu 2021: the CapsNet's own two
    convolutions, global average pooling and the classifier. It departs from theirs in widening the
    second convolution to meet the parameter count, and in normalising the pooled features.
    The other options are those of `cnn`.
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
        parameters: int | None = None,
        channel_scale: float = 1.0,
        top_width: int | None = None,
    ) -> None:
        check_size(image_shape, size)
        if design not in get_args(Design):
            raise ValueError(f"design must be one of {', '.join(get_args(Design))}, not {design!r}")
        colours = image_shape[0]
        layout, third = LAYOUTS[size]
        # Small images make a small budget, of which the dense layer needs its share.
        budget = budget_for(image_shape, classes, size, parameters)
        third = min(third, max(int(0.6 * budget) // (layout.second * 5 * 5), 1))
        layout, third = layout.scaled(channel_scale), scaled(third, channel_scale)
        # Small images are also padded, or there would be a single position to pool over.
        padding = min(2, max(0, (8 - layout.side(min(image_shape[1:]))) // 2))

        def deep(width: int) -> Stages:
            conv = nn.Conv2d(layout.second, third, 5, padding=padding)
            initialise(conv.weight, conv.bias)
            top = PooledTop(conv, GlobalPool(third, "max"), Dense(third, width))
            return *layout.blocks(colours, "max"), top

        def large_kernel(width: int) -> Stages:
            twin = SIZES[size]
            channels = scaled(twin.channels, channel_scale)
            return (
                Block(colours, channels, twin.kernel, None, stride=twin.stride),
                Block(channels, width, twin.primary_kernel, "strided"),
                GlobalPool(width, "average"),
            )

        stages = deep if design == "deep" else large_kernel
        super().__init__(
            image_shape, classes, stages, size, loss, decoder, reconstruction, parameters, top_width
        )
        self.has_dense_top = design == "deep"

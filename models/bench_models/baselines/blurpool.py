"""The anti-aliased CNN of Zhang 2019, "Making convolutional networks shift-invariant again"."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.baselines.baseline import Baseline, Loss, Stages
from bench_models.baselines.blocks import Dense
from bench_models.baselines.budget import Size, check_size
from bench_models.baselines.cnn import LAYOUTS
from bench_models.contract import ImageShape


class BlurPool(nn.Module):
    """A 2×2 maximum at every position, a [1, 2, 1] binomial blur, and every second value.

    Takes features that are not negative. The border is padded with zeros where Zhang reflects it,
    so that the output has the shape that plain max pooling gives, on maps of any size.
    """

    kernel: Tensor  # [C, 1, 3, 3]

    def __init__(self, channels: int) -> None:
        super().__init__()
        taps = torch.tensor([1.0, 2.0, 1.0]) / 4
        kernel = (taps[:, None] * taps).repeat(channels, 1, 1, 1)
        self.register_buffer("kernel", kernel, persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        maxima = F.max_pool2d(features, 2, stride=1, padding=1)  # [B, C, H + 1, W + 1]
        return F.conv2d(maxima[:, :, 1:, 1:], self.kernel, None, 2, 1, groups=len(self.kernel))


class BlurPoolCNN(Baseline):
    """`cnn` with a blur before each subsampling, so that small shifts matter less (Zhang 2019)."""

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Size = "paper",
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
            first, second = layout.blocks(image_shape[0], None)
            return (
                nn.Sequential(first, BlurPool(layout.first)),
                nn.Sequential(second, BlurPool(layout.second)),
                Dense(layout.features(image_shape), width),
            )

        super().__init__(
            image_shape, classes, stages, size, loss, decoder, reconstruction, parameters, top_width
        )

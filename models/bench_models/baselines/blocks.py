"""The convolutional and dense layers of the baselines."""

from typing import Literal, get_args

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.layers.conv import conv_max, convolve
from bench_models.layers.linear import Linear

Pooling = Literal["max", "average", "strided"]


def initialise(weight: Tensor, bias: Tensor | None) -> None:
    """Set weights that keep the signal's scale through a ReLU (He et al. 2015), and zero bias."""
    if not weight.is_meta:  # as when a width is sought, where a draw is slow and gives nothing
        nn.init.kaiming_normal_(weight)
    if bias is not None:
        nn.init.zeros_(bias)


def max_pool(features: Tensor) -> Tensor:
    """Take each 2×2 window's maximum. An odd last row or column is a window of its own."""
    if features.requires_grad or features.shape[2] % 2 or features.shape[3] % 2:
        return F.max_pool2d(features, 2, ceil_mode=True)
    # Three times as fast, because it does not record where each maximum was.
    rows = torch.maximum(features[:, :, 0::2], features[:, :, 1::2])
    return torch.maximum(rows[..., 0::2], rows[..., 1::2])


class Block(nn.Module):
    """An unpadded convolution and a ReLU, then one of three ways to halve the map, or none."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int, pooling: Pooling | None, *, stride: int = 1
    ) -> None:
        super().__init__()
        if pooling not in (*get_args(Pooling), None):
            choices = ", ".join(get_args(Pooling))
            raise ValueError(f"pooling must be one of {choices}, not {pooling!r}")
        self.pooling = pooling
        stride = 2 if pooling == "strided" else stride
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride)
        initialise(self.conv.weight, self.conv.bias)

    def forward(self, features: Tensor) -> Tensor:
        if self.pooling == "max":
            if (fused := conv_max(self.conv, features, 2, relu=True)) is not None:
                return fused
            return max_pool(convolve(self.conv, features)).relu()  # cheaper in this order
        features = convolve(self.conv, features).relu_()
        return F.avg_pool2d(features, 2, ceil_mode=True) if self.pooling == "average" else features


class Dense(Linear):
    """A linear layer and a ReLU, on everything but the batch axis."""

    def reset_parameters(self) -> None:
        initialise(self.weight, self.bias)

    def forward(self, features: Tensor) -> Tensor:
        return super().forward(features.movedim(1, -1).flatten(1)).relu()  # no copy: channels last

"""Convolutions that pick the fastest way to compute themselves."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.layers.kernels.direct import DirectConv
from bench_models.layers.kernels.eligible import skippable, tunable
from bench_models.layers.kernels.pooled import ConvMax
from bench_models.layers.kernels.simd import LANES, SHORT
from bench_models.layers.kernels.tiles import BLOCK
from bench_models.layers.kernels.winograd import WinogradConv

WIDEST_DIRECT = 1 << 17  # weights; the direct kernels need them all to stay in cache


class Conv(nn.Conv2d):
    """An unpadded, square `nn.Conv2d` with an optional ReLU, and the same parameters.

    The tuned paths give their result in channels-last memory format.
    """

    def __init__(
        self, channels: int, outputs: int, kernel: int, stride: int = 1, *, relu: bool = False
    ) -> None:
        super().__init__(channels, outputs, kernel, stride)
        self.relu = relu

    def forward(self, images: Tensor) -> Tensor:
        # A subclass may compute its weight on each reading, as a parametrization does.
        tuned = type(self) is Conv and _suits_kernels(self, images, margin=0)
        if tuned and self._suits_winograd(images):
            grid: Tensor = WinogradConv.apply(images.permute(0, 2, 3, 1), self.weight) + self.bias
            result = grid.permute(0, 3, 1, 2)
        elif tuned and _suits_direct(self.weight, LANES):
            pixels = images.permute(0, 2, 3, 1)
            grid = DirectConv.apply(pixels, self.weight, self.bias, self.stride[0], self.relu)
            return torch.permute(grid, (0, 3, 1, 2))
        else:
            result = super().forward(images)
        return result.relu() if self.relu else result

    def _suits_winograd(self, images: Tensor) -> bool:
        outputs, channels, taps, _ = self.weight.shape
        return (
            self.stride[0] == 2
            and 5 <= taps <= 9  # fewer save little, and more amplify rounding too much
            and channels % BLOCK == outputs % BLOCK == 0
            and min(images.shape[2:]) >= taps + 4  # under 3×3 outputs, most of a tile is wasted
        )


def conv_max(module: nn.Module, images: Tensor, window: int | None, *, relu: bool) -> Tensor | None:
    """A convolution, max pooling and an optional ReLU at once; None if no kernel suits.

    Without a `window` the whole map is pooled. Rows and columns left over make smaller windows.
    """
    if not tunable() or not skippable(module, nn.Conv2d):
        return None
    conv = cast(nn.Conv2d, module)
    margin = _side(conv.padding)
    if margin is None or conv.stride != (1, 1):
        return None
    if not (_suits_kernels(conv, images, margin) and _suits_direct(conv.weight, SHORT)):
        return None
    if margin:
        images = F.pad(images, [margin] * 4)
    grid = ConvMax.apply(images.permute(0, 2, 3, 1), conv.weight, conv.bias, window, relu)
    return torch.permute(grid, (0, 3, 1, 2))


def _suits_direct(weight: Tensor, lanes: int) -> bool:
    return weight.numel() <= WIDEST_DIRECT and len(weight) % lanes == 0


def _suits_kernels(conv: nn.Conv2d, images: Tensor, margin: int) -> bool:
    """Whether this is a square, dense convolution with a bias and `margin` zeros all round.

    Kernels check nothing, so malformed images and settings are left for torch to explain.
    """
    weight, bias = conv.weight, conv.bias
    return (
        bias is not None
        and tunable(images, weight, bias)
        and (conv.padding, conv.padding_mode) == ((margin, margin), "zeros")
        and (conv.dilation, conv.groups) == ((1, 1), 1)
        and bool(_side(conv.stride))
        and images.dim() == weight.dim() == 4
        and bias.shape == weight.shape[:1]
        and images.shape[1] == weight.shape[1]
        and weight.shape[2] == weight.shape[3] <= min(images.shape[2:]) + 2 * margin
    )


def _side(setting: object) -> int | None:
    """The n of a setting (n, n), if it is a whole number and not negative."""
    match setting:
        case (int(rows), int(columns)) if rows == columns >= 0:
            return rows
    return None

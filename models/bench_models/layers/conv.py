"""Convolutions that pick the fastest way to compute themselves."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.layers.kernels.direct import DirectConv
from bench_models.layers.kernels.launch import tunable
from bench_models.layers.kernels.pooled import ConvMax
from bench_models.layers.kernels.simd import LANES, SHORT
from bench_models.layers.kernels.tiles import BLOCK
from bench_models.layers.kernels.winograd import WinogradConv

WIDEST_DIRECT = 1 << 17  # weights; the direct kernels need them all to stay in cache
HOOKS = ("forward_pre", "forward", "backward_pre", "backward")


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
        if self._suits_winograd(images):
            grid: Tensor = WinogradConv.apply(images.permute(0, 2, 3, 1), self.weight) + self.bias
            result = grid.permute(0, 3, 1, 2)
        elif self._suits_direct(images):
            pixels = images.permute(0, 2, 3, 1)
            grid = DirectConv.apply(pixels, self.weight, self.bias, self.stride[0], self.relu)
            return torch.permute(grid, (0, 3, 1, 2))
        else:
            result = super().forward(images)
        return result.relu() if self.relu else result

    def _suits_direct(self, images: Tensor) -> bool:
        narrow = self.weight.numel() <= WIDEST_DIRECT
        return narrow and self.out_channels % LANES == 0 and _suits_kernels(self, images)

    def _suits_winograd(self, images: Tensor) -> bool:
        taps = self.kernel_size[0]
        return (
            self.stride[0] == 2
            and 5 <= taps <= 9  # fewer save little, and more amplify rounding too much
            and self.in_channels % BLOCK == self.out_channels % BLOCK == 0
            and _suits_kernels(self, images)
            and min(images.shape[2:]) >= taps + 4  # under 3×3 outputs, most of a tile is wasted
        )


def conv_max(conv: nn.Conv2d, images: Tensor, window: int | None, *, relu: bool) -> Tensor | None:
    """A square convolution, max pooling and an optional ReLU at once; None if no kernel suits.

    Without a `window` the whole map is pooled. Rows and columns left over make smaller windows.
    """
    if conv.weight.numel() > WIDEST_DIRECT or conv.out_channels % SHORT or conv.stride != (1, 1):
        return None
    if any(getattr(conv, f"_{kind}_hooks") for kind in HOOKS):  # they expect `conv` to be called
        return None
    if margin := int(conv.padding[0]):
        images = F.pad(images, [margin] * 4)
    if not _suits_kernels(conv, images):
        return None
    grid = ConvMax.apply(images.permute(0, 2, 3, 1), conv.weight, conv.bias, window, relu)
    return torch.permute(grid, (0, 3, 1, 2))


def _suits_kernels(conv: nn.Conv2d, images: Tensor) -> bool:
    """Kernels check nothing, so malformed images are left for torch to explain."""
    return (
        conv.bias is not None
        and conv.weight.shape == (conv.out_channels, conv.in_channels, *conv.kernel_size)
        and len(conv.bias) == conv.out_channels
        and tunable(images, conv.weight, conv.bias)
        and images.dim() == 4
        and images.shape[1] == conv.in_channels
        and min(images.shape[2:]) >= conv.kernel_size[0]
    )

"""A convolution that picks the fastest way to compute itself."""

import torch
from torch import Tensor, nn

from bench_models.layers.kernels.direct import DirectConv
from bench_models.layers.kernels.launch import tunable
from bench_models.layers.kernels.simd import LANES
from bench_models.layers.kernels.tiles import BLOCK
from bench_models.layers.kernels.winograd import WinogradConv

WIDEST_DIRECT = 1 << 17  # weights; the direct kernel needs them all to stay in cache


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

    def _suits_kernels(self, images: Tensor) -> bool:
        """Kernels check nothing, so malformed images are left for torch to explain."""
        return (
            self.bias is not None
            and self.weight.shape == (self.out_channels, self.in_channels, *self.kernel_size)
            and len(self.bias) == self.out_channels
            and tunable(images, self.weight, self.bias)
            and images.dim() == 4
            and images.shape[1] == self.in_channels
            and min(images.shape[2:]) >= self.kernel_size[0]
        )

    def _suits_direct(self, images: Tensor) -> bool:
        narrow = self.weight.numel() <= WIDEST_DIRECT
        return narrow and self.out_channels % LANES == 0 and self._suits_kernels(images)

    def _suits_winograd(self, images: Tensor) -> bool:
        taps = self.kernel_size[0]
        return (
            self.stride[0] == 2
            and 5 <= taps <= 9  # fewer save little, and more amplify rounding too much
            and self.in_channels % BLOCK == self.out_channels % BLOCK == 0
            and self._suits_kernels(images)
            and min(images.shape[2:]) >= taps + 4  # under 3×3 outputs, most of a tile is wasted
        )

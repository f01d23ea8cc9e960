"""A convolution that picks the fastest way to compute itself."""

from torch import Tensor, nn

from bench_models.layers.kernels.direct import DirectConv
from bench_models.layers.kernels.launch import tunable
from bench_models.layers.kernels.simd import LANES
from bench_models.layers.kernels.winograd import BLOCK, WinogradConv

WIDEST_DIRECT = 1 << 17  # weights; more than these fall out of cache, and torch's blocking wins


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
            return grid.permute(0, 3, 1, 2)
        else:
            result = super().forward(images)
        return result.relu() if self.relu else result

    def _suits_kernels(self, images: Tensor) -> bool:
        """Kernels check nothing, so malformed images are left for torch to explain."""
        return (
            self.bias is not None
            and tunable(images, self.weight, self.bias)
            and images.dim() == 4
            and images.shape[1] == self.in_channels
            and min(images.shape[2:]) >= self.kernel_size[0]
        )

    def _suits_direct(self, images: Tensor) -> bool:
        narrow = self.weight.numel() <= WIDEST_DIRECT
        return narrow and self.out_channels % LANES == 0 and self._suits_kernels(images)

    def _suits_winograd(self, images: Tensor) -> bool:
        return (
            self.stride[0] == 2
            and 5 <= self.kernel_size[0] <= 9
            and self.in_channels % BLOCK == self.out_channels % BLOCK == 0
            and self._suits_kernels(images)
            and min(images.shape[2:])
            >= self.kernel_size[0] + 4  # under 3×3 outputs, a tile saves too little
        )

"""Convolutions that pick the fastest way to compute themselves."""

from typing import cast

from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.kernels import (
    BLOCK,
    LANES,
    SHORT,
    SMALLEST_TILE,
    TERMS,
    ConvMax,
    DirectConv,
    WinogradConv,
    can_use_kernel,
    skippable,
)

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
        if type(self) is Conv and _suits_kernels(self, images, margin=0):
            bias = cast(Tensor, self.bias)
            return conv2d(images, self.weight, bias, self.stride[0], relu=self.relu)
        result = super().forward(images)
        return result.relu() if self.relu else result


def conv2d(images: Tensor, weight: Tensor, bias: Tensor, stride: int, *, relu: bool) -> Tensor:
    """Compute an unpadded convolution and an optional ReLU, by the fastest path that suits."""
    tuned = _suits_operands(images, weight, bias, margin=0)
    result: Tensor
    if tuned and _suits_winograd(weight, stride, images, margin=0):
        result = WinogradConv.apply(images, weight, bias, stride)
    elif tuned and _suits_direct(weight, LANES):
        return cast(Tensor, DirectConv.apply(images, weight, bias, stride, relu))
    else:
        result = F.conv2d(images, weight, bias, stride)
    return result.relu() if relu else result


def convolve(module: nn.Module, images: Tensor) -> Tensor:
    """Compute `module(images)`, by the Toom-Cook kernel if it is an `nn.Conv2d` that suits it."""
    conv, margin = cast(nn.Conv2d, module), _margin(module, images)
    if margin is None or not _suits_winograd(conv.weight, conv.stride[0], images, margin):
        return cast(Tensor, module(images))
    operands = _padded(images, margin), conv.weight, conv.bias
    return cast(Tensor, WinogradConv.apply(*operands, conv.stride[0]))


def conv_max(module: nn.Module, images: Tensor, window: int | None, *, relu: bool) -> Tensor | None:
    """Run a convolution, max pooling and an optional ReLU in one kernel. None if none suits.

    Without a `window` the whole map is pooled. Rows and columns left over make smaller windows.
    """
    conv, margin = cast(nn.Conv2d, module), _margin(module, images)
    if margin is None or conv.stride != (1, 1) or not _suits_direct(conv.weight, SHORT):
        return None
    operands = _padded(images, margin), conv.weight, conv.bias
    return cast(Tensor, ConvMax.apply(*operands, window, relu))


def _margin(module: nn.Module, images: Tensor) -> int | None:
    """Return the padding of an `nn.Conv2d` that a kernel may replace, and otherwise None."""
    if not can_use_kernel() or not skippable(module, nn.Conv2d):
        return None
    conv = cast(nn.Conv2d, module)
    margin = _side(conv.padding)
    return margin if margin is not None and _suits_kernels(conv, images, margin) else None


def _padded(images: Tensor, margin: int) -> Tensor:
    return F.pad(images, [margin] * 4) if margin else images


def _suits_winograd(weight: Tensor, stride: int, images: Tensor, margin: int) -> bool:
    outputs, channels, taps, _ = weight.shape
    return (
        (stride == 2 or (stride == 1 and weight.numel() > WIDEST_DIRECT))
        and -(-taps // stride) in TERMS
        and channels % BLOCK == outputs % BLOCK == 0
        and min(images.shape[2:]) + 2 * margin >= taps + stride * (SMALLEST_TILE - 1)
    )


def _suits_direct(weight: Tensor, lanes: int) -> bool:
    return weight.numel() <= WIDEST_DIRECT and weight.shape[0] % lanes == 0


def _suits_kernels(conv: nn.Conv2d, images: Tensor, margin: int) -> bool:
    """Tell whether this is a square, dense convolution with a bias and `margin` zeros all round."""
    return (
        conv.bias is not None
        and _suits_operands(images, conv.weight, conv.bias, margin)
        and (conv.padding, conv.padding_mode) == ((margin, margin), "zeros")
        and (conv.dilation, conv.groups) == ((1, 1), 1)
        and bool(_side(conv.stride))
    )


def _suits_operands(images: Tensor, weight: Tensor, bias: Tensor, margin: int) -> bool:
    """Kernels check nothing, so malformed tensors are left for torch to explain."""
    return (
        can_use_kernel(images, weight, bias)
        and images.dim() == weight.dim() == 4
        and bias.shape == weight.shape[:1]
        and images.shape[1] == weight.shape[1]
        and weight.shape[2] == weight.shape[3] <= min(images.shape[2:]) + 2 * margin
    )


def _side(setting: object) -> int | None:
    """Return the n of a setting (n, n), if it is a whole number and not negative."""
    match setting:
        case (int(rows), int(columns)) if rows == columns >= 0:
            return rows
    return None

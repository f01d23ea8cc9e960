"""Convolutions that pick the fastest way to compute themselves."""

from typing import cast

import torch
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
    note,
    obstacle,
    skippable,
)

WIDEST_DIRECT = 1 << 17  # weights; the direct kernels need them all to stay in cache
# Filters of zeros may fill a kernel's last vector or block. It gains until they multiply its work
# by this much. The direct kernel has too small a lead for any.
WINOGRAD_GROWTH, POOLED_GROWTH = 1.6, 2
_REPLACED = "it is a subclass, or has a hook or a parametrization"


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
        reason = _unfit_layer(self, images, 0) if type(self) is Conv else _REPLACED
        if not reason:
            bias = cast(Tensor, self.bias)
            return conv2d(images, self.weight, bias, self.stride[0], relu=self.relu)
        note(reason=reason)
        result = super().forward(images)
        return result.relu() if self.relu else result


def conv2d(images: Tensor, weight: Tensor, bias: Tensor, stride: int, *, relu: bool) -> Tensor:
    """Compute an unpadded convolution and an optional ReLU, by the fastest path that suits."""
    reason = _unfit_operands(images, weight, bias, margin=0)
    if not reason and _suits_winograd(weight, stride, images, margin=0):
        result = _winograd(images, weight, bias, stride)
    elif reason := reason or _unfit_for_direct(weight, LANES, growth=1):
        note(reason=reason)
        result = F.conv2d(images, weight, bias, stride)
    else:
        note("direct convolution")
        return cast(Tensor, DirectConv.apply(images, weight, bias, stride, relu))
    return result.relu() if relu else result


def convolve(module: nn.Module, images: Tensor) -> Tensor:
    """Compute `module(images)`, by the Toom-Cook kernel if it is an `nn.Conv2d` that suits it."""
    conv, (margin, reason) = cast(nn.Conv2d, module), _margin(module, images)
    if reason or not _suits_winograd(conv.weight, conv.stride[0], images, margin):
        note(
            reason=reason or "its shape suits neither max pooling's kernel nor Toom-Cook's",
            layer=conv,
        )
        return cast(Tensor, module(images))
    bias = cast(Tensor, conv.bias)
    return _winograd(_padded(images, margin), conv.weight, bias, conv.stride[0], conv)


def conv_max(module: nn.Module, images: Tensor, window: int | None, *, relu: bool) -> Tensor | None:
    """Run a convolution, max pooling and an optional ReLU in one kernel. None if none suits.

    Without a `window` the whole map is pooled. Rows and columns left over make smaller windows.
    """
    conv, (margin, reason) = cast(nn.Conv2d, module), _margin(module, images)
    if reason or conv.stride != (1, 1) or _unfit_for_direct(conv.weight, SHORT, POOLED_GROWTH):
        return None
    note("convolution with max pooling", layer=conv)
    filters = _widened(conv.weight, cast(Tensor, conv.bias), SHORT)
    return _narrowed(
        ConvMax.apply(_padded(images, margin), *filters, window, relu), len(conv.weight)
    )


def _winograd(
    images: Tensor, weight: Tensor, bias: Tensor, stride: int, layer: nn.Module | None = None
) -> Tensor:
    note("Toom-Cook convolution", layer=layer)
    result = WinogradConv.apply(images, *_widened(weight, bias, BLOCK), stride)
    return _narrowed(result, len(weight))


def _widened(weight: Tensor, bias: Tensor, multiple: int) -> tuple[Tensor, Tensor]:
    """Add filters of zeros, until their number is a multiple of this."""
    if more := -len(weight) % multiple:
        return F.pad(weight, (0, 0, 0, 0, 0, 0, 0, more)), F.pad(bias, (0, more))
    return weight, bias


def _narrowed(maps: Tensor, channels: int) -> Tensor:
    if maps.shape[1] == channels:
        return maps
    return maps[:, :channels].clone(memory_format=torch.channels_last)


def _growth(count: int, multiple: int) -> float:
    """Return the factor by which a count grows when it is rounded up to a multiple."""
    return (count + -count % multiple) / count


def _margin(module: nn.Module, images: Tensor) -> tuple[int, str]:
    """Return the padding of an `nn.Conv2d`, and the reason if no kernel may replace it."""
    if reason := obstacle(images):
        return 0, reason
    if not skippable(module, nn.Conv2d):
        return 0, _REPLACED
    margin = _side(cast(nn.Conv2d, module).padding) or 0
    return margin, _unfit_layer(cast(nn.Conv2d, module), images, margin)


def _padded(images: Tensor, margin: int) -> Tensor:
    return F.pad(images, [margin] * 4) if margin else images


def _suits_winograd(weight: Tensor, stride: int, images: Tensor, margin: int) -> bool:
    outputs, channels, taps, _ = weight.shape
    return (
        (stride == 2 or (stride == 1 and weight.numel() > WIDEST_DIRECT))
        and -(-taps // stride) in TERMS
        and channels % BLOCK == 0
        and _growth(outputs, BLOCK) <= WINOGRAD_GROWTH
        and min(images.shape[2:]) + 2 * margin >= taps + stride * (SMALLEST_TILE - 1)
    )


def _unfit_for_direct(weight: Tensor, lanes: int, growth: float) -> str:
    if weight.numel() > WIDEST_DIRECT:
        return f"it has over {WIDEST_DIRECT:,} weights, in a shape that Toom-Cook does not take"
    if _growth(len(weight), lanes) > growth:
        return f"its {len(weight)} filters don't fill vectors of {lanes}"
    return ""


def _unfit_layer(conv: nn.Conv2d, images: Tensor, margin: int) -> str:
    """Say why this is not a dense convolution with a bias and `margin` zeros all round, if so."""
    if conv.bias is None:
        return "it has no bias"
    if (conv.padding, conv.padding_mode) != ((margin, margin), "zeros") or not _side(conv.stride):
        return "its padding or stride is not one that the kernels take"
    if (conv.dilation, conv.groups) != ((1, 1), 1):
        return "it has dilation or groups"
    return _unfit_operands(images, conv.weight, conv.bias, margin)


def _unfit_operands(images: Tensor, weight: Tensor, bias: Tensor, margin: int) -> str:
    """Kernels check nothing, so malformed tensors are left for torch to explain."""
    if reason := obstacle(images, weight, bias):
        return reason
    fits = (
        images.dim() == weight.dim() == 4
        and bias.shape == weight.shape[:1]
        and images.shape[1] == weight.shape[1]
        and weight.shape[2] == weight.shape[3] <= min(images.shape[2:]) + 2 * margin
    )
    return "" if fits else "the kernels take square filters, and a batch of images that fit them"


def _side(setting: object) -> int | None:
    """Return the n of a setting (n, n), if it is a whole number and not negative."""
    match setting:
        case (int(rows), int(columns)) if rows == columns >= 0:
            return rows
    return None

"""Move every image of a batch by a transform of its own, on the batch's device."""

import torch
import torch.nn.functional as F
from torch import Tensor


def warp(
    images: Tensor,
    *,
    angle: Tensor | None = None,
    scale: Tensor | None = None,
    shear: Tensor | None = None,
    x: Tensor | None = None,
    y: Tensor | None = None,
    mode: str = "bilinear",
) -> Tensor:
    """Shear, scale and turn about the centre, then move right by `x` and down by `y` pixels.

    Each is `[B]`. Angles are in degrees, anticlockwise, so 90 is `torch.rot90`. The rest is black.
    """
    batch, _, height, width = images.shape
    zero = images.new_zeros(batch)
    angle, shear, x, y = (zero if part is None else part for part in (angle, shear, x, y))
    shrink = 1 if scale is None else 1 / scale
    cos, sin = angle.deg2rad().cos() * shrink, angle.deg2rad().sin() * shrink
    slant = shear.deg2rad().tan()

    # Where each output pixel comes from: the inverse transform, in grid_sample's units.
    units = 2 / width, 2 / height
    from_across = torch.stack([(cos + slant * sin) * units[0], sin * units[1]], dim=-1)
    from_down = torch.stack([(slant * cos - sin) * units[0], cos * units[1]], dim=-1)
    across = torch.arange(width, device=images.device) - (width - 1) / 2 - x[:, None]
    down = torch.arange(height, device=images.device) - (height - 1) / 2 - y[:, None]
    columns = (across[:, :, None] * from_across[:, None]).flatten(1)  # [B, W * 2]
    rows = (down[:, :, None] * from_down[:, None]).repeat(1, 1, width)  # [B, H, W * 2]
    grid = (rows + columns[:, None]).view(batch, height, width, 2)
    return F.grid_sample(images, grid, mode=mode, align_corners=False).clamp_(0, 1)


def move(images: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Move by the nearest whole number of pixels, so that nothing blurs."""
    return warp(images, x=x.round(), y=y.round(), mode="nearest")

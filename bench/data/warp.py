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
    columns = across[:, None, None, :] * from_across[:, :, None, None]  # [B, 2, 1, W]
    rows = down[:, None, :, None] * from_down[:, :, None, None]  # [B, 2, H, 1]
    grid = (rows + columns).permute(0, 2, 3, 1)
    return F.grid_sample(images, grid, align_corners=False).clamp_(0, 1)


def move(images: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """Move by the nearest whole number of pixels, so that nothing blurs. It copies whole rows."""
    batch, channels, height, width = images.shape
    x, y = x.round().long().clamp(-width, width)[:, None], y.round().long()[:, None]
    rows = torch.arange(height, device=images.device) - y  # [B, H]: where each comes from
    columns = torch.arange(width, device=images.device) - x
    planes = torch.arange(batch * channels, device=images.device).view(batch, channels, 1)
    starts = (planes * height + rows.clamp(0, height - 1)[:, None]) * width - x[:, None] + width
    moved = F.pad(images.flatten(), (width, width)).unfold(0, width, 1)[starts]
    moved *= ((rows >= 0) & (rows < height)).to(images)[:, None, :, None]
    return moved.mul_(((columns >= 0) & (columns < width)).to(images)[:, None, None, :])

"""Move every image of a batch by a transform of its own, on the batch's device."""

import torch
import torch.nn.functional as F
from torch import Tensor

from bench.data.background import BLACK, Background
from bench.data.perturbations.contract import where_rows

AT_ONCE = 2**24  # values: larger batches are sampled in parts, since a grid is twice its images


def warp(
    images: Tensor,
    *,
    angle: Tensor | None = None,
    scale: Tensor | None = None,
    aspect: Tensor | None = None,
    shear: Tensor | None = None,
    x: Tensor | None = None,
    y: Tensor | None = None,
    still: Tensor | None = None,
    background: Background = BLACK,
) -> Tensor:
    """Shear, scale and rotate about the centre, then move right by `x` and down by `y` pixels.

    Each is `[B]`. Angles are in degrees, anticlockwise, so 90 is `torch.rot90`. The object's own
    height grows `aspect` times more than its width. Images that are `still` keep their values.
    """
    batch, _, height, width = images.shape
    zero = images.new_zeros(batch)
    angle, shear, x, y = (zero if part is None else part for part in (angle, shear, x, y))
    shrink = 1 if scale is None else 1 / scale
    cos, sin = angle.deg2rad().cos() * shrink, angle.deg2rad().sin() * shrink
    slant = shear.deg2rad().tan()

    # Where each output pixel comes from: the inverse transform, in grid_sample's units.
    units = 2 / width, 2 / height
    low_cos, low_sin = (cos, sin) if aspect is None else (cos / aspect, sin / aspect)
    from_across = torch.stack([(cos + slant * low_sin) * units[0], low_sin * units[1]], dim=-1)
    from_down = torch.stack([(slant * low_cos - sin) * units[0], low_cos * units[1]], dim=-1)
    across = torch.arange(width, device=images.device) - (width - 1) / 2 - x[:, None]
    down = torch.arange(height, device=images.device) - (height - 1) / 2 - y[:, None]
    columns = across[:, None, None, :] * from_across[:, :, None, None]  # [B, 2, 1, W]
    rows = down[:, None, :, None] * from_down[:, :, None, None]  # [B, 2, H, 1]

    def sampled(part: slice) -> Tensor:
        grid = (rows[part] + columns[part]).permute(0, 2, 3, 1)
        signed, padding = (
            background.removed(images[part]),
            "reflection" if background.reflect else "zeros",
        )
        moved = F.grid_sample(signed, grid, padding_mode=padding, align_corners=False)
        moved = background.restored(moved).clamp_(0, 1)
        return moved if still is None else where_rows(still[part], images[part], moved)

    if images.numel() <= AT_ONCE:
        return sampled(slice(None))
    warped, step = torch.empty_like(images), max(AT_ONCE // images[0].numel(), 1)
    for start in range(0, batch, step):
        warped[start : start + step] = sampled(slice(start, start + step))
    return warped


def move(images: Tensor, x: Tensor, y: Tensor, background: Background = BLACK) -> Tensor:
    """Move by the nearest whole number of pixels, so that nothing blurs. It copies whole rows."""
    batch, channels, height, width = images.shape
    x, y = x.round().long()[:, None], y.round().long()[:, None]
    x = x if background.reflect else x.clamp(-width, width)
    rows = torch.arange(height, device=images.device) - y  # [B, H]: where each comes from
    columns = torch.arange(width, device=images.device) - x
    if background.reflect:
        rows, columns = _mirrored(rows, height), _mirrored(columns, width)
        source = (rows[:, :, None] * width + columns[:, None, :]).view(batch, 1, -1)
        return images.flatten(2).gather(2, source.expand(-1, channels, -1)).view(images.shape)
    planes = torch.arange(batch * channels, device=images.device).view(batch, channels, 1)
    starts = (planes * height + rows.clamp(0, height - 1)[:, None]) * width - x[:, None] + width
    runs = F.pad(images.flatten(), (width, width)).unfold(0, width, 1)
    moved = runs.index_select(0, starts.flatten()).view(images.shape)
    down = ((rows >= 0) & (rows < height)).to(images)[:, None, :, None]
    across = ((columns >= 0) & (columns < width)).to(images)[:, None, None, :]
    moved.mul_(down).mul_(across)
    return moved if background.is_black else moved + background.like(images) * (1 - down * across)


def _mirrored(places: Tensor, length: int) -> Tensor:
    """Reflect places beyond the edge back inside, as grid_sample does: -1 is 0, and -2 is 1."""
    folded = places % (2 * length)
    return torch.minimum(folded, 2 * length - 1 - folded)

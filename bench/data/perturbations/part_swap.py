"""Cut an object into four tiles and put them back in the wrong places."""

from functools import cache
from itertools import permutations
from typing import Annotated

import torch
import torch.nn.functional as F
from pydantic import Field
from torch import Tensor

from bench.data.background import BLACK, Background
from bench.data.perturbations.contract import Levels, Perturbed, uniform, where_rows

MOST_SWAPS = 3


@Levels("Swaps of two tiles", most=MOST_SWAPS, whole=True)
def part_swap(
    images: Tensor,
    level: Tensor,
    generator: torch.Generator,
    *,
    targets: Tensor,
    training: bool = False,
    gap: Annotated[int, Field(ge=0)] = 2,
    share: Annotated[float, Field(gt=0, le=0.5)] = 0.2,
    ordered: bool = False,
    background: Background = BLACK,
) -> Perturbed:
    """Make `level` swaps among four tiles. The control has the same gaps and no swap.

    In training a `share` of the images is swapped and loses its class, and as many get the gaps
    alone. `ordered` shows the control in place of the swap.
    """
    swaps = level.abs().ceil().long().clamp(max=MOST_SWAPS)
    table, counts = _on_device(training, images.device)
    pick = ((uniform(level, generator) + 1) / 2 * counts[swaps]).long()
    orders, unswapped = table[swaps, pick], table[0, :1].expand(len(images), 4)
    if training and not ordered:
        # A batch is in random order, so its first rows are a random sample. Only they are cut.
        count = min(round(share * len(images)), len(images) // 2)
        rows = torch.arange(len(images), device=images.device)
        first, orders = (
            images[: 2 * count],
            where_rows(rows < count, orders, unswapped)[: 2 * count],
        )
        cutter = _Cutter(first, gap, background)
        shown = cutter.arrange(orders)
        changed = F.pad(
            _differ(shown, cutter.arrange(unswapped[: 2 * count])), (0, len(images) - len(first))
        )
        shown = where_rows(swaps == 0, images, torch.cat([shown, images[len(first) :]]))
        return Perturbed(shown, targets=targets * ~changed[:, None])

    cutter = _Cutter(images, gap, background)
    control, swapped = cutter.arrange(unswapped), cutter.arrange(orders)
    changed = _differ(swapped, control)
    control = where_rows(swaps == 0, images, control)
    valid = changed | (swaps == 0)
    if ordered:
        return Perturbed(control, valid=valid)
    shown = where_rows(changed, swapped, control)
    return Perturbed(shown, targets=targets * ~changed[:, None], control=control, valid=valid)


def _differ(a: Tensor, b: Tensor) -> Tensor:
    return (a - b).abs().flatten(1).sum(dim=1) > 0


def arrangements(swaps: int, *, training: bool) -> list[tuple[int, ...]]:
    """List the orders of tiles that take this many swaps. Training and tests get a half each."""
    orders = [order for order in permutations(range(4)) if _fewest_swaps(order) == swaps]
    if swaps == 0:
        return orders
    return orders[: len(orders) // 2] if training else orders[len(orders) // 2 :]


def _fewest_swaps(order: tuple[int, ...]) -> int:
    tiles, swaps = list(order), 0
    for place in range(len(tiles)):
        if tiles[place] != place:
            tiles[tiles.index(place)], tiles[place] = tiles[place], place
            swaps += 1
    return swaps


@cache
def _on_device(training: bool, device: torch.device) -> tuple[Tensor, Tensor]:
    """The orders for each number of swaps, padded to `[4, most, 4]`, and how many each has."""
    groups = [arrangements(swaps, training=training) for swaps in range(MOST_SWAPS + 1)]
    most = max(map(len, groups))
    table = [(group * most)[:most] for group in groups]
    return torch.tensor(table, device=device), torch.tensor(list(map(len, groups)), device=device)


class _Cutter:
    """Cuts each image through the middle of its ink, so that every tile holds a part."""

    def __init__(self, images: Tensor, gap: int, background: Background) -> None:
        self.images, ink = images, background.ink(images)
        self.rows, self.columns = (_Axis(ink.sum((1, n)) > 0, gap) for n in (3, 2))
        rows, columns = self.rows, self.columns
        self.in_tile = (
            rows.in_tile.to(images)[:, None, :, None] * columns.in_tile.to(images)[:, None, None, :]
        )
        was_cut = (
            rows.was_cut.to(images)[:, None, :, None] * columns.was_cut.to(images)[:, None, None, :]
        )
        cleared = torch.maximum(was_cut, self.in_tile)
        self.rest = images * (1 - cleared)
        if not background.is_black:
            self.rest = self.rest + background.like(images) * (cleared - self.in_tile)

    def arrange(self, order: Tensor) -> Tensor:
        """Show tile `order[:, n]` in place n; places are numbered in reading order."""
        images, rows, columns = self.images, self.rows, self.columns
        width = images.shape[3]
        corners = (rows.start + order // 2 * rows.tile) * width  # [B, 4], in the source
        corners = corners + columns.start + order % 2 * columns.tile
        # For the left and the right tile, where each row of the result starts in the source.
        left, right = (corners.gather(1, 2 * rows.half + n) + rows.offset * width for n in (0, 1))
        source = torch.addcmul(
            left[:, :, None] + columns.offset[:, None],
            (right - left)[:, :, None],
            columns.half[:, None],
        )
        tiles = images.flatten(2).gather(
            2, source.flatten(1)[:, None].expand(-1, images.shape[1], -1)
        )
        return torch.addcmul(self.rest, tiles.view(images.shape), self.in_tile)


class _Axis:
    """Where the two tiles lie along one axis, before and after they are moved apart."""

    def __init__(self, inked: Tensor, gap: int) -> None:  # inked [B, length]
        length = inked.shape[1]
        position = torch.arange(length, device=inked.device)
        first = torch.where(inked, position, length).amin(dim=1, keepdim=True)
        last = torch.where(inked, position, 0).amax(dim=1, keepdim=True)
        self.tile = ((last - first + 2) // 2).clamp(1, max(length // 2, 1))
        spare = length - 2 * self.tile
        self.start = torch.minimum(first, spare)
        self.was_cut = (position >= self.start) & (position < self.start + 2 * self.tile)

        # The gap narrows where the ink would otherwise leave the image, or cover uncut ink.
        room = (spare * (last - first < 2 * self.tile)).clamp(max=gap)
        shown_at = torch.minimum((self.start - room // 2).clamp(min=0), spare - room)
        self.half = (position >= shown_at + self.tile + room).long()
        offset = position - shown_at - self.half * (self.tile + room)
        # With no room at all, every tile loses its rim instead, or seams would give a swap away.
        rim = ((room == 0) & (self.tile > 2) & (gap > 0)).long()
        self.in_tile = (offset >= rim) & (offset < self.tile - rim)
        self.offset = offset * self.in_tile

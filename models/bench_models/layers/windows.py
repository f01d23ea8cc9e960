"""The windows that a convolutional capsule layer cuts from a map of children.

Windows are the rows of a batch, by position and then by image, and lie last in memory.
"""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor


@dataclass(frozen=True)
class Windows:
    height: int  # of the map
    width: int
    kernel: int
    stride: int
    device: torch.device

    def __post_init__(self) -> None:
        if min(self.height, self.width) < self.kernel:
            raise ValueError(
                f"{self.height}×{self.width} capsules are too few for a kernel of {self.kernel}"
            )

    @property
    def grid(self) -> tuple[int, int]:
        """The rows and columns of windows."""
        down, across = (
            (side - self.kernel) // self.stride + 1 for side in (self.height, self.width)
        )
        return down, across

    @property
    def overlap(self) -> float:
        """How many windows see a child, on average over those that any sees."""
        rows, columns = (
            n * self.kernel / ((n - 1) * min(self.stride, self.kernel) + self.kernel)
            for n in self.grid
        )
        return rows * columns

    @cached_property
    def _cells(self) -> Tensor:
        """The index of the map's cell at each place of each window, [kernel² × windows]."""
        cells = torch.arange(self.height * self.width, device=self.device).view(self.height, -1)
        cut = cells.unfold(0, self.kernel, self.stride).unfold(1, self.kernel, self.stride)
        return cut.permute(2, 3, 0, 1).flatten()

    def cut(self, maps: Tensor) -> Tensor:
        """Cut maps [B, H, W, types, d] into windows [windows × B, kernel² × types, d]."""
        taken = maps.permute(1, 2, 3, 4, 0).flatten(0, 1).contiguous().index_select(0, self._cells)
        taken = torch.unflatten(taken, 0, (self.kernel**2, -1))  # [K, P, T, d, B]
        return taken.permute(0, 2, 3, 1, 4).flatten(3).flatten(0, 1).contiguous().permute(2, 0, 1)

    def as_maps(self, rows: Tensor) -> Tensor:
        """Rearrange [windows × B, ...] as [B, rows, columns, ...]."""
        return torch.unflatten(rows, 0, (*self.grid, -1)).movedim(2, 0)

    def add_up(self, values: Tensor) -> Tensor:
        """Sum each child's values over its windows.

        It maps [B, rows, columns, kernel² × types, K] to [B, H × W × types, K].
        """
        batch, size = len(values), values.shape[-1]
        places = values.flatten(1, 2).flatten(2).unflatten(2, (self.kernel**2, -1)).transpose(1, 2)
        cells = values.new_zeros(batch, self.height * self.width, places.shape[-1])
        return cells.index_add(1, self._cells, places.flatten(1, 2)).view(batch, -1, size)

    def share(self, logits: Tensor) -> Tensor:
        """Take each child's softmax over the parents of all its windows, [windows × B, I, J]."""
        (count, children, parents), places = logits.shape, self.kernel**2
        positions = self.grid[0] * self.grid[1]
        logits = logits.permute(1, 2, 0).reshape(places, children // places, parents, positions, -1)
        weights = (logits - self._over_windows(logits.detach().amax(dim=2), "amax")).exp()
        shares = weights * self._over_windows(weights.sum(dim=2), "sum").reciprocal()
        return shares.reshape(children, parents, count).permute(2, 0, 1)

    def _over_windows(self, values: Tensor, how: str) -> Tensor:
        """Take the maximum or the sum of each child's entries: [K, T, P, B] -> [K, T, 1, P, B]."""
        rows = values.transpose(1, 2).flatten(0, 1).flatten(1)  # [K × P, T × B]
        cells = rows.new_zeros(self.height * self.width, rows.shape[1])
        if how == "sum":
            cells = cells.index_add(0, self._cells, rows)
        else:
            index = self._cells[:, None].expand_as(rows)
            cells = cells.scatter_reduce(0, index, rows, how, include_self=False)
        places, types, positions, _ = values.shape
        back = cells.index_select(0, self._cells).view(places, positions, types, -1)
        return back.transpose(1, 2).contiguous()[:, :, None]

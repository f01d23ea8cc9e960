"""The windows that a convolutional capsule layer cuts from a map of children.

Windows are the rows of a batch, by position and then by image, and lie last in memory. All
places in the padding refer to one further cell, after those of the map, which holds zeros.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from bench_models.cached import cached
from bench_models.kernels import WindowSoftmax, can_use_kernel, first_entries, whole_vectors


@dataclass(frozen=True)
class Windows:
    height: int  # of the map
    width: int
    kernel: int
    stride: int
    device: torch.device
    padding: int = 0

    def __post_init__(self) -> None:
        if min(self.height, self.width) + 2 * self.padding < self.kernel:
            raise ValueError(
                f"{self.height}×{self.width} capsules are too few for a kernel of {self.kernel}"
            )

    @property
    def grid(self) -> tuple[int, int]:
        """The rows and columns of windows."""
        down, across = (
            (side + 2 * self.padding - self.kernel) // self.stride + 1
            for side in (self.height, self.width)
        )
        return down, across

    @property
    def overlap(self) -> float:
        """The places of all windows, divided by the cells of the map that any window sees.

        Without padding, that is how many windows see a child on average.
        """

        def along(windows: int, side: int) -> float:
            starts = range(-self.padding, windows * self.stride - self.padding, self.stride)
            seen = {start + place for start in starts for place in range(self.kernel)}
            return windows * self.kernel / len(seen & set(range(side)))

        return along(self.grid[0], self.height) * along(self.grid[1], self.width)

    @property
    def _area(self) -> int:
        return self.height * self.width

    @cached
    def _cells(self) -> Tensor:
        """The index of the map's cell at each place of each window, [kernel² × windows]."""
        cells = torch.arange(self._area, device=self.device).view(self.height, -1)
        cells = F.pad(cells, [self.padding] * 4, value=self._area)
        cut = cells.unfold(0, self.kernel, self.stride).unfold(1, self.kernel, self.stride)
        return cut.permute(2, 3, 0, 1).flatten()

    def cut(self, maps: Tensor) -> Tensor:
        """Cut maps [B, H, W, types, d] into windows [windows × B, kernel² × types, d]."""
        cells = maps.permute(1, 2, 3, 4, 0).flatten(0, 1)
        if self.padding:
            cells = torch.cat([cells, torch.zeros_like(cells[:1])])
        _, types, dim, batch = cells.shape
        entries = torch.arange(types * dim, device=self.device)[:, None]
        index = self._cells.view(self.kernel**2, 1, -1) * (types * dim) + entries  # [K, T × d, P]
        taken = cells.contiguous().view(-1, batch).index_select(0, index.flatten())
        return taken.view(self.kernel**2 * types, dim, -1).permute(2, 0, 1)

    def as_maps(self, rows: Tensor) -> Tensor:
        """Rearrange [windows × B, ...] as [B, rows, columns, ...]."""
        return torch.unflatten(rows, 0, (*self.grid, -1)).movedim(2, 0)

    def add_up(self, values: Tensor) -> Tensor:
        """Sum each child's values over its windows.

        It maps [B, rows, columns, kernel² × types, K] to [B, H × W × types, K].
        """
        batch, size = len(values), values.shape[-1]
        places = values.flatten(1, 2).flatten(2).unflatten(2, (self.kernel**2, -1)).transpose(1, 2)
        cells = values.new_zeros(batch, self._area + 1, places.shape[-1])
        sums = cells.index_add(1, self._cells, places.flatten(1, 2))
        return sums[:, : self._area].reshape(batch, -1, size)

    def share(self, logits: Tensor) -> Tensor:
        """Take each child's softmax over the parents of all its windows, [windows × B, I, J]."""
        (count, children, parents), places = logits.shape, self.kernel**2
        positions = self.grid[0] * self.grid[1]
        logits = logits.permute(1, 2, 0).reshape(places, children // places, parents, positions, -1)
        if can_use_kernel(logits):
            cells = self._cells.contiguous()
            shares: Tensor = WindowSoftmax.apply(whole_vectors(logits), cells, self._area)
            shares = first_entries(shares, logits.shape[-1])
        else:
            weights = (logits - self._over_windows(logits.detach().amax(dim=2), "amax")).exp()
            shares = weights * self._over_windows(weights.sum(dim=2), "sum").reciprocal()
        if self.padding:  # an absent child has no couplings
            shares = shares * (self._cells < self._area).view(places, 1, 1, positions, 1)
        return shares.reshape(children, parents, count).permute(2, 0, 1)

    def _over_windows(self, values: Tensor, how: str) -> Tensor:
        """Take the maximum or the sum of each child's entries: [K, T, P, B] -> [K, T, 1, P, B]."""
        rows = values.transpose(1, 2).flatten(0, 1).flatten(1)  # [K × P, T × B]
        cells = rows.new_zeros(self._area + 1, rows.shape[1])
        if how == "sum":
            cells = cells.index_add(0, self._cells, rows)
        else:
            index = self._cells[:, None].expand_as(rows)
            cells = cells.scatter_reduce(0, index, rows, how, include_self=False)
        places, types, positions, _ = values.shape
        back = cells.index_select(0, self._cells).view(places, positions, types, -1)
        return back.transpose(1, 2).contiguous()[:, :, None]

"""What one routed layer did with a batch: its children, its couplings and its parents."""

from dataclasses import dataclass

import torch
from torch import Tensor

from bench_models.contract import Routed
from bench_models.layers.windows import Windows
from bench_models.votes import Votes


@dataclass(frozen=True)
class RoutedLayer:
    """One entry of `Output.routed_layers`.

    Children are ordered by row, then column, then type. A convolutional layer has `windows`: each
    tensor of its `routed` then has [B, rows, columns] in place of the batch, and its couplings
    list the children of one window.
    """

    children: Tensor  # [B, I, d]: the poses that entered the layer
    routed: Routed
    grid: tuple[int, int] = (1, 1)  # the children's rows and columns
    activations: Tensor | None = None  # [B, I]: the children's, if they are not their lengths
    votes: Votes | None = None
    windows: Windows | None = None

    @staticmethod
    def of(votes: Votes, routed: Routed, grid: tuple[int, int] = (1, 1)) -> "RoutedLayer":
        """Describe a layer from what its routing took and gave."""
        return RoutedLayer(votes.children, routed, grid, votes=votes)

    @property
    def presence(self) -> Tensor:
        """How active each child is, [B, I]."""
        if self.activations is not None:
            return self.activations
        if self.votes is not None:
            return self.votes.activations
        length: Tensor = torch.linalg.vector_norm(self.children, dim=-1)
        return length

    @property
    def couplings(self) -> Tensor | None:
        """The last iteration's couplings, or None if the routing reports none."""
        routed = self.routed
        if routed.couplings is None and routed.history:
            return routed.history[-1]
        return routed.couplings

    def by_row(self, values: Tensor) -> Tensor:
        """Arrange a value of each child, [B, I], like the couplings without their last axis."""
        if self.windows is None:
            return values
        maps = values.reshape(len(values), *self.grid, -1, 1)
        return self.windows.as_maps(self.windows.cut(maps))[..., 0]

    def to_children(self, values: Tensor) -> Tensor:
        """Give each child the mean of its parents' values, weighted by its couplings.

        It maps [B, parents, K] to [B, I, K], with the parents in the order in which the next layer
        has them as children. A child that couples to no parent gets zeros.
        """
        if (couplings := self.couplings) is None:
            raise ValueError("this layer's routing reports no couplings")
        values = torch.cat([values, torch.ones_like(values[..., :1])], dim=-1)
        values = values.reshape(*couplings.shape[:-2], couplings.shape[-1], -1)
        sums = couplings.to(values) @ values
        if self.windows is not None:
            sums = self.windows.add_up(sums)
        return sums[..., :-1] / sums[..., -1:].clamp_min(1e-30)

"""Routed layers that share their matrices over positions."""

import math

import torch
from torch import Tensor, nn

from bench_models.contract import Routed, Routing, RoutingShape
from bench_models.kernels import POSE, SIDE
from bench_models.layers.capsules import CHILD_DIM, RoutedCapsules
from bench_models.layers.windows import Windows
from bench_models.matrix_votes import MatrixVotes
from bench_models.routed_layer import RoutedLayer
from bench_models.routing.dynamic import Dynamic
from bench_models.routing.names import make_routing
from bench_models.votes import Votes


class RoutedMatrices(nn.Module):
    """A routed layer whose poses are 4×4 matrices, which vote through other 4×4 matrices.

    With `coordinates`, the children of one type share their matrices over `shape.grid`, and each
    adds its row and column, from 0 to 1, to the top of its votes' last column.
    """

    offsets: Tensor | None  # [I, 16]

    def __init__(
        self, shape: RoutingShape, routing: Routing | str, *, coordinates: bool = False
    ) -> None:
        super().__init__()
        self.shape = shape
        self.positions = math.prod(shape.grid) if coordinates else 1
        types = shape.children // self.positions
        self.routing = make_routing(routing, shape)
        # A routing that sums its votes would saturate on those that suit one that `averages` them.
        growth = shape.children ** (0.75 if coordinates else 0.5) * math.sqrt(SIDE) / shape.parents
        scale = 1 if getattr(self.routing, "averages", False) else 1 / growth
        self.weight = nn.Parameter(scale * torch.randn(types, shape.parents, SIDE, SIDE))
        offsets = torch.zeros(*shape.grid, shape.children // math.prod(shape.grid), SIDE, SIDE)
        rows, columns = ((torch.arange(side) + 0.5) / side for side in shape.grid)
        offsets[..., 0, -1], offsets[..., 1, -1] = rows[:, None, None], columns[:, None]
        added = scale * offsets.view(-1, POSE) if coordinates else None
        self.register_buffer("offsets", added, persistent=False)

    def forward(
        self, children: Tensor, activations: Tensor | None = None, windows: Windows | None = None
    ) -> tuple[Votes, Routed]:
        matrices = self.weight.repeat(self.positions, 1, 1, 1)
        votes = MatrixVotes(children, matrices, activations, windows, self.offsets)
        return votes, self.routing(votes)


class ConvCapsules(nn.Module):
    """A convolution of capsules: `parents` types, each routed from a window of `types`.

    It takes poses [B, H, W, types, child_dim] and activations [B, H, W, types], or else their
    lengths. Each tensor of its `Routed` has [B, rows, columns] in place of the batch. With
    `matrices`, poses are flat 4×4 matrices, whatever the dimensions say. `padding` surrounds the
    map with absent children, whose poses and activations are zero.
    """

    def __init__(
        self,
        types: int,
        parents: int,
        routing: Routing | str = Dynamic,
        *,
        kernel: int = 3,
        stride: int = 1,
        padding: int = 0,
        child_dim: int = CHILD_DIM,
        dim: int = CHILD_DIM,
        matrices: bool = False,
    ) -> None:
        super().__init__()
        if min(types, parents, kernel, stride, child_dim, dim) < 1:
            raise ValueError("every size of a ConvCapsules must be at least 1")
        if padding not in range(kernel):  # or a window would hold no child
            raise ValueError(f"padding must be a number from 0 to {kernel - 1}, not {padding!r}")
        self.types, self.kernel, self.stride, self.padding = types, kernel, stride, int(padding)
        dims = (POSE, POSE) if matrices else (child_dim, dim)
        self.shape = RoutingShape(
            kernel * kernel * types, parents, *dims, (kernel, kernel), convolutional=True
        )
        self.layer = (RoutedMatrices if matrices else RoutedCapsules)(self.shape, routing)

    def grid(self, height: int, width: int) -> tuple[int, int]:
        """Return the rows and columns of parents on a map of this size."""
        return Windows(
            height, width, self.kernel, self.stride, torch.device("cpu"), self.padding
        ).grid

    def forward(self, poses: Tensor, activations: Tensor | None = None) -> Routed:
        if poses.shape[3:] != (wanted := (self.types, self.shape.child_dim)):
            raise ValueError(
                f"expected poses [B, H, W, {wanted[0]}, {wanted[1]}], not {[*poses.shape]}"
            )
        windows = self._windows(poses)
        present = None if activations is None else windows.cut(activations[..., None])[..., 0]
        routed: Routed = self.layer(windows.cut(poses), present, windows)[1]
        return Routed(
            windows.as_maps(routed.poses),
            windows.as_maps(routed.activations),
            None if routed.couplings is None else windows.as_maps(routed.couplings),
            tuple(map(windows.as_maps, routed.history)),
        )

    def describe(
        self, routed: Routed, poses: Tensor, activations: Tensor | None = None
    ) -> RoutedLayer:
        """Make the entry for `Output.routed_layers`, from `forward`'s result and inputs."""
        present = None if activations is None else activations.flatten(1)
        grid = poses.shape[1], poses.shape[2]
        return RoutedLayer(poses.flatten(1, 3), routed, grid, present, windows=self._windows(poses))

    def _windows(self, poses: Tensor) -> Windows:
        _, height, width, *_ = poses.shape
        return Windows(height, width, self.kernel, self.stride, poses.device, self.padding)

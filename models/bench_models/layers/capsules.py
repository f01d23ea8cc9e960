"""Capsule layers: primary capsules made from feature maps, and routed layers above them."""

import math

import torch
from torch import Tensor, nn

from bench_models.contract import Output, Routed, Routing, RoutingShape
from bench_models.layers.conv import Conv
from bench_models.layers.squash import squash
from bench_models.layers.windows import Windows
from bench_models.routed_layer import RoutedLayer
from bench_models.routing.dynamic import Dynamic
from bench_models.routing.names import make_routing
from bench_models.votes import Votes

CHILD_DIM = 8  # of primary and hidden capsules
CLASS_DIM = 16
CLASS_GAIN = 0.4
PAPER_CLASSES = 10  # with more, the class layer is scaled to start and learn as it does with these


def as_capsules(maps: Tensor, dim: int) -> Tensor:
    """Cut maps [B, types × dim, rows, columns] into squashed capsules [B, I, dim].

    The capsules are ordered by row, then column, then type.
    """
    return squash(maps.permute(0, 2, 3, 1).flatten(1).unflatten(1, (-1, dim)))


def vote_scale_for(classes: int) -> float:
    """Return the default `RoutingShape.vote_scale` of a layer of class capsules."""
    return max(1.0, classes / PAPER_CLASSES)


class PrimaryCapsules(nn.Module):
    """An unpadded convolution from feature maps [B, channels, H, W] to capsules [B, I, dim]."""

    def __init__(
        self, channels: int, types: int = 32, dim: int = CHILD_DIM, kernel: int = 9, stride: int = 2
    ) -> None:
        super().__init__()
        self.types, self.dim = types, dim
        self.conv = Conv(channels, types * dim, kernel, stride)
        nn.init.kaiming_normal_(self.conv.weight)

    def grid(self, height: int, width: int) -> tuple[int, int]:
        """Return the rows and columns of capsules on maps of this size."""
        kernel, stride = self.conv.kernel_size[0], self.conv.stride[0]
        if min(height, width) < kernel:
            raise ValueError(f"{height}×{width} maps are too small for a kernel of {kernel}")
        return (height - kernel) // stride + 1, (width - kernel) // stride + 1

    def count(self, height: int, width: int) -> int:
        return math.prod(self.grid(height, width)) * self.types

    def forward(self, features: Tensor) -> Tensor:
        return as_capsules(self.conv(features), self.dim)


class RoutedCapsules(nn.Module):
    """Transformation matrices, and a routing algorithm that combines the votes that they make.

    Under uniform routing, a parent's input starts out about `gain` times as long as a child. The
    fixed factor `shape.vote_scale` is kept outside `weight`: Adam moves a weight by about the
    learning rate whatever its size, so large weights would hardly learn.
    """

    def __init__(
        self,
        shape: RoutingShape,
        routing: Routing | str,
        *,
        shared: bool = False,
        gain: float = 1.0,
    ) -> None:
        super().__init__()
        # Independent votes add up like a random walk; those of one shared matrix partly line up.
        growth = shape.children ** (0.75 if shared else 0.5)
        deviation = gain * shape.parents / (growth * math.sqrt(shape.parent_dim))
        size = (1 if shared else shape.children, shape.child_dim, shape.parents, shape.parent_dim)
        self.shape, self.vote_scale = shape, shape.vote_scale
        self.weight = nn.Parameter(deviation / self.vote_scale * torch.randn(size))
        self.routing = make_routing(routing, shape)

    def forward(
        self, children: Tensor, activations: Tensor | None = None, windows: Windows | None = None
    ) -> tuple[Votes, Routed]:
        matrices = self.weight if self.vote_scale == 1 else self.vote_scale * self.weight
        votes = Votes(children, matrices, activations, windows)
        return votes, self.routing(votes)


class ClassCapsules(nn.Module):
    """One capsule for each class, routed from `children` capsules [B, I, child_dim].

    `grid` is theirs, for a routing that uses positions. A model can return this layer's Output.
    """

    def __init__(
        self,
        children: int,
        classes: int,
        routing: Routing | str = Dynamic,
        *,
        child_dim: int = CHILD_DIM,
        dim: int = CLASS_DIM,
        grid: tuple[int, int] = (1, 1),
        shared: bool = False,
    ) -> None:
        super().__init__()
        self.shape = RoutingShape(children, classes, child_dim, dim, grid, vote_scale_for(classes))
        self.layer = RoutedCapsules(self.shape, routing, shared=shared, gain=CLASS_GAIN)

    def forward(self, children: Tensor, activations: Tensor | None = None) -> Output:
        if children.shape[1:] != (wanted := (self.shape.children, self.shape.child_dim)):
            raise ValueError(
                f"expected children [B, {wanted[0]}, {wanted[1]}], not {[*children.shape]}"
            )
        votes, routed = self.layer(children, activations)
        top = RoutedLayer.of(votes, routed, self.shape.grid)
        return Output.of_capsules([top], {"second": children})

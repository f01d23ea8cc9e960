"""A capsule network that is equivariant to rotation, after Lenssen, Fey and Libuschewski 2018.

A child capsule is the R orientations of one type of feature at one position, so rotating the image
shifts its entries cyclically. Its transformation matrices are circulant and the same at every
position, so its votes shift in the same way. Dot products and lengths don't notice such a shift.
A routing that uses nothing else therefore gives class capsules that shift too, and whose lengths
stay the same.
"""

import math
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from bench_models.contract import Batch, ImageShape, Output, Routed, Routing, RoutingShape
from bench_models.decoder import Decoder
from bench_models.layers.capsules import CLASS_GAIN, as_capsules, vote_scale_for
from bench_models.layers.group_conv import GroupConv, circulant
from bench_models.losses import capsule_loss, check_reconstruction
from bench_models.routed_layer import RoutedLayer
from bench_models.routing.dynamic import Dynamic
from bench_models.routing.names import make_routing
from bench_models.votes import Votes

BLOCKS = 2  # a class capsule has this many sets of R orientations
LEAST_GRID = 3  # positions along each axis of the last maps


@dataclass(frozen=True)
class Layout:
    """The three group convolutions that the equivariant CapsNet and CNN have in common."""

    types: tuple[int, int, int]
    kernels: tuple[int, int, int]
    strides: tuple[int, int, int]

    def convolutions(self, image_shape: ImageShape, rotations: int) -> list[nn.Module]:
        """Make the three layers. The first pads the image, and the last has no ReLU."""
        inputs = image_shape[0], *self.types[:2]
        first, *later = (
            GroupConv(*sizes, rotations=rotations, lifting=index == 0, relu=index < 2)
            for index, sizes in enumerate(
                zip(inputs, self.types, self.kernels, self.strides, strict=True)
            )
        )
        _, height, width = image_shape
        side = self.side(image_shape)
        left, above = (side - width) // 2, (side - height) // 2
        padding = nn.ZeroPad2d((left, side - width - left, above, side - height - above))
        return [nn.Sequential(padding, first), *later]

    def side(self, image_shape: ImageShape) -> int:
        """Return the side of the square that an image is padded to, with the image centred."""
        least, longest = LEAST_GRID, max(image_shape[1:])
        for kernel, stride in zip(self.kernels[::-1], self.strides[::-1], strict=True):
            least = kernel + stride * (least - 1)
        return max(longest, least + (least - longest) % 2)

    def grid(self, image_shape: ImageShape) -> int:
        """Return the side of the last maps."""
        side = self.side(image_shape)
        for kernel, stride in zip(self.kernels, self.strides, strict=True):
            side = (side - kernel) // stride + 1
        return side


LAYOUTS = {
    "tiny": Layout(types=(4, 4, 8), kernels=(8, 3, 3), strides=(4, 2, 1)),
    "compact": Layout(types=(4, 8, 16), kernels=(8, 5, 5), strides=(2, 2, 1)),
    "paper": Layout(types=(16, 32, 64), kernels=(8, 5, 5), strides=(2, 2, 1)),
}


def layout_of(size: str) -> Layout:
    if size not in LAYOUTS:
        raise ValueError(f"size must be one of {', '.join(LAYOUTS)}, not {size!r}")
    return LAYOUTS[size]


class GroupCapsules(nn.Module):
    """A routed layer whose matrices commute with rotation, for children made by a `GroupConv`.

    `shape.child_dim` is the number of orientations, and `shape.parent_dim` a multiple of it.
    """

    def __init__(self, shape: RoutingShape, routing: Routing | str = Dynamic) -> None:
        super().__init__()
        blocks, left_over = divmod(shape.parent_dim, shape.child_dim)
        if left_over:
            raise ValueError(
                f"a parent's {shape.parent_dim} dimensions must be a multiple of a child's "
                f"{shape.child_dim}"
            )
        self.shape = shape
        self.positions, self.vote_scale = math.prod(shape.grid), shape.vote_scale
        growth = shape.children**0.5 * self.positions**0.25  # one type's votes partly line up
        deviation = CLASS_GAIN * shape.parents / (growth * math.sqrt(shape.parent_dim))
        size = shape.children // self.positions, shape.parents, blocks, shape.child_dim
        self.weight = nn.Parameter(deviation / self.vote_scale * torch.randn(size))
        self.routing = make_routing(routing, shape)

    def forward(self, children: Tensor, activations: Tensor | None = None) -> tuple[Votes, Routed]:
        blocks = circulant(self.vote_scale * self.weight)  # [types, J, blocks, R, R]
        matrices = blocks.permute(0, 3, 1, 2, 4).flatten(3)  # [types, R, J, blocks × R]
        votes = Votes(children, matrices.repeat(self.positions, 1, 1, 1), activations)
        return votes, self.routing(votes)


class EquivariantCapsNet(nn.Module):
    """A capsule network whose scores do not change when the image is rotated.

    That is exact for multiples of 90°, and close for multiples of 360° / `rotations`. It needs a
    `routing` that uses only dot products and lengths, and treats all children alike. The decoder
    is not equivariant, so it is left out unless `decoder` asks for it.
    """

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Literal["tiny", "compact", "paper"] = "paper",
        rotations: int = 8,
        routing: Routing | str = Dynamic,
        decoder: bool = False,
        reconstruction: float = 0.0005,
    ) -> None:
        super().__init__()
        layout, self.rotations = layout_of(size), rotations
        self.first, self.second, self.primary = layout.convolutions(image_shape, rotations)
        side, class_dim = layout.grid(image_shape), BLOCKS * rotations
        children = side * side * layout.types[-1]
        shape = RoutingShape(
            children, classes, rotations, class_dim, (side, side), vote_scale_for(classes)
        )
        self.capsules = GroupCapsules(shape, routing)
        # draw(poses [B, K, D], classes [B]) -> images [B, C, H, W]
        self.draw = Decoder(image_shape, classes, class_dim, size=size) if decoder else None
        self.reconstruction = check_reconstruction(reconstruction)

    def forward(self, images: Tensor) -> Output:
        features = self.first(images)  # [B, types × R, H, H]
        primary = as_capsules(self.primary(self.second(features)), self.rotations)  # [B, I, R]
        votes, routed = self.capsules(primary)
        top = RoutedLayer.of(votes, routed, self.capsules.shape.grid)
        return Output.of_capsules([top], {"first": features, "second": primary})

    def loss(self, batch: Batch) -> Tensor:
        """Compute the margin loss plus any reconstruction error, as a batch mean."""
        return capsule_loss(self(batch.images), batch, self.draw, self.reconstruction)

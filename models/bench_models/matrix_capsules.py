"""The network of Hinton, Sabour and Frosst 2018, "Matrix capsules with EM routing"."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, cast

from torch import Tensor, nn

from bench_models.contract import Batch, ImageShape, Output, Routing, RoutingShape
from bench_models.kernels import POSE
from bench_models.layers.conv import Conv
from bench_models.layers.conv_capsules import ConvCapsules, RoutedMatrices
from bench_models.losses import spread_loss
from bench_models.routed_layer import RoutedLayer
from bench_models.routing.em import EM

MARGINS = 0.2, 0.9  # of the spread loss, at the start of training and at its end
SMALLEST = 17  # the smallest height and width of an image


@dataclass(frozen=True)
class Widths:
    """The numbers of channels and capsule types: the paper's A, B, C and D."""

    channels: int
    primary: int
    first: int
    second: int


WIDTHS = {
    "tiny": Widths(16, 2, 4, 4),
    "compact": Widths(32, 4, 8, 8),
    "paper": Widths(64, 8, 16, 16),
}


class MatrixCapsules(nn.Module):
    """Matrix capsules with EM routing and the spread loss (Hinton et al. 2018), or any routing.

    A 5×5 convolution, primary capsules, two convolutional capsule layers, and class capsules.
    `paper` is the paper's small network.
    """

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Literal["tiny", "compact", "paper"] = "paper",
        routing: Routing | str = EM,
    ) -> None:
        super().__init__()
        if size not in WIDTHS:
            raise ValueError(f"size must be one of {', '.join(WIDTHS)}, not {size!r}")
        (colours, height, width), plan = image_shape, WIDTHS[size]
        if min(height, width) < SMALLEST:
            raise ValueError(
                f"{height}×{width} images are too small for matrix capsules, which need at least "
                f"{SMALLEST}×{SMALLEST}: use a larger canvas"
            )
        self.first = Conv(colours, plan.channels, 5, 2, relu=True)
        self.primary = nn.Linear(plan.channels, plan.primary * (POSE + 1))  # a 1×1 convolution
        for layer in (self.first, self.primary):
            nn.init.kaiming_normal_(layer.weight)
        hidden = [
            ConvCapsules(plan.primary, plan.first, routing, stride=2, matrices=True),
            ConvCapsules(plan.first, plan.second, routing, matrices=True),
        ]
        self.hidden = nn.ModuleList(hidden)
        grid = hidden[1].grid(*hidden[0].grid((height - 3) // 2, (width - 3) // 2))
        children = grid[0] * grid[1] * plan.second
        shape = RoutingShape(children, classes, POSE + 1, POSE, grid, convolutional=True)
        self.top = RoutedMatrices(shape, routing, coordinates=True)

    def forward(self, images: Tensor) -> Output:
        features = self.first(images)  # [B, A, H, W]
        primary = self.primary(features.permute(0, 2, 3, 1))
        primary = primary.unflatten(3, (-1, POSE + 1))  # [B, H, W, types, 17]
        poses, activations = primary[..., :POSE], primary[..., POSE].sigmoid()
        routed_layers = []
        for layer in cast(Iterable[ConvCapsules], self.hidden):
            maps = layer(poses, activations)
            routed_layers.append(layer.describe(maps, poses, activations))
            poses, activations = maps.poses, maps.activations
        votes, routed = self.top(poses.flatten(1, 3), activations.flatten(1))
        routed_layers.append(RoutedLayer.of(votes, routed, self.top.shape.grid))
        return Output.of_capsules(routed_layers, {"first": features, "second": poses})

    def loss(self, batch: Batch) -> Tensor:
        """Compute the spread loss, whose margin rises linearly over the training."""
        done = 0 if batch.progress is None else batch.progress
        margin = MARGINS[0] + (MARGINS[1] - MARGINS[0]) * done
        return spread_loss(self(batch.images).scores, batch.targets, margin)

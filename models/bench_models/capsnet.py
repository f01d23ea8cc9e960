"""The CapsNet of Sabour, Frosst and Hinton 2017 (arXiv 1710.09829), in three sizes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, cast

from torch import Tensor, nn

from bench_models.backbones import Trunk
from bench_models.contract import Backbone, Batch, ImageShape, Output, Routing, RoutingShape
from bench_models.decoder import Decoder
from bench_models.layers.capsules import CHILD_DIM as CHILD_DIM
from bench_models.layers.capsules import CLASS_DIM as CLASS_DIM
from bench_models.layers.capsules import CLASS_GAIN, RoutedCapsules, as_capsules, vote_scale_for
from bench_models.layers.conv import Conv
from bench_models.losses import capsule_loss, check_reconstruction
from bench_models.routed_layer import RoutedLayer
from bench_models.routing.dynamic import Dynamic


@dataclass(frozen=True)
class Size:
    """The sizes of the two convolutions. The second makes the primary capsules, at stride 2."""

    channels: int
    kernel: int
    stride: int
    types: int
    primary_kernel: int

    def grid(self, height: int, width: int) -> tuple[int, int]:
        """Return the rows and columns of primary capsules on an image of this size."""
        smallest = self.kernel + self.stride * (self.primary_kernel - 1)
        if min(height, width) < smallest:
            raise ValueError(
                f"{height}×{width} images are too small for this CapsNet, which needs at least "
                f"{smallest}×{smallest}: use a larger canvas or a smaller kernel"
            )
        step = 2 * self.stride
        return (height - smallest) // step + 1, (width - smallest) // step + 1


SIZES = {
    "tiny": Size(channels=16, kernel=7, stride=3, types=2, primary_kernel=3),
    "compact": Size(channels=32, kernel=9, stride=2, types=4, primary_kernel=5),
    "paper": Size(channels=256, kernel=9, stride=1, types=32, primary_kernel=9),
}


def _primary_on(maps: ImageShape, outputs: int, kernel: int | None) -> tuple[Conv, tuple[int, int]]:
    """Make the primary capsules' convolution for a backbone's maps, and return it with its grid.

    A backbone's features already see far, so the capsules just tile the maps: by 2×2 if they are
    large.
    """
    channels, height, width = maps
    stride = 2 if min(height, width) >= 8 else 1
    if (kernel := kernel or stride) > min(height, width):
        raise ValueError(f"the backbone's {height}×{width} maps are too small for kernel {kernel}")
    grid = (height - kernel) // stride + 1, (width - kernel) // stride + 1
    return Conv(channels, outputs, kernel, stride), grid


class CapsNet(nn.Module):
    """The capsule network of Sabour et al. 2017, with any routing algorithm.

    `routing` is a built-in's name, or a function from a `RoutingShape` to a module. `child_dim` is
    the size of the primary and hidden capsules, and `class_dim` that of the class capsules.
    `reconstruction` weighs the decoder's loss. `shared` gives all children the same transformation
    matrices (Gu and Tresp 2020). `hidden` lists the capsule counts of extra routed layers below the
    class capsules. `kernel` replaces the kernel size of both convolutions. `vote_scale` is that of
    the class layer's `RoutingShape`: by default a tenth of the classes, and at least 1. A
    `backbone` takes the place of the first convolution, and `kernel` is then the second's alone.
    With `initialisation="authors"`, the weights start as in the code of the paper's authors.
    """

    primary_scale = 1.0

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Literal["tiny", "compact", "paper"] = "paper",
        routing: Routing | str = Dynamic,
        decoder: bool = True,
        reconstruction: float = 0.0005,
        shared: bool = False,
        hidden: Sequence[int] = (),
        kernel: int | None = None,
        vote_scale: float | None = None,
        backbone: Backbone | None = None,
        initialisation: Literal["he", "authors"] = "he",
        child_dim: int = CHILD_DIM,
        class_dim: int = CLASS_DIM,
    ) -> None:
        super().__init__()
        if size not in SIZES:
            raise ValueError(f"size must be one of {', '.join(SIZES)}, not {size!r}")
        if kernel is not None and kernel < 1:
            raise ValueError(f"kernel must be at least 1, not {kernel}")
        if any(count < 1 for count in hidden):
            raise ValueError(f"each hidden layer needs at least 1 capsule, not {list(hidden)}")
        if vote_scale is not None and not vote_scale > 0:
            raise ValueError(f"vote_scale must be above 0, not {vote_scale}")
        if initialisation not in ("he", "authors"):
            raise ValueError(f"initialisation must be one of he, authors, not {initialisation!r}")
        for name, dim in (("child_dim", child_dim), ("class_dim", class_dim)):
            if dim < 1:
                raise ValueError(f"{name} must be at least 1, not {dim}")
        plan, self.child_dim = SIZES[size], child_dim
        self.first: nn.Module
        if backbone is None:
            plan = plan if kernel is None else replace(plan, kernel=kernel, primary_kernel=kernel)
            grid = plan.grid(*image_shape[1:])
            self.first = Conv(image_shape[0], plan.channels, plan.kernel, plan.stride, relu=True)
            self.primary = Conv(plan.channels, plan.types * child_dim, plan.primary_kernel, 2)
            nn.init.kaiming_normal_(self.first.weight)
        else:
            self.first = Trunk(backbone, image_shape)
            self.primary, grid = _primary_on(self.first.shape, plan.types * child_dim, kernel)
        nn.init.kaiming_normal_(self.primary.weight)

        self.capsules = nn.ModuleList()
        children = grid[0] * grid[1] * plan.types
        for parents in hidden:
            shape = RoutingShape(children, parents, child_dim, child_dim, grid)
            # Squash squares a short vector's length: hidden layers need more gain not to fade.
            self.capsules.append(RoutedCapsules(shape, routing, shared=shared, gain=1.0))
            children, grid = parents, (1, 1)
        vote_scale = vote_scale or vote_scale_for(classes)
        shape = RoutingShape(children, classes, child_dim, class_dim, grid, vote_scale)
        shape = replace(shape, on_backbone=backbone is not None)
        self.capsules.append(RoutedCapsules(shape, routing, shared=shared, gain=CLASS_GAIN))

        # draw(poses [B, K, D], classes [B]) -> images [B, C, H, W]
        self.draw = Decoder(image_shape, classes, class_dim, size=size) if decoder else None
        self.reconstruction = check_reconstruction(reconstruction)
        if initialisation == "authors":
            self._start_as_the_authors(plan.types)

    def _start_as_the_authors(self, types: int) -> None:
        """Draw truncated normal weights, and set biases to 0.1.

        Their primary capsules are one step of routing to `types` parents, which divides the
        convolution by that number before the bias is added.
        """
        self.primary_scale = 1 / types
        own = [self.primary, *self.capsules, *(self.draw.layers if self.draw else ())]
        deviations = dict.fromkeys(own, 0.1)
        if isinstance(self.first, Conv):  # a backbone keeps its weights
            deviations[self.first] = 0.05
        for layer, deviation in deviations.items():
            for name, values in layer.named_parameters(recurse=False):
                if name == "bias":
                    nn.init.constant_(values, 0.1)
                else:
                    nn.init.trunc_normal_(values, 0, deviation, -2 * deviation, 2 * deviation)

    def forward(self, images: Tensor) -> Output:
        features = self.first(images)  # [B, channels, H, W]
        maps = self.primary(features)
        if self.primary_scale != 1:  # it scales the convolution, and not the bias
            bias = cast(Tensor, self.primary.bias).view(-1, 1, 1)
            maps = (maps - bias) * self.primary_scale + bias
        primary = as_capsules(maps, self.child_dim)  # [B, I, child_dim]
        poses, activations, routed_layers = primary, None, []
        for layer in self.capsules:
            votes, routed = layer(poses, activations)
            poses, activations = routed.poses, routed.activations
            routed_layers.append(
                RoutedLayer.of(votes, routed, cast(RoutingShape, layer.shape).grid)
            )
        return Output.of_capsules(routed_layers, {"first": features, "second": primary})

    def loss(self, batch: Batch) -> Tensor:
        """Compute the margin loss plus the weighted reconstruction error, as a batch mean."""
        return capsule_loss(self(batch.images), batch, self.draw, self.reconstruction)

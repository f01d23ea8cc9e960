"""A backbone under global average pooling: the head that capsules on a backbone must beat."""

from typing import Literal

from torch import Tensor, nn

from bench_models.backbones import ResNet, Trunk
from bench_models.baselines.baseline import Baseline, Loss, Stages
from bench_models.baselines.blocks import Dense
from bench_models.baselines.budget import Size
from bench_models.contract import Backbone, ImageShape


class Average(nn.Module):
    def forward(self, maps: Tensor) -> Tensor:
        return maps.mean((2, 3))


class PooledResNet(Baseline):
    """A ResNet, or another `backbone`, with average pooling and the size of the CapsNet on it.

    A dense layer after the pooling has the parameters of the capsule layers of that `size`.
    `head: linear` leaves it out, as papers do. The other options are those of `cnn`.
    """

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Size = "paper",
        backbone: Backbone = ResNet,
        head: Literal["dense", "linear"] = "dense",
        loss: Loss = "softmax",
        decoder: bool = False,
        reconstruction: float = 0.0005,
        parameters: int | None = None,
    ) -> None:
        if head not in ("dense", "linear"):
            raise ValueError(f"head must be one of dense, linear, not {head!r}")
        trunk = Trunk(backbone, image_shape)  # first, so that a seed gives the CapsNet's twin
        channels, dense = trunk.shape[0], head == "dense"

        def stages(width: int) -> Stages:
            return trunk, Average(), Dense(channels, width) if dense else nn.Identity()

        terms = size, loss, decoder, reconstruction, parameters
        super().__init__(
            image_shape, classes, stages, *terms, None if dense else channels, lambda: trunk
        )

"""A backbone under global average pooling: the head that capsules on a backbone must beat."""

import inspect
from functools import partial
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
        channel_scale: float = 1.0,
        top_width: int | None = None,
    ) -> None:
        if head not in ("dense", "linear"):
            raise ValueError(f"head must be one of dense, linear, not {head!r}")
        if head == "linear" and top_width is not None:
            raise ValueError("with `head: linear` there is no dense layer to have a top_width")
        if channel_scale != 1:
            if "channel_scale" not in inspect.signature(backbone).parameters:
                raise ValueError("this backbone has no option channel_scale, so it can't be scaled")
            given = getattr(backbone, "keywords", {}).get("channel_scale", 1)
            backbone = partial(backbone, channel_scale=given * channel_scale)
        trunk = Trunk(backbone, image_shape)  # first, so that a seed gives the CapsNet's twin
        channels, dense = trunk.shape[0], head == "dense"

        def stages(width: int) -> Stages:
            return trunk, Average(), Dense(channels, width) if dense else nn.Identity()

        terms = size, loss, decoder, reconstruction, parameters
        super().__init__(
            image_shape, classes, stages, *terms, top_width if dense else channels, lambda: trunk
        )
        if not dense:
            self.top_width = None

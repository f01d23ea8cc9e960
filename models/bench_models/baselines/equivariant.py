"""The CNN twin of the equivariant capsule network: the same convolutions, and then pooling."""

from dataclasses import replace

import torch
from torch import nn

from bench_models.baselines.baseline import Baseline, Loss, Stages
from bench_models.baselines.budget import Size, count_parameters
from bench_models.channels import scaled
from bench_models.contract import ImageShape
from bench_models.equivariant import EquivariantCapsNet, layout_of
from bench_models.layers.group_conv import GroupConv, GroupPool


class EquivariantCNN(Baseline):
    """A CNN whose scores do not change when the image is rotated (Cohen and Welling 2016).

    It has the three convolutions of the equivariant CapsNet, and as many parameters. A 1×1 group
    convolution and a global maximum take the place of the class capsules. The invariance is exact
    for multiples of 90°, and close for multiples of 360° / `rotations`.
    """

    has_dense_top = False

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Size = "paper",
        rotations: int = 8,
        loss: Loss = "softmax",
        decoder: bool = False,
        reconstruction: float = 0.0005,
        parameters: int | None = None,
        channel_scale: float = 1.0,
        top_width: int | None = None,
    ) -> None:
        layout = layout_of(size)
        # A type has `rotations` maps, so even one is no bottleneck.
        lifted, middle, types = (scaled(n, channel_scale, fewest=1) for n in layout.types)
        layout = replace(layout, types=(lifted, middle, types))

        def stages(width: int) -> Stages:
            first, second, third = layout.convolutions(image_shape, rotations)
            mixing = GroupConv(types, width, 1, rotations=rotations)
            return first, second, nn.Sequential(third, nn.ReLU(), mixing, GroupPool(width))

        with torch.device("meta"):
            twin = EquivariantCapsNet(image_shape, classes, size=size, rotations=rotations)
        terms = size, loss, decoder, reconstruction, parameters, top_width
        super().__init__(image_shape, classes, stages, *terms, budget=count_parameters(twin))

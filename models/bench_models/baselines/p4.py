"""The p4 network of Cohen and Welling 2016, "Group equivariant convolutional networks".

A feature map has a copy for each 90° rotation of its filter. Rotating the image rotates every map
and moves it to the next copy; the maximum over the four copies, taken last, does not change.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.baselines.baseline import Baseline, Loss, Stages
from bench_models.baselines.blocks import Dense, initialise, max_pool
from bench_models.baselines.budget import Size, check_size
from bench_models.baselines.cnn import Layout
from bench_models.contract import ImageShape

ROTATIONS = 4
# Channels count all four copies of each filter.
LAYOUTS = {
    "tiny": Layout(8, 5, 16, 3),
    "compact": Layout(16, 5, 32, 5),
    "paper": Layout(512, 5, 256, 5),
}


def all_rotations(maps: Tensor, copies: int) -> Tensor:
    """[N, C × copies, H, H] -> [N × 4, C × copies, H, H]: each row under each 90° rotation."""
    grouped = maps.unflatten(1, (-1, copies))
    rotated = [grouped.rot90(rotation, (3, 4)).roll(rotation, 2) for rotation in range(ROTATIONS)]
    return torch.stack(rotated, dim=1).flatten(2, 3).flatten(0, 1)


class P4Block(nn.Module):
    """A group convolution, max pooling and a ReLU. An image has 1 copy of a channel, a map 4."""

    def __init__(self, inputs: int, outputs: int, kernel: int, *, copies: int) -> None:
        super().__init__()
        self.copies = copies
        self.weight = nn.Parameter(torch.empty(outputs // ROTATIONS, inputs, kernel, kernel))
        self.bias = nn.Parameter(torch.empty(outputs // ROTATIONS))
        initialise(self.weight, self.bias)

    def forward(self, features: Tensor) -> Tensor:
        filters = all_rotations(self.weight, self.copies)
        features = F.conv2d(features, filters, self.bias.repeat_interleave(ROTATIONS))
        if features.shape[-1] % 2 == 0:
            return max_pool(features).relu()
        # 2×2 windows cannot cover an odd side symmetrically, and would break the invariance.
        return F.max_pool2d(features, 3, stride=2, padding=1).relu()


class InvariantDense(nn.Module):
    """Two dense layers applied to all four rotations of a map; each unit keeps its maximum."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(Dense(inputs, width), Dense(width, width))
        self.norm = nn.LayerNorm(width)

    def forward(self, features: Tensor) -> Tensor:
        rotated = all_rotations(features, ROTATIONS)
        answers = self.layers(rotated).unflatten(0, (-1, ROTATIONS))  # [B, 4, width]
        normalised: Tensor = self.norm(answers.amax(1))
        return normalised


class P4CNN(Baseline):
    """A CNN whose scores do not change under 90° rotations (Cohen and Welling 2016).

    Images that are not square are padded with zeros until they are.
    """

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Size = "paper",
        loss: Loss = "softmax",
        decoder: bool = False,
        reconstruction: float = 0.0005,
        parameters: int | None = None,
        channel_scale: float = 1.0,
        top_width: int | None = None,
    ) -> None:
        check_size(image_shape, size)
        layout = LAYOUTS[size].scaled(channel_scale, ROTATIONS, fewest=2)
        colours, rows, columns = image_shape
        side = max(rows, columns)
        left, above = (side - columns) // 2, (side - rows) // 2

        def stages(width: int) -> Stages:
            first: nn.Module = P4Block(colours, layout.first, layout.first_kernel, copies=1)
            if rows != columns:
                square = nn.ZeroPad2d((left, side - columns - left, above, side - rows - above))
                first = nn.Sequential(square, first)
            return (
                first,
                P4Block(layout.first, layout.second, layout.second_kernel, copies=ROTATIONS),
                InvariantDense(layout.features((colours, side, side)), width),
            )

        super().__init__(
            image_shape, classes, stages, size, loss, decoder, reconstruction, parameters, top_width
        )

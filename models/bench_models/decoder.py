"""The network that draws an image from one class capsule."""

import math

import torch
from torch import Tensor, nn

from bench_models.contract import ImageShape
from bench_models.layers.linear import Linear

WIDTHS = {"tiny": (16, 16), "compact": (64, 64), "paper": (512, 1024)}


class Decoder(nn.Module):
    """Three dense layers on the class poses, with all but the chosen class masked to zero."""

    def __init__(
        self, image_shape: ImageShape, classes: int, pose_dim: int = 16, *, size: str = "paper"
    ) -> None:
        super().__init__()
        self.image_shape = tuple(image_shape)
        first, second = WIDTHS[size]
        pixels = Linear(second, math.prod(image_shape))
        nn.init.constant_(pixels.bias, -2.0)  # start dark, as the images mostly are
        self.layers = nn.Sequential(
            Linear(classes * pose_dim, first),
            nn.ReLU(),
            Linear(first, second),
            nn.ReLU(),
            pixels,
            nn.Sigmoid(),
        )

    def forward(self, poses: Tensor, classes: Tensor) -> Tensor:
        """Draw images [B, C, H, W] from poses [B, K, D], of one given class [B] for each row."""
        chosen = classes[:, None] == torch.arange(poses.shape[1], device=poses.device)
        pixels: Tensor = self.layers((poses * chosen[..., None]).flatten(1))
        return pixels.view(len(pixels), *self.image_shape)

"""The vision transformer of Dosovitskiy et al. 2021 (arXiv 2010.11929), at a CapsNet's size."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from bench_models.baselines.baseline import (
    NARROWEST,
    Baseline,
    Loss,
    Stages,
    check_width,
    outputs_for,
)
from bench_models.baselines.budget import Size, budget_for, count_parameters
from bench_models.channels import scaled
from bench_models.contract import Backbone, ImageShape

PATCHES = 8  # along the longer side, by default


@dataclass(frozen=True)
class Blocks:
    depth: int
    heads: int
    dim: int


BLOCKS = {"tiny": Blocks(1, 2, 32), "compact": Blocks(4, 4, 64), "paper": Blocks(7, 8, 256)}


class Tokens(nn.Module):
    """[B, C, H, W] -> [B, patches, dim], each with its learned position."""

    def __init__(self, image_shape: ImageShape, patch: int, dim: int) -> None:
        super().__init__()
        colours, height, width = image_shape
        self.padding = (0, -width % patch, 0, -height % patch)
        self.embed = nn.Conv2d(colours, dim, patch, patch)
        self.positions = nn.Parameter(
            0.02 * torch.randn(-(-height // patch) * -(-width // patch), dim)
        )

    def forward(self, images: Tensor) -> Tensor:
        tokens: Tensor = self.embed(F.pad(images, self.padding)).flatten(2).mT
        return tokens + self.positions


class MeanToken(nn.LayerNorm):
    def forward(self, tokens: Tensor) -> Tensor:
        return super().forward(tokens).mean(dim=1)


class ViT(Baseline):
    """A vision transformer whose MLPs are as wide as the CapsNet's parameter count allows.

    `backbone` only says which CapsNet that is. It classifies the mean token. `patch` is a patch's
    side, by default an eighth of the image's. `channel_scale` multiplies the size of a token, and
    `top_width` is the width of the MLPs. The other options are those of `cnn`.
    """

    has_dense_top = False

    def __init__(
        self,
        image_shape: ImageShape,
        classes: int,
        *,
        size: Size = "paper",
        backbone: Backbone | None = None,
        patch: int | None = None,
        loss: Loss = "softmax",
        decoder: bool = False,
        reconstruction: float = 0.0005,
        parameters: int | None = None,
        channel_scale: float = 1.0,
        top_width: int | None = None,
    ) -> None:
        from torchvision.models.vision_transformer import EncoderBlock

        if size not in BLOCKS:
            raise ValueError(f"size must be one of {', '.join(BLOCKS)}, not {size!r}")
        if patch is not None and not 1 <= patch <= min(image_shape[1:]):
            raise ValueError(f"patch must be from 1 to the image's side, not {patch}")
        plan, side = BLOCKS[size], patch or -(-max(image_shape[1:]) // PATCHES)
        with torch.random.fork_rng(devices=[]):
            budget = budget_for(image_shape, classes, size, parameters, backbone)

        def stages(dim: int, hidden: int) -> Stages:
            blocks = (EncoderBlock(plan.heads, dim, hidden, 0, 0) for _ in range(plan.depth))
            return Tokens(image_shape, side, dim), nn.Sequential(*blocks), MeanToken(dim)

        def room(dim: int) -> int:
            """Return how many hidden units each MLP can have."""
            with torch.device("meta"):
                rest = count_parameters(*stages(dim, 1)) + (dim + 1) * outputs_for(classes, decoder)
            return 1 + round((budget - rest) / (plan.depth * (2 * dim + 1)))

        # A small budget narrows the tokens, until an MLP is at least as wide as they are.
        dims = range(plan.dim, plan.heads - 1, -plan.heads)
        dim = next((dim for dim in dims if room(dim) >= dim), plan.heads)
        dim = scaled(dim, channel_scale, multiple=plan.heads, fewest=2)
        hidden = max(room(dim), NARROWEST) if top_width is None else check_width(top_width)
        terms = size, loss, decoder, reconstruction, parameters
        super().__init__(image_shape, classes, lambda dim: stages(dim, hidden), *terms, width=dim)
        self.top_width = hidden

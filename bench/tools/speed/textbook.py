"""The reference for speed: the CapsNet as it is usually written, which builds every vote."""

import math

import torch
from torch import Tensor, nn

from bench_models.capsnet import CHILD_DIM, CLASS_DIM, SIZES
from bench_models.contract import Batch, ImageShape
from bench_models.decoder import WIDTHS


def _squash(vectors: Tensor) -> Tensor:
    squared = vectors.square().sum(-1, keepdim=True)
    return vectors * (squared / ((1 + squared) * torch.sqrt(squared + 1e-12)))


class Textbook(nn.Module):
    """The same network as `CapsNet`, in stock torch layers. It shares only the table of sizes."""

    def __init__(self, image_shape: ImageShape, classes: int, size: str) -> None:
        super().__init__()
        plan, (narrow, wide) = SIZES[size], WIDTHS[size]
        children = math.prod(plan.grid(*image_shape[1:])) * plan.types
        self.first = nn.Conv2d(image_shape[0], plan.channels, plan.kernel, plan.stride)
        self.primary = nn.Conv2d(plan.channels, plan.types * CHILD_DIM, plan.primary_kernel, 2)
        self.matrices = nn.Parameter(0.03 * torch.randn(children, CHILD_DIM, classes * CLASS_DIM))
        self.decoder = nn.Sequential(
            nn.Linear(classes * CLASS_DIM, narrow),
            nn.ReLU(),
            nn.Linear(narrow, wide),
            nn.ReLU(),
            nn.Linear(wide, math.prod(image_shape)),
            nn.Sigmoid(),
        )

    def forward(self, images: Tensor) -> Tensor:
        """Return the class poses [B, K, 16]."""
        grid = self.primary(torch.relu(self.first(images))).movedim(1, -1)
        children = _squash(grid.reshape(len(images), -1, 1, CHILD_DIM))  # [B, I, 1, 8]
        votes = (children @ self.matrices).view(*children.shape[:2], -1, CLASS_DIM)  # [B, I, K, 16]
        logits = votes.new_zeros(*votes.shape[:3], 1)
        for remaining in (2, 1, 0):
            poses = _squash((votes * logits.softmax(dim=2)).sum(dim=1))
            if remaining:
                logits = logits + (votes * poses.unsqueeze(1)).sum(dim=3, keepdim=True)
        return poses

    def loss(self, batch: Batch) -> Tensor:
        poses, targets = self.forward(batch.images), batch.targets
        lengths = poses.norm(dim=2)
        missed = targets * torch.relu(0.9 - lengths).square()
        imagined = (1 - targets) * torch.relu(lengths - 0.1).square()
        drawn: Tensor = self.decoder((poses * targets.unsqueeze(2)).flatten(1))
        error = (drawn - batch.images.flatten(1)).square().sum()
        return ((missed + 0.5 * imagined).sum() + 0.0005 * error) / len(poses)

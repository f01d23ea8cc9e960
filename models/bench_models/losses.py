"""The losses of capsule networks. Each is a sum within an image and a mean over the batch."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from bench_models.contract import Batch


def margin_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """Equation 4 of Sabour et al. 2017, for scores and multi-hot targets [B, K]."""
    too_short = (0.9 - scores).relu().square()
    too_long = (scores - 0.1).relu().square()
    return (targets * too_short + 0.5 * (1 - targets) * too_long).sum() / len(scores)


def spread_loss(scores: Tensor, targets: Tensor, margin: Tensor | float) -> Tensor:
    """Equation 3 of Hinton et al. 2018, for each class that is present against each absent one."""
    short = (margin - (scores[:, :, None] - scores[:, None])).relu().square()  # [B, K, K]
    return (short * targets[:, :, None] * (1 - targets[:, None])).sum() / len(scores)


def reconstruction_loss(
    decoder: Callable[[Tensor, Tensor], Tensor], poses: Tensor, batch: Batch
) -> Tensor:
    """The squared error of each object, drawn from the pose [B, K, D] of its own class.

    Without `batch.masks` the whole image is one object, of the row's lowest class. A row with no
    class adds nothing.
    """
    objects = batch.images[:, None] if batch.masks is None else batch.masks  # [B, P, C, H, W]
    count = min(objects.shape[1], poses.shape[1])
    # A stable sort lists each row's classes in ascending order, as the masks are.
    present, classes = torch.sort(batch.targets, dim=1, descending=True, stable=True)
    rows = poses.repeat_interleave(count, dim=0) if count > 1 else poses
    drawn = decoder(rows, classes[:, :count].flatten())
    errors = mse_loss(drawn, objects[:, :count].flatten(0, 1), reduction="none").flatten(1).sum(1)
    return (errors * (present[:, :count].flatten() > 0)).sum() / len(poses)

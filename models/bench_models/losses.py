"""The losses of capsule networks. Each is a sum within an image and a mean over the batch."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import mse_loss, one_hot

from bench_models.contract import Batch, Output


def margin_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """Compute equation 4 of Sabour et al. 2017, for scores and multi-hot targets [B, K].

    The targets may also be integer labels, [B] or [B, 1].
    """
    targets = _multi_hot(targets, scores.shape)
    too_short = (0.9 - scores).relu().square()
    too_long = (scores - 0.1).relu().square()
    return (targets * too_short + 0.5 * (1 - targets) * too_long).sum() / len(scores)


def spread_loss(scores: Tensor, targets: Tensor, margin: Tensor | float) -> Tensor:
    """Compute equation 3 of Hinton et al. 2018, for each present class against each absent one."""
    targets = _multi_hot(targets, scores.shape)
    short = (margin - (scores[:, :, None] - scores[:, None])).relu().square()  # [B, K, K]
    return (short * targets[:, :, None] * (1 - targets[:, None])).sum() / len(scores)


def reconstruction_loss(
    decoder: Callable[[Tensor, Tensor], Tensor], poses: Tensor, batch: Batch
) -> Tensor:
    """Compute the squared error of each object, drawn from the pose [B, K, D] of its own class.

    Without `batch.masks` the whole image is one object, of the row's lowest class. A row with no
    class adds nothing.
    """
    objects = batch.images[:, None] if batch.masks is None else batch.masks  # [B, P, C, H, W]
    count = min(objects.shape[1], poses.shape[1])
    targets = _multi_hot(batch.targets, poses.shape[:2])
    # A stable sort lists each row's classes in ascending order, as the masks are.
    present, classes = torch.sort(targets, dim=1, descending=True, stable=True)
    rows = poses.repeat_interleave(count, dim=0) if count > 1 else poses
    drawn = decoder(rows, classes[:, :count].flatten())
    wanted = objects[:, :count].flatten(0, 1)
    if drawn.numel() != wanted.numel():
        raise ValueError(f"the decoder must draw {list(wanted.shape)}, not {list(drawn.shape)}")
    errors = mse_loss(drawn.reshape(wanted.shape), wanted, reduction="none").flatten(1).sum(1)
    return (errors * (present[:, :count].flatten() > 0)).sum() / len(poses)


def capsule_loss(
    output: Output, batch: Batch, decoder: Callable[[Tensor, Tensor], Tensor] | None, weight: float
) -> Tensor:
    """Compute the margin loss, plus `weight` times the reconstruction error of any decoder."""
    loss = margin_loss(output.scores, batch.targets)
    if decoder is None or output.poses is None:
        return loss
    return loss + weight * reconstruction_loss(decoder, output.poses, batch)


def check_reconstruction(weight: float) -> float:
    if weight < 0:
        raise ValueError(f"reconstruction must be 0 or more, not {weight}")
    return weight


def _multi_hot(targets: Tensor, shape: torch.Size) -> Tensor:
    """Return the targets as [B, K]. Any other shape would broadcast into a wrong loss."""
    if len(shape) == 2 and targets.shape == shape:
        return targets if targets.is_floating_point() else targets.float()
    integers = not targets.is_floating_point() and targets.dtype != torch.bool
    if len(shape) == 2 and integers and targets.shape in (shape[:1], (shape[0], 1)):
        return one_hot(targets.flatten().long(), shape[1]).float()
    raise ValueError(
        "a loss takes scores [B, K] with multi-hot targets [B, K] or integer labels [B], not "
        f"{list(shape)} with {targets.dtype} {list(targets.shape)}"
    )

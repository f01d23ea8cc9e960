"""Gather all that applies to a model and one image: scores, evidence, routing and drawings."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from bench.analysis.crossed import Values
from bench.store.inspection import Evidence, Inspection, Nudges, Places
from bench.trial.inspection.places import array, relative, rounded
from bench.trial.inspection.routing import read_routing
from bench.trial.measure import png
from bench.trial.model import TrialError
from bench_models.contract import Output, is_softmax

Ask = Callable[[Tensor], Output]
Draw = Callable[[Tensor, Tensor], Tensor]

COMPARED, LISTED = 3, 10  # classes
PATCHES = 7  # along each side. Each is a quarter of the side long, so they overlap by half
STEPS = (-0.25, -0.125, 0.0, 0.125, 0.25)  # the range of Sabour et al. 2017, figure 4
MOST_DIMENSIONS = 16
IMAGE_SIDE, NUDGED_SIDE = 128, 48  # larger images are stored smaller
SHADES = 16  # of the nudged drawings, which then take a third of the space


@torch.no_grad()
def inspect_image(
    ask: Ask, draw: Draw | None, image: Tensor, truth: list[int] | None, original: int | None = None
) -> Inspection:
    """Inspect a model on one image [C, H, W].

    `ask` gives the model's output with its routed layers, and `draw` is its decoder. The best class
    is compared with those in `truth`, or with the `original` class of an image that has lost it.
    """
    output = ask(image[None])
    scores = output.scores[0].cpu()
    if scores.isnan().any():
        raise TrialError("the model's scores are NaN on this image")
    order = (-array(output.log_scores[0])).argsort(kind="stable").tolist()
    own = truth or ([] if original is None else [original])
    wanted = list(dict.fromkeys([order[0], *own, *order]))
    compared, listed = (sorted(wanted[:most], key=order.index) for most in (COMPARED, LISTED))
    routing = read_routing(ask, image, output, compared, listed)
    drawings: list[str] = []
    nudges = None
    if draw and output.poses is not None:
        poses = output.poses.clone()  # the model may write to it in its next call
        drawings = [png(_small(_drawn(draw, poses, n), IMAGE_SIDE)[0]) for n in compared]
        nudges = _nudges(draw, poses, order[0])
    return Inspection(
        image=png(_small(image[None], IMAGE_SIDE)[0]),
        truth=truth,
        original=None if truth else original,
        scores=dict(zip(listed, rounded(array(scores)[listed], 4), strict=True)),
        compared=compared,
        routed_layers=len(output.routed_layers),
        evidence=routing.evidence or _covering(ask, image, compared),
        couplings=routing.couplings,
        parse=routing.parse,
        drawings=drawings,
        nudges=nudges,
    )


def _small(images: Tensor, most: int) -> Tensor:
    """Shrink images [B, C, H, W] so that neither side is longer than `most`."""
    if (longest := max(images.shape[2:])) <= most:
        return images
    size = [max(1, side * most // longest) for side in images.shape[2:]]
    return F.adaptive_avg_pool2d(images, (size[0], size[1]))


def _covering(ask: Ask, image: Tensor, compared: list[int]) -> Evidence:
    """Cover one patch at a time with the image's median colour (Zeiler and Fergus 2014)."""
    centres = np.arange(1, PATCHES + 1) / (PATCHES + 1)
    rows, columns = (
        np.abs((np.arange(side) + 0.5) / side - centres[:, None]) <= 1 / (PATCHES + 1)
        for side in image.shape[1:]
    )
    masks = (rows[:, None, :, None] & columns[:, None]).reshape(-1, 1, *image.shape[1:])
    fill = image.flatten(1).median(dim=1).values[:, None, None]
    covered = torch.where(torch.from_numpy(masks), fill, image)
    odds = _log_odds(ask(torch.cat([image[None], covered])), compared)
    return Evidence(
        kind="covering",
        places=Places(x=rounded(centres), y=rounded(centres)),
        maps=[rounded(fall, 2) for fall in relative(odds[0] - odds[1:]).T],
    )


def _log_odds(output: Output, labels: list[int]) -> Values:
    """Return log(p / (1 - p)) for these classes, which still moves where p rounds to 1."""
    logs = output.log_scores.cpu().double().clamp_min(-1e4)
    if is_softmax(output.scores.cpu()) and logs.shape[1] > 1:
        others = (torch.cat([logs[:, :n], logs[:, n + 1 :]], dim=1) for n in labels)
        rest = torch.stack([one.logsumexp(dim=1) for one in others], dim=1)
    else:
        rest = (-logs[:, labels].expm1()).clamp_min(1e-12).log()
    return array(logs[:, labels] - rest)


def _drawn(draw: Draw, poses: Tensor, label: int) -> Tensor:
    return draw(poses.clone(), torch.full((len(poses),), label, device=poses.device)).cpu().float()


def _nudges(draw: Draw, poses: Tensor, label: int) -> Nudges:
    """Move each dimension of one class's pose, and keep those that change the drawing most."""
    size = poses.shape[2]
    # A baseline's poses are not squashed, and a fixed step would hardly move a long one.
    steps = np.array(STEPS) * max(1, round(float(np.linalg.norm(array(poses[0, label])))))
    rows = []
    for dimension in range(size):
        nudged = poses.repeat(len(steps), 1, 1)
        nudged[:, label, dimension] += torch.from_numpy(steps).to(nudged)
        rows.append(_small(_drawn(draw, nudged, label), NUDGED_SIDE))
    drawn = torch.stack(rows)  # [D, steps, C, H, W]
    change = array((drawn[:, -1] - drawn[:, 0]).abs().flatten(1).sum(dim=1))
    kept = sorted((-change).argsort(kind="stable")[:MOST_DIMENSIONS].tolist())
    sheet = _trimmed(drawn[kept]).permute(2, 0, 3, 1, 4).flatten(3).flatten(1, 2)
    sheet = (sheet * (SHADES - 1)).round() / (SHADES - 1)
    return Nudges(dimensions=kept, size=size, steps=steps.tolist(), sheet=png(sheet))


def _trimmed(drawn: Tensor) -> Tensor:
    """Cut off a frame that is blank in all drawings [..., C, H, W], and keep their shape."""
    height, width = drawn.shape[-2:]
    pixels = drawn.flatten(0, -4)
    inked = (pixels - pixels[:1, :, :1, :1]).abs().amax(dim=(0, 1)) > 1 / SHADES
    for share in (0.25, 0.2, 0.15, 0.1, 0.05):
        top, left = int(share * height), int(share * width)
        if inked[top : height - top, left : width - left].sum() == inked.sum():
            return drawn[..., top : height - top, left : width - left]
    return drawn

"""Whether the parts of two objects are each routed to their own object.

No geometry says what a child sees, so this works for any network. A child sees one object only if
it stays the same when the other object is taken out of the image, and changes when this one is.
"""

import numpy as np
import torch
from torch import Tensor, nn

from bench.data.perturbations.contract import Perturbed
from bench.errors import NotApplicable
from bench.store.facts import DatasetInfo
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading
from bench_models import Output

NAME = "ownership"
ACTIVE = 0.1  # of the activation of the image's most active child
CHANGED = 1e-3  # the least distance that a child moves without its object
SAME = 1e-3  # without the other object it may move by this share of that, as rounding does
TIE = 1e-9


def class_shares(output: Output) -> Tensor:
    """Return the share of each first-layer child that reaches each class, [B, I, K].

    It is the product of the couplings along a path through the layers, summed over the paths.
    """
    batch, classes = output.scores.shape
    shares = torch.eye(classes, dtype=torch.float64, device=output.scores.device)
    shares = shares.expand(batch, -1, -1)
    for layer in reversed(output.routed_layers):
        shares = layer.to_children(shares)
    return shares


def _children(output: Output) -> Tensor:
    """Return the first routed layer's children, each with its activation: [B, I, d + 1]."""
    first = output.routed_layers[0]
    return torch.cat([first.children, first.presence[..., None]], dim=2).double()


def owners(scene: Output, alone: list[Output]) -> Tensor:
    """Mark the active children that see only the first object, or only the second: [B, I, 2]."""
    children, presence = _children(scene), scene.routed_layers[0].presence
    moved = torch.stack([(children - _children(one)).norm(dim=2) for one in alone], dim=2)
    without = moved.flip(2)  # how far a child moves when the object itself is taken out
    active = presence >= ACTIVE * presence.amax(dim=1, keepdim=True)
    return active[..., None] & (without > CHANGED) & (moved <= SAME * without)


def ownership(shares: Tensor, owned: Tensor, targets: Tensor) -> Tensor:
    """Score each image, or give NaN if one of its objects has no child of its own.

    The two objects count equally. Otherwise, sending every child to the larger would beat chance.
    """
    classes = targets.topk(2, dim=1).indices.sort(dim=1).values  # in the order of the masks
    theirs = shares.gather(2, classes[:, None].expand(-1, shares.shape[1], -1))  # [B, I, 2]
    lead = theirs - theirs.flip(2)
    right = torch.where(lead.abs() <= TIE * theirs, 0.5, (lead > 0).double())
    return ((right * owned).sum(dim=1) / owned.sum(dim=1)).mean(dim=1)


def take(evaluation: Evaluation) -> Reading:
    def score(shown: Perturbed, output: Output, labels: Tensor) -> dict[str, Tensor]:
        assert shown.masks is not None
        assert shown.targets is not None
        owned = owners(output, [evaluation.ask(mask) for mask in shown.masks.unbind(dim=1)])
        values = ownership(class_shares(output), owned, shown.targets.to(owned.device))
        return {NAME: values, "objects": (shown.targets > 0).sum(dim=1)}

    found = evaluation.collect(score)
    kept = found["valid"] & (found["objects"] == 2) & np.isfinite(found[NAME])
    if not kept.any():
        raise NotApplicable("child capsules that see only one of the two objects")
    return Reading({NAME: only(kept, found[NAME][kept])}, {NAME: 0.5})


def unfit(shown: Perturbed, info: DatasetInfo) -> str | None:
    if shown.masks is None or shown.masks.shape[1] != 2:
        return "the masks of two objects, as overlap gives"
    return None


def lacks(model: nn.Module, output: Output) -> str | None:
    layers = output.routed_layers
    if not layers or any(layer.couplings is None for layer in layers):
        return "couplings"
    inputs = [layer.children.shape[1] for layer in layers[1:]] + [output.scores.shape[1]]
    outputs = [layer.routed.activations[0].numel() for layer in layers]
    return None if inputs == outputs else "routed layers that lead one by one to the classes"


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name=NAME,
            label="Ownership",
            meaning="Of the active child capsules that see only one of two objects, the share "
            "that couple more to its class than to the other's. A tie counts as a half.",
            percent=True,
            perfect=1,
            lowest=0,
            highest=1,
        ),
    ),
    unfit=unfit,
    lacks=lacks,
)

"""What each routed layer does: how sharp its couplings are, and whether the image moves them."""

import math
from collections import defaultdict

import numpy as np
import torch
from torch import Tensor
from torch.special import entr

from bench.analysis import pseudo
from bench.analysis.crossed import Values
from bench.data.perturbations.contract import Perturbed
from bench.store.metrics import BY_ITERATION, MetricInfo
from bench.trial.evaluation import Evaluation, as_array, only
from bench.trial.measure import Measure, Reading
from bench_models import Output, RoutedLayer

DEAD = 0.01  # the activation that a dead capsule never reaches
EVEN = 1e-12  # couplings that diverge less from uniform ones differ from them by rounding
TINY = 1e-30


def entropy(couplings: Tensor) -> Tensor:
    """`[B, I, J]` -> `[B]`: the children's mean entropy, as a share of the most possible."""
    shares = couplings / couplings.sum(dim=-1, keepdim=True).clamp_min(TINY)
    entropies: Tensor = entr(shares).sum(dim=-1)
    return entropies.mean(dim=1) / math.log(couplings.shape[-1])


def by_iteration(output: Output) -> dict[str, Tensor]:
    """Return the class layer's couplings at each iteration, counted from 1."""
    routed = output.routed
    if routed is None or (routed.couplings is None and not routed.history):
        return {}
    history = routed.history or [routed.couplings]
    return {str(n): couplings for n, couplings in enumerate(history, 1) if couplings is not None}


def by_layer(output: Output, *, coupled: bool = False) -> dict[str, RoutedLayer]:
    """Return the routed layers, counted from 1, or only those with couplings to choose by."""
    return {
        str(n): layer
        for n, layer in enumerate(output.routed_layers, 1)
        if not coupled or (layer.couplings is not None and layer.couplings.shape[-1] > 1)
    }


def weighted(layer: RoutedLayer) -> tuple[Tensor, Tensor]:
    """Return each child's couplings as shares [B, I, J], and its activation as a weight [B, I].

    In a convolutional layer, a child counts once for each window that sees it.
    """
    assert layer.couplings is not None
    couplings = layer.couplings.double().flatten(1, -2).clamp_min(0)
    sums = couplings.sum(dim=2, keepdim=True)
    weights = layer.by_row(layer.presence).double().flatten(1) * (sums[..., 0] > 0)
    return couplings / sums.clamp_min(TINY), weights


def dependence(from_usual: Values, from_uniform: Values) -> Values:
    """Return the share of the couplings' unevenness that depends on the image, as pseudo-values.

    The arguments are each image's weighted KL divergences. Over all images, the divergence from
    uniform couplings is the sum of two parts: the divergence from each child's mean couplings,
    and a part that is the same for every image.
    """
    if from_uniform.mean() < EVEN or from_usual.mean() < EVEN:
        return np.zeros(len(from_usual))
    return pseudo.ratio(from_usual, from_uniform)


def take(evaluation: Evaluation) -> Reading:
    """Pass over the images twice: first to find each child's mean couplings, then to compare."""
    sums: dict[str, list[Tensor]] = defaultdict(list)  # [I, J] for each chunk
    peaks: dict[str, list[Tensor]] = defaultdict(list)  # each capsule's highest activation

    def gather(shown: Perturbed, output: Output, labels: Tensor) -> dict[str, Tensor]:
        counted = shown.counted.to(labels.device)[:, None]
        found = {f"{BY_ITERATION}/{n}": entropy(c) for n, c in by_iteration(output).items()}
        for n, layer in by_layer(output, coupled=True).items():
            shares, weights = weighted(layer)
            sums[n].append((shares * (weights * counted)[..., None]).sum(dim=0))
            mean = (weights * entr(shares).sum(dim=2)).sum(dim=1) / weights.sum(dim=1)
            found[f"layer_entropy/{n}"] = mean / math.log(shares.shape[2])
        for n, layer in by_layer(output).items():
            peaks[n].append((layer.routed.activations.flatten(1) * counted).amax(dim=0))
        return found

    def compare(shown: Perturbed, output: Output, labels: Tensor) -> dict[str, Tensor]:
        found = {}
        for n, layer in by_layer(output, coupled=True).items():
            (shares, weights), total = weighted(layer), torch.stack(sums[n]).sum(dim=0)
            usual = total / total.sum(dim=1, keepdim=True).clamp_min(TINY)
            own = entr(shares).sum(dim=2)
            cross = -(shares * usual.clamp_min(TINY).log()).sum(dim=2)
            divergences = torch.stack([cross - own, math.log(shares.shape[2]) - own], dim=1)
            found[n] = (divergences * weights[:, None]).mean(dim=2)  # [B, 2]
        return found

    found, compared = evaluation.collect(gather), evaluation.collect(compare)
    kept = found.pop("valid")
    values = {name: each[kept] for name, each in found.items()}
    values |= {f"coupling_dependence/{n}": dependence(*compared[n][kept].T) for n in sums}
    for n, highest in peaks.items():
        dead = as_array(torch.stack(highest).amax(dim=0)) < DEAD
        values[f"dead_capsules/{n}"] = np.full(kept.sum(), dead.mean())
    return Reading({name: only(kept, each) for name, each in values.items()})


def layers(output: Output, metric: str) -> list[str]:
    if metric == BY_ITERATION:
        return list(by_iteration(output))
    return list(by_layer(output, coupled=metric != "dead_capsules"))


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name=BY_ITERATION,
            label="Entropy in the class layer",
            meaning="The mean entropy of a child's couplings in the class layer alone, at each "
            "iteration: 1 is uniform, and 0 is a single parent. Blank children count too.",
            higher_is_better=False,
            lowest=0,
            highest=1,
        ),
        MetricInfo(
            name="layer_entropy",
            label="Entropy of couplings",
            meaning="The entropy of a routed layer's last couplings, with each child weighted by "
            "its activation: 1 is uniform, and 0 is a single parent.",
            higher_is_better=False,
            lowest=0,
            highest=1,
        ),
        MetricInfo(
            name="coupling_dependence",
            label="Dependence on the image",
            meaning="The share of the couplings' unevenness that depends on the image: 0 if every "
            "image has the same couplings, and 1 if their mean over the images is uniform.",
            lowest=0,
            highest=1,
        ),
        MetricInfo(
            name="dead_capsules",
            label="Dead capsules",
            meaning=f"The share of a routed layer's parent capsules whose activation stays below "
            f"{DEAD} on every test image.",
            higher_is_better=False,
            percent=True,
            perfect=0,
            lowest=0,
            highest=1,
        ),
    ),
    lacks=lambda model, output: None if by_iteration(output) or by_layer(output) else "couplings",
    layers=layers,
)

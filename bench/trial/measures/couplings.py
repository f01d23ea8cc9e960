"""How sharply each child picks a parent, iteration by iteration."""

import math

import torch
from torch import Tensor

from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading
from bench_models.contract import Output


def entropy(couplings: Tensor) -> Tensor:
    """`[B, I, J]` -> `[B]`: the children's mean entropy, as a share of the most possible."""
    shares = couplings / couplings.sum(dim=-1, keepdim=True).clamp_min(1e-30)
    entropies: Tensor = torch.special.entr(shares).sum(dim=-1)
    return entropies.mean(dim=1) / math.log(couplings.shape[-1])


def by_iteration(output: Output) -> dict[str, Tensor]:
    routed = output.routed
    if routed is None or (routed.couplings is None and not routed.history):
        return {}
    history = routed.history or [routed.couplings]
    return {str(n): couplings for n, couplings in enumerate(history, 1) if couplings is not None}


def take(evaluation: Evaluation) -> Reading:
    found = evaluation.collect(
        lambda shown, output, labels: {n: entropy(c) for n, c in by_iteration(output).items()}
    )
    kept = found.pop("valid")
    return Reading({f"coupling_entropy/{n}": only(kept, v[kept]) for n, v in found.items()})


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name="coupling_entropy",
            label="Entropy of couplings",
            meaning="The mean entropy of a child's couplings at each iteration: 1 is uniform, and "
            "0 is a single parent.",
            higher_is_better=False,
            lowest=0,
            highest=1,
        ),
    ),
    lacks=lambda model, output: None if by_iteration(output) else "couplings",
    layers=lambda output: list(by_iteration(output)),
)

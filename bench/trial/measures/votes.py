"""How far the children's votes for the true class point apart."""

import torch
from torch import Tensor

from bench.data.perturbations.contract import Perturbed
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading
from bench_models.contract import Output


def spread(votes: Tensor) -> Tensor:
    """`[B, I, D]` -> `[B]`: 0 if all point the same way, and 1 if they cancel.

    It is the circular variance, with each vote weighed by its length and by no coupling.
    """
    apart: Tensor = votes.norm(dim=-1).sum(dim=1).clamp_min(torch.finfo(votes.dtype).tiny)
    together: Tensor = votes.sum(dim=1).norm(dim=-1)
    return 1 - together / apart


def spread_for(output: Output, labels: Tensor) -> Tensor:
    """`[B]`: the spread of each image's votes for its own class."""
    assert output.votes is not None
    rows = torch.arange(len(labels), device=labels.device)
    return spread(output.votes.dense()[rows, :, labels])


def take(evaluation: Evaluation) -> Reading:
    def read(shown: Perturbed, output: Output, labels: Tensor) -> dict[str, Tensor]:
        found = {"vote_spread": spread_for(output, labels)}
        if shown.control is not None:
            ordered = spread_for(evaluation.ask(shown.control), labels)
            found["agreement_lost"] = found["vote_spread"] - ordered
        return found

    found = evaluation.collect(read)
    kept = found.pop("valid")
    return Reading({name: only(kept, values[kept]) for name, values in found.items()})


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name="vote_spread",
            label="Spread of votes",
            meaning="How far the votes for the original class point apart: 0 if all agree, and 1 "
            "if they cancel.",
            higher_is_better=False,
            lowest=0,
            highest=1,
        ),
        MetricInfo(
            name="agreement_lost",
            label="Agreement lost",
            meaning="How much further the votes spread on a swapped image than on its ordered "
            "control.",
            lowest=-1,
            highest=1,
        ),
    ),
    lacks=lambda model, output: "votes" if output.votes is None else None,
)

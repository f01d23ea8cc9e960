"""Whether the model notices that parts have been swapped."""

import numpy as np
from numpy.typing import NDArray

from bench.analysis import pseudo
from bench.analysis.crossed import Values
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading


def sums_to_one(log_scores: Values) -> bool:
    return bool(np.allclose(np.exp(log_scores).sum(axis=1), 1, rtol=0, atol=1e-4))


def confidence(log_scores: Values, labels: NDArray[np.int64]) -> Values:
    """Give numbers that are in the same order as each row's score for its label.

    A confident softmax rounds that score to exactly 1, and its logarithm to 0, so that images tie.
    The other classes' scores still tell them apart: where scores sum to 1, this gives the log odds.
    """
    own = np.arange(log_scores.shape[1]) == labels[:, None]
    score: Values = log_scores[own]
    if sums_to_one(log_scores):
        score -= np.logaddexp.reduce(np.where(own, -np.inf, log_scores), axis=1)
    return score


def take(evaluation: Evaluation) -> Reading:
    seen = evaluation.seen
    kept = seen["valid"]
    rows, labels = np.flatnonzero(kept), evaluation.data.test.labels[kept]
    both = np.concatenate([seen["control"][rows], seen["log_scores"][rows]])
    auroc = pseudo.auroc(*confidence(both, np.tile(labels, 2)).reshape(2, -1))
    names = evaluation.data.test.targets(seen["log_scores"].shape[1])
    same_name = names[rows, seen["log_scores"][rows].argmax(axis=1)]
    values = {"swap_auroc": only(kept, auroc), "old_name_rate": only(kept, same_name)}
    return Reading(values, {"swap_auroc": 0.5})


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name="swap_auroc",
            label="Swap AUROC",
            meaning="How often an ordered image gets a higher score for its class than a swapped "
            "one; 0.5 is blind to arrangement.",
            perfect=1,
            lowest=0,
            highest=1,
        ),
        MetricInfo(
            name="old_name_rate",
            label="Old-name rate",
            meaning="The share of swapped images whose best score is still their original class.",
            higher_is_better=False,
            percent=True,
            perfect=0,
            lowest=0,
            highest=1,
        ),
    ),
    always=True,
    unfit=lambda shown, info: "an ordered control image" if shown.control is None else None,
)

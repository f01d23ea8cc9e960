"""How good a model's scores are as probabilities, once they are rescaled on validation images.

A margin loss aims a capsule's length at 0.9, so raw scores would lose by construction. The Brier
score is a proper one, and a plain mean over images, so no model gains from being sharp or diffuse.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from bench.analysis.crossed import Values
from bench.data.views import View
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Arrays, Evaluation, only
from bench.trial.measure import Measure, Reading
from bench.trial.measures import accuracy
from bench.trial.measures.swap import confidence, sums_to_one

NAME = "brier_score"
MOST_LOG_ODDS = 100  # for a score of exactly 0 or 1


def log_odds(log_scores: Values) -> Values:
    """`[N, K]` -> `[N, K]`: the log odds of each class, also where a softmax rounds to 1."""
    if sums_to_one(log_scores):
        classes = range(log_scores.shape[1])
        odds = np.stack([confidence(log_scores, np.full(len(log_scores), k)) for k in classes], 1)
    else:
        odds = special.logit(np.exp(np.minimum(log_scores, 0)))
    return np.asarray(np.clip(odds, -MOST_LOG_ODDS, MOST_LOG_ODDS))


def fit_rescaling(odds: Values, present: NDArray[np.bool_]) -> tuple[float, float]:
    """Fit one slope and offset from log odds to presence, for all classes (Platt 1999).

    The targets are smoothed, so the slope stays finite where every validation image is right.
    """
    positives, negatives = present.sum(), (~present).sum()
    targets = np.where(present, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss(line: Values) -> tuple[float, Values]:
        logits = line[0] * odds + line[1]
        error = special.expit(logits) - targets
        gradient = np.array([(error * odds).sum(), error.sum()])
        return float((np.logaddexp(0, logits) - targets * logits).sum()), gradient

    slope, offset = optimize.minimize(loss, np.zeros(2), jac=True).x
    return float(slope), float(offset)


def brier_scores(seen: Arrays, validation: Arrays) -> Values:
    """`[N]`: each image's squared error, under the rescaling that fits the validation images."""
    slope, offset = fit_rescaling(log_odds(validation["log_scores"]), validation["targets"] > 0)
    probabilities = special.expit(slope * log_odds(seen["log_scores"]) + offset)
    return np.asarray(np.square(probabilities - (seen["targets"] > 0)).sum(axis=1))


def take(evaluation: Evaluation) -> Reading:
    data = replace(evaluation.data, test=evaluation.data.validation)
    validation = Evaluation(evaluation.model, data, View(), evaluation.device).seen
    kept = evaluation.seen["valid"]
    return Reading({NAME: only(kept, brier_scores(evaluation.seen, validation)[kept])})


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name=NAME,
            label="Brier score",
            meaning="The squared error of the class scores as probabilities, summed over the "
            "classes. Each model's scores are first rescaled on clean validation images.",
            higher_is_better=False,
            perfect=0,
            lowest=0,
        ),
    ),
    unfit=accuracy.unfit,
)

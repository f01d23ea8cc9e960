"""How good a model's scores are as probabilities, once they are rescaled on validation images.

A margin loss aims a capsule's length at 0.9, so raw scores would lose by construction. The Brier
score is a proper one, and a plain mean over images, so it has no bias that depends on the model.
"""

from dataclasses import replace

import numpy as np
from scipy import optimize, special

from bench.analysis.crossed import Values
from bench.data.perturbations.contract import Perturbed
from bench.data.views import View
from bench.store.facts import DatasetInfo
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Arrays, Evaluation, only
from bench.trial.measure import Measure, Reading
from bench.trial.measures import accuracy
from bench.trial.measures.swap import sums_to_one

NAME = "brier_score"
MOST_LOGIT = 1000  # for a score of exactly 0 or 1


def logits_of(log_scores: Values) -> Values:
    """`[N, K]` -> `[N, K]`: the inputs of the softmax or sigmoids that give these scores."""
    if not sums_to_one(log_scores):
        log_scores = special.logit(np.exp(np.minimum(log_scores, 0)))
    return np.asarray(np.clip(log_scores, -MOST_LOGIT, MOST_LOGIT))


def with_temperature(logits: Values, validation: Values, present: Values) -> Values:
    """Share a probability of 1 among the classes, at the temperature that fits validation best.

    The targets are smoothed, so the temperature stays above 0 if every validation image is right.
    """
    targets = (present * len(present) + 1) / (len(present) + present.shape[1])

    def loss(slope: float) -> float:
        return float(-(targets * special.log_softmax(slope * validation, axis=1)).sum())

    slope = optimize.minimize_scalar(loss, bounds=(0, 100 / (validation.std() or 1))).x
    return np.asarray(special.softmax(slope * logits, axis=1))


def with_slope_and_offset(logits: Values, validation: Values, present: Values) -> Values:
    """Give each class a probability of its own, by a logistic regression (Platt 1999)."""
    positives, negatives = present.sum(), (1 - present).sum()
    targets = np.where(present, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss(line: Values) -> tuple[float, Values]:
        rescaled = line[0] * validation + line[1]
        error = special.expit(rescaled) - targets
        gradient = np.array([(error * validation).sum(), error.sum()])
        return float((np.logaddexp(0, rescaled) - targets * rescaled).sum()), gradient

    slope, offset = optimize.minimize(loss, np.zeros(2), jac=True).x
    return np.asarray(special.expit(slope * logits + offset))


def brier_scores(seen: Arrays, validation: Arrays) -> Values:
    """`[N]`: each image's squared error, after the rescaling that fits the validation images.

    Where every image holds one class, a softmax has used that fact, so every model gets to use it.
    """
    present, known = (np.sign(arrays["targets"]) for arrays in (seen, validation))
    single = all((classes.sum(axis=1) == 1).all() for classes in (present, known))
    rescale = with_temperature if single else with_slope_and_offset
    logits = logits_of(seen["log_scores"]), logits_of(validation["log_scores"])
    return np.asarray(np.square(rescale(*logits, known) - present).sum(axis=1))


def take(evaluation: Evaluation) -> Reading:
    data = replace(evaluation.data, test=evaluation.data.validation)
    validation = Evaluation(evaluation.model, data, View(), evaluation.device).seen
    kept = evaluation.seen["valid"]
    return Reading({NAME: only(kept, brier_scores(evaluation.seen, validation)[kept])})


def unfit(shown: Perturbed, info: DatasetInfo) -> str | None:
    return accuracy.unfit(shown, info) if info.validation else "validation images"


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
    unfit=unfit,
)

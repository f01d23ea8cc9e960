"""How many predictions change when a trained model gets another routing."""

import numpy as np
from numpy.typing import NDArray

from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading

NAME = "changed_predictions"


def predicted(log_scores: NDArray[np.float64], targets: NDArray[np.float64]) -> NDArray[np.bool_]:
    """`[N, K]`: the best classes of each image, as many as it holds and at least one."""
    place = np.argsort(-log_scores, axis=1, kind="stable").argsort(axis=1)
    return np.asarray(place < np.maximum((targets > 0).sum(axis=1, keepdims=True), 1))


def take(evaluation: Evaluation) -> Reading:
    with evaluation.rerouted():  # first, so that an attack is made on the model that is tested
        seen = evaluation.seen
    trained = evaluation.collect(lambda shown, output, labels: {"log_scores": output.log_scores})
    before, after = (predicted(one["log_scores"], seen["targets"]) for one in (trained, seen))
    return Reading({NAME: only(seen["valid"], (before != after).any(axis=1)[seen["valid"]])})


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name=NAME,
            label="Changed predictions",
            meaning="The share of test images on which the model names other classes than it does "
            "with the routing that it was trained with.",
            higher_is_better=False,
            percent=True,
            lowest=0,
            highest=1,
        ),
    ),
    always=True,
    compares_routings=True,
)

"""The accuracy on images of several objects, counted object by object."""

import numpy as np

from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading
from bench.trial.measures import accuracy

NAME = "accuracy_per_object"


def take(evaluation: Evaluation) -> Reading:
    seen = evaluation.seen
    present = seen["targets"] > 0
    count = present.sum(axis=1)
    kept = seen["valid"] & (count > 0)
    found = (accuracy.named(seen) & present).sum(axis=1)[kept] / count[kept]
    chance = float(np.mean(count[kept] / present.shape[1]))
    return Reading({NAME: only(kept, found)}, {NAME: chance})


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name=NAME,
            label="Accuracy per object",
            meaning="The share of the classes in an image that the model names, given their "
            "number. One right digit of two counts as a half.",
            percent=True,
            perfect=1,
            lowest=0,
            highest=1,
        ),
    ),
    unfit=accuracy.unfit,
)

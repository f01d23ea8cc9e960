"""Accuracy on rotated digits, without the two that a rotation makes alike."""

import numpy as np

from bench.data.perturbations.contract import Perturbed
from bench.store.facts import DatasetInfo
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation
from bench.trial.measure import Measure, Reading
from bench.trial.measures.accuracy import commonest, correct

NAME = "accuracy_without_6_9"


def take(evaluation: Evaluation) -> Reading:
    classes = evaluation.data.info.classes
    ambiguous = np.isin(np.array(classes)[evaluation.data.test.labels], ["6", "9"])
    values = np.where(ambiguous, np.nan, correct(evaluation.seen))
    blind = commonest(evaluation.seen["targets"][np.isfinite(values)] > 0)
    return Reading({NAME: values}, {NAME: 1 / len(classes)}, blind={NAME: blind})


def unfit(shown: Perturbed, info: DatasetInfo) -> str | None:
    return None if info.noun == "digit" and set(shown.pose) == {"angle"} else "rotated digits"


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name=NAME,
            label="Accuracy without 6 and 9",
            meaning="Accuracy on the other eight digits, since a rotated 6 is a 9.",
            percent=True,
            perfect=1,
            lowest=0,
            highest=1,
        ),
    ),
    always=True,
    unfit=unfit,
)

"""Whether a model tells a 6 from a 9, which a half rotation makes alike."""

import numpy as np

from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation
from bench.trial.measure import Measure, Reading

NAME = "accuracy_6_or_9"
PAIR = ("6", "9")


def take(evaluation: Evaluation) -> Reading:
    info = evaluation.data.info
    if info.noun != "digit" or not set(PAIR) <= set(info.classes):
        return Reading()  # so that a suite which asks for it still runs on other data
    columns = [info.classes.index(digit) for digit in PAIR]
    seen = evaluation.seen
    scores, present = seen["log_scores"][:, columns], seen["targets"][:, columns] > 0
    prefers_six = 0.5 * (scores[:, 0] > scores[:, 1]) + 0.5 * (scores[:, 0] >= scores[:, 1])
    right = np.where(present[:, 0], prefers_six, 1 - prefers_six)  # a tie counts as a half
    counted = seen["valid"] & (present.sum(axis=1) == 1)
    return Reading({NAME: np.where(counted, right, np.nan)}, {NAME: 0.5})


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name=NAME,
            label="Accuracy, 6 against 9",
            meaning="On images of a 6 or a 9, how often the right one of the two scores higher. A "
            "model that ignores rotation can only go by how each digit is written.",
            percent=True,
            perfect=1,
            lowest=0,
            highest=1,
        ),
    ),
)

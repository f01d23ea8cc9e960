"""Whether the best score is the probability of being right."""

import numpy as np

from bench.analysis import pseudo
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading
from bench.trial.measures import accuracy


def take(evaluation: Evaluation) -> Reading:
    seen = evaluation.seen
    rows, best = np.flatnonzero(seen["valid"]), seen["log_scores"].argmax(axis=1)[seen["valid"]]
    error = pseudo.calibration_error(seen["scores"][rows, best], seen["targets"][rows, best] > 0)
    return Reading({"calibration_error": only(seen["valid"], error)})


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name="calibration_error",
            label="Calibration error",
            meaning="The mean gap, over ten bins, between the best score and how often that class "
            "is really present.",
            higher_is_better=False,
            perfect=0,
            lowest=0,
            highest=1,
        ),
    ),
    unfit=accuracy.unfit,
)

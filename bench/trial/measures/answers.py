"""The model's best classes for each image, for a report to show beside it."""

import numpy as np

from bench.trial.evaluation import Evaluation
from bench.trial.measure import Measure, Reading


def take(evaluation: Evaluation) -> Reading:
    seen = evaluation.seen
    most = max(int((seen["targets"] > 0).sum(axis=1).max()), 1)
    best = np.argsort(-seen["log_scores"], axis=1, kind="stable")[:, :most]
    score = np.take_along_axis(seen["scores"], best[:, :1], axis=1)[:, 0]
    details = {"best": best.astype(np.int32), "score": score.astype(np.float32)}
    return Reading(details=details | {"valid": seen["valid"]})


MEASURE = Measure(take, always=True)

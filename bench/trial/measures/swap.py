"""Whether the model notices that parts have traded places."""

import numpy as np

from bench.analysis import pseudo
from bench.store.summary import MetricInfo
from bench.trial.measure import Measure, Reading
from bench.trial.sitting import Sitting, only


def take(sitting: Sitting) -> Reading:
    seen = sitting.seen
    kept = seen["valid"]
    rows, labels = np.flatnonzero(kept), sitting.data.test.labels[kept]
    auroc = pseudo.auroc(seen["control"][rows, labels], seen["log_scores"][rows, labels])
    same_name = seen["log_scores"][rows].argmax(axis=1) == labels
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
        ),
        MetricInfo(
            name="old_name_rate",
            label="Still called by its old name",
            meaning="The share of swapped images whose best score is still their original class.",
            higher_is_better=False,
            percent=True,
            perfect=0,
        ),
    ),
    always=True,
    unfit=lambda shown, info: "an ordered control image" if shown.control is None else None,
)

"""How sure the model is of a class when there is none."""

from dataclasses import replace

import numpy as np

from bench.analysis import pseudo
from bench.data.perturbations.contract import Perturbed
from bench.data.views import View
from bench.store.facts import DatasetInfo
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading
from bench.trial.measures import accuracy
from bench.trial.measures.swap import confidence


def take(evaluation: Evaluation) -> Reading:
    kept = evaluation.seen["valid"]
    clean = replace(evaluation, view=View()).seen["log_scores"][kept]
    both = np.concatenate([clean, evaluation.seen["log_scores"][kept]])
    auroc = pseudo.auroc(*confidence(both, both.argmax(axis=1)).reshape(2, -1))
    top = evaluation.seen["scores"].max(axis=1)[kept]
    values = {"top_score": only(kept, top), "presence_auroc": only(kept, auroc)}
    return Reading(values, {"presence_auroc": 0.5})


def unfit(shown: Perturbed, info: DatasetInfo) -> str | None:
    return None if accuracy.unfit(shown, info) else "images that hold no class"


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name="top_score",
            label="Highest score",
            meaning="The mean of the highest class score, on images that hold no class.",
            higher_is_better=False,
            perfect=0,
            lowest=0,
            highest=1,
        ),
        MetricInfo(
            name="presence_auroc",
            label="Presence AUROC",
            meaning="How often a clean image gets a higher best score than one that holds no "
            "class; 0.5 is blind to whether anything is there.",
            perfect=1,
            lowest=0,
            highest=1,
        ),
    ),
    unfit=unfit,
)

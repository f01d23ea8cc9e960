"""How sure the model is of a class when there is none."""

from bench.data.perturbed import Perturbed
from bench.store.metrics import MetricInfo
from bench.store.summary import DatasetInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading
from bench.trial.measures import accuracy


def take(evaluation: Evaluation) -> Reading:
    kept = evaluation.seen["valid"]
    return Reading({"top_score": only(kept, evaluation.seen["scores"].max(axis=1)[kept])})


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
    ),
    unfit=unfit,
)

"""Whether the spread of the votes tells an ordered image from one with swapped parts."""

from torch import Tensor

from bench.analysis import pseudo
from bench.data.perturbations.contract import Perturbed
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading
from bench.trial.measures import swap, votes
from bench_models.contract import Output

NAME = "agreement_auroc"


def take(evaluation: Evaluation) -> Reading:
    """Rank the spreads, so that networks whose votes spread over other ranges can be compared."""

    def read(shown: Perturbed, output: Output, labels: Tensor) -> dict[str, Tensor]:
        assert shown.control is not None
        ordered = votes.spread_for(evaluation.ask(shown.control), labels)
        return {"swapped": votes.spread_for(output, labels), "ordered": ordered}

    found = evaluation.collect(read)
    kept = found["valid"]
    auroc = pseudo.auroc(found["swapped"][kept], found["ordered"][kept])
    return Reading({NAME: only(kept, auroc)}, {NAME: 0.5})


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name=NAME,
            label="Agreement AUROC",
            meaning="How often the votes for the original class agree more on an ordered image "
            "than on one with swapped parts; 0.5 is blind to arrangement.",
            perfect=1,
            lowest=0,
            highest=1,
        ),
    ),
    unfit=swap.MEASURE.unfit,
    lacks=votes.MEASURE.lacks,
)

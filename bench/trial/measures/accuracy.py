"""Whether the model names every class in the image."""

from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import special

from bench.analysis.crossed import Values
from bench.data.perturbations.attacks import has_gradient
from bench.data.perturbations.contract import Perturbed
from bench.data.views import View
from bench.store.facts import DatasetInfo
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Arrays, Evaluation, only
from bench.trial.measure import Measure, Reading

SAMPLE = 32  # clean images on which the model's gradient is looked at
NO_GRADIENT = "gives no gradient to most images"


def named(seen: Arrays) -> NDArray[np.bool_]:
    """`[N, K]`: the classes with the n best scores, in an image that holds n classes."""
    place = np.argsort(-seen["log_scores"], axis=1, kind="stable").argsort(axis=1)
    return np.asarray(place < (seen["targets"] > 0).sum(axis=1, keepdims=True))


def correct(seen: Arrays) -> Values:
    """`[N]`: 1 where the model names exactly the classes present, and NaN where there is none."""
    present = seen["targets"] > 0
    kept = seen["valid"] & present.any(axis=1)
    return only(kept, (named(seen) == present).all(axis=1)[kept])


def commonest(present: NDArray[np.bool_]) -> float:
    """The accuracy of always giving the commonest of these `[N, K]` answers."""
    counts = Counter(map(bytes, np.packbits(present, axis=1)))
    return max(counts.values(), default=0) / max(len(present), 1)


def take(evaluation: Evaluation) -> Reading:
    values, present = correct(evaluation.seen), evaluation.seen["targets"] > 0
    guesses = 1 / special.comb(present.shape[1], present.sum(axis=1)[np.isfinite(values)])
    chance, blind = float(guesses.mean()), commonest(present[np.isfinite(values)])
    reading = Reading({"accuracy": values}, {"accuracy": chance}, blind={"accuracy": blind})
    return replace(reading, warning=_warning(evaluation))


def _warning(evaluation: Evaluation) -> str | None:
    view, model = evaluation.view, evaluation.model
    if not view.sees_model:
        return None
    clean = View().chunk(evaluation.data, 0, evaluation.data.test[:SAMPLE])
    assert clean.targets is not None
    images, targets = clean.images.to(evaluation.device), clean.targets.to(evaluation.device)
    return None if has_gradient(model, images, targets).float().mean() > 0.5 else NO_GRADIENT


def unfit(shown: Perturbed, info: DatasetInfo) -> str | None:
    assert shown.targets is not None
    return None if shown.targets[shown.counted].any() else "images that still have a class"


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name="accuracy",
            label="Accuracy",
            meaning="The share of test images in which every class present is named.",
            percent=True,
            perfect=1,
            lowest=0,
            highest=1,
            primary=True,
        ),
    ),
    always=True,
    unfit=unfit,
)

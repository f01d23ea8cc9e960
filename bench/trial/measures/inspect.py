"""The picture of `bench inspect`, for one test image of the first class."""

import numpy as np

from bench.data.options import CHUNK
from bench.data.perturbations.contract import Perturbed
from bench.store.inspection import Inspection
from bench.trial.evaluation import Evaluation
from bench.trial.inspection.image import inspect_image
from bench.trial.measure import Measure, Reading
from bench.trial.model import drawer


def inspect_example(evaluation: Evaluation, shown: Perturbed, example: int) -> Inspection:
    """Inspect one test example. `shown` is the chunk of the view that holds it."""
    assert shown.targets is not None
    image, targets = shown.images[example % CHUNK], shown.targets[example % CHUNK]
    clean = evaluation.data.test[example : example + 1]
    had = clean.targets(len(targets))[0].any()
    truth, original = targets.nonzero()[:, 0].tolist(), int(clean.labels[0]) if had else None
    return inspect_image(evaluation.ask, drawer(evaluation.model), image, truth, original)


def take(evaluation: Evaluation) -> Reading:
    """Take the first such image that the condition counts, whatever the model makes of it."""
    shown = evaluation.view.chunk(evaluation.data, 0)
    example = np.lexsort([evaluation.data.test.labels[:CHUNK], ~shown.counted.numpy()])[0]
    return Reading(inspection=inspect_example(evaluation, shown, int(example)))


MEASURE = Measure(take)

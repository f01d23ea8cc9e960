"""Classify image files with a model that a run trained."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from bench.data.prepare.single import prepared
from bench.data.views import as_floats
from bench.runner.restore import restore
from bench.runner.result import Result
from bench.trial.faults import for_measuring
from bench.trial.fingerprint import probe_batch
from bench.trial.isolation import isolated
from bench.trial.model import predict
from bench_models.contract import is_softmax


@dataclass(frozen=True)
class Prediction:
    image: Path
    best: str  # the class with the highest score
    found: list[str]  # every class that the model finds, best first
    scores: dict[str, float]  # by class
    notes: list[str]  # on how the image was read


def predictions(
    result: Result, name: str, paths: Sequence[Path], seed: int | None = None
) -> list[Prediction]:
    """Prepare each image as the test images were, and classify it."""
    summary = result.run.summary
    trial = result.trial(name, None, seed)
    regime = next(regime for regime in summary.regimes if regime.name == trial.regime)
    data = regime.dataset
    several = data.several or any(step.use == "overlap" for step in regime.augmentation)
    images = [prepared(path.expanduser(), data) for path in paths]
    model = for_measuring(restore(result.folder, summary, trial), probe_batch(data).images)
    found = []
    for path, (image, notes) in zip(paths, images, strict=True):
        with torch.no_grad(), isolated(model):
            output = predict(model, as_floats(torch.from_numpy(image)), len(data.classes))
        order = output.log_scores[0].argsort(descending=True, stable=True).tolist()
        present = classes_present(output.scores[0])
        names = [data.classes[n] for n in order if (present[n] if several else n == order[0])]
        scores = dict(zip(data.classes, output.scores[0].tolist(), strict=True))
        found.append(Prediction(path, data.classes[order[0]], names, scores, notes))
    return found


def classes_present(scores: Tensor) -> Tensor:
    """Mark the classes that scores `[K]` say are present, where an image may hold several.

    A softmax shares 1 among those classes, so there a quarter of the best score is enough. It is
    trained to spread evenly over all classes where there is none.
    """
    if not is_softmax(scores[None]):
        return scores >= 0.5
    spread: Tensor = torch.special.entr(scores).sum().exp() / len(scores)  # 1 if all are equal
    present = scores >= scores.max() / 4
    return present & (spread < 0.9) & ~present.all()

"""A run's model, put to image files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from bench.data.prepare.single import prepared
from bench.data.views import as_floats
from bench.runner.restore import restore
from bench.runner.result import Result
from bench.trial.model import predict


@dataclass(frozen=True)
class Guess:
    image: Path
    label: str
    scores: dict[str, float]  # by class
    notes: list[str]


def predictions(
    result: Result, name: str, paths: Sequence[Path], seed: int | None = None
) -> list[Guess]:
    summary = result.run.summary
    trial = result.trial(name, None, seed)
    data = next(regime.dataset for regime in summary.regimes if regime.name == trial.regime)
    images = [prepared(path.expanduser(), data) for path in paths]
    model, found = restore(result.folder, summary, trial), []
    for path, (image, notes) in zip(paths, images, strict=True):
        with torch.no_grad():
            output = predict(model, as_floats(torch.from_numpy(image)), len(data.classes))
        scores = dict(zip(data.classes, output.scores[0].tolist(), strict=True))
        found.append(Guess(path, data.classes[int(output.log_scores.argmax())], scores, notes))
    return found

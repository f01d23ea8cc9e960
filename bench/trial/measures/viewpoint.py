"""How much of the azimuth and elevation, which a dataset knows, a linear map reads from a layer."""

import numpy as np

from bench.analysis import pseudo
from bench.analysis.crossed import Values
from bench.data.dataset import Split
from bench.data.perturbations.contract import Perturbed
from bench.data.prepare.attributes import column
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading
from bench.trial.measures.probes import DIMENSIONS, layers, predictions, probe

ANGLES = ("azimuth", "elevation")  # in degrees


def take(evaluation: Evaluation) -> Reading:
    names = evaluation.data.numbers(ANGLES)

    def on_a_circle(split: Split, chunks: list[Perturbed]) -> Values:
        """A cosine and a sine for each, so that 350° is near 10°."""
        angles = [np.radians(column(split.attributes, name)) for name in names]
        return np.stack([wave(angle) for angle in angles for wave in (np.cos, np.sin)], axis=1)

    truth, predicted = predictions(evaluation, on_a_circle, {"probe": probe})
    values: dict[str, Values] = {}
    for (_, layer), guess in predicted.items():
        kept, found = np.isfinite(guess[:, 0]), {}
        for place, name in enumerate(names):
            real, read = (own[kept, 2 * place : 2 * place + 2] for own in (truth, guess))
            if np.ptp(real, axis=0).any():
                found[name] = only(kept, pseudo.r_squared(real, read))
        if found:
            found["viewpoint"] = np.mean(list(found.values()), axis=0)
        values |= {f"probe_r2_{name}/{layer}": own for name, own in found.items()}
    return Reading(values, dict.fromkeys(values, 0.0))


MEASURE = Measure(
    take,
    tuple(
        MetricInfo(
            name=f"probe_r2_{name}",
            label=f"Probe R², {name}",
            meaning="The share of an angle's variance, as a point on a circle, that a linear probe "
            f"for each class reads from {DIMENSIONS} principal components of a layer. Viewpoint "
            "is the mean over azimuth and elevation.",
            perfect=1,
            highest=1,
        )
        for name in (*ANGLES, "viewpoint")
    ),
    lacks=lambda model, output: None if layers(output) else "layers or poses",
    layers=lambda output, metric: list(layers(output)),
    attributes=ANGLES,
)

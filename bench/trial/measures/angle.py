"""How well the direction of a class capsule tells the angle by which an image was rotated."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from bench.analysis.crossed import Values
from bench.data.dataset import Split
from bench.data.perturbations.contract import Perturbed
from bench.store.facts import DatasetInfo
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation
from bench.trial.measure import Measure, Reading
from bench.trial.measures.probes import predictions, ridge
from bench_models.contract import Output

NAME = "angle_error"


def direction(output: Output, label: int) -> dict[str, Tensor]:
    """The true class's capsule at length 1: a length that falls with rotation must not count."""
    assert output.poses is not None
    return {"capsule": normalize(output.poses[:, label].flatten(1))}


def on_a_circle(split: Split, chunks: list[Perturbed]) -> Values:
    """A cosine and a sine for each image, so that 179° is near -179°."""
    angles = torch.cat([chunk.pose["angle"] for chunk in chunks]).double().deg2rad()
    return torch.stack([angles.cos(), angles.sin()], dim=1).numpy()


def take(evaluation: Evaluation) -> Reading:
    if unfit(evaluation.view.chunk(evaluation.data, 0), evaluation.data.info):  # as at level 0
        return Reading()
    truth, predicted = predictions(evaluation, on_a_circle, {"ridge": ridge}, direction)
    real, read = (points @ [1, 1j] for points in (truth, predicted["ridge", "capsule"]))
    errors = np.abs(np.angle(read * real.conj(), deg=True))
    errors = np.where(read == 0, 90.0, errors)  # no direction at all is as good as a random one
    always_upright = float(np.nanmean(np.abs(np.angle(real, deg=True))))
    return Reading({NAME: errors}, {NAME: always_upright})


def unfit(shown: Perturbed, info: DatasetInfo) -> str | None:
    # With one angle and its negative, a probe would only have to tell the two apart.
    varies = "angle" in shown.pose and len(shown.pose["angle"].abs().unique()) > 1
    return None if varies else "rotations by random angles, such as affine gives"


MEASURE = Measure(
    take,
    (
        MetricInfo(
            name=NAME,
            label="Angle error (degrees)",
            meaning="The mean error of the rotation that is read from the direction of the true "
            "class's capsule. A linear map for each class, fitted on rotated training images, "
            "gives the angle's cosine and sine. Chance is the error of always answering 0°.",
            higher_is_better=False,
            perfect=0,
            lowest=0,
            highest=180,
        ),
    ),
    unfit=unfit,
    lacks=lambda model, output: None if output.poses is not None else "class capsules",
)

"""What the decoder draws as each dimension of a class capsule moves (Sabour et al., figure 4)."""

import torch
from torch import nn

from bench.trial.evaluation import Evaluation
from bench.trial.measure import Measure, Reading, picture
from bench.trial.model import drawer
from bench_models.contract import Output

STEPS = (-0.25, -0.15, -0.05, 0, 0.05, 0.15, 0.25)
MOST_DIMENSIONS = 32


def take(evaluation: Evaluation) -> Reading:
    label = int(evaluation.data.test.labels[0])
    poses = evaluation.ask(evaluation.view.chunk(evaluation.data, 0).images[:1]).poses
    draw = drawer(evaluation.model)
    assert poses is not None
    assert draw is not None
    size = poses.shape[2]
    nudges = torch.eye(size)[:, None] * torch.tensor(STEPS)[:, None]  # [D, steps, D]
    nudged = poses.repeat(size * len(STEPS), 1, 1)
    nudged[:, label] += nudges.flatten(0, 1).to(nudged)
    drawn = draw(nudged, torch.full((len(nudged),), label, device=nudged.device))
    info = evaluation.data.info
    return Reading(
        picture=picture(
            "What each dimension of a class capsule does",
            f"The decoder's picture of one test {info.noun}, of class {info.classes[label]}, as "
            "the amount at the top is added to one dimension of its capsule.",
            [f"dimension {n + 1}" for n in range(size)],
            [f"{step:+g}" if step else "0" for step in STEPS],
            drawn.unflatten(0, (size, len(STEPS))),
        )
    )


def lacks(model: nn.Module, output: Output) -> str | None:
    small = output.poses is not None and output.poses.shape[2] <= MOST_DIMENSIONS
    return None if small and drawer(model) else "class capsules with a decoder"


MEASURE = Measure(take, lacks=lacks)

"""A picture of a few test images, as an attack on this model left them."""

from bench.trial.evaluation import Evaluation
from bench.trial.measure import Measure, Reading, picture

SHOWN = 6


def take(evaluation: Evaluation) -> Reading:
    images = evaluation.attacked[0].images[:SHOWN]
    grid = picture(
        "Attacked images",
        "The first test images, as each model's first seed saw them. Each row is a level.",
        [""],
        [str(n + 1) for n in range(len(images))],
        images[None],
    )
    return Reading(picture=grid)


MEASURE = Measure(take, always=True, needs_attack=True)

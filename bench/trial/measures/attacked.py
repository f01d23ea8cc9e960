"""A picture of a few test images, as an attack on this model left them."""

from bench.trial.evaluation import Evaluation
from bench.trial.measure import Measure, Reading, picture

SHOWN = 6


def take(evaluation: Evaluation) -> Reading:
    images = evaluation.attacked[0].images[:SHOWN]
    grid = picture(
        "Attacked images",
        "Each column is one of the first test images, and each row a strength ε of the attack: "
        "the most that a pixel may change, where black is 0 and white is 1. Each model is attacked "
        "separately, and these are the images of its first seed.",
        [""],
        [str(n + 1) for n in range(len(images))],
        images[None],
    )
    return Reading(picture=grid)


MEASURE = Measure(take, always=True, needs_attack=True)

"""The measures that compare models whose scores, or votes, lie on different scales."""

import numpy as np
import pytest
import torch
from scipy import special
from torch import nn

from bench.analysis import answer
from bench.data.dataset import About
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.data.views import View
from bench.tools.plugins.check import find
from bench.trial.evaluation import Evaluation
from bench.trial.measure import all_measures
from bench.trial.measures.brier import brier_scores
from bench_models import Output, Votes


class Scorer(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


def read(measure, function, data, view=None):
    evaluation = Evaluation(Scorer(function), data, view or View(), torch.device("cpu"))
    (values,) = all_measures()[measure].read(evaluation).values.values()
    return values


def coins(split):
    """The first pixel is the probability of class 1, and the rest is noise."""
    random = np.random.default_rng(len(split))
    images = random.uniform(0.02, 0.98, (4000, 4, 4)).astype(np.float32)
    return images, (random.uniform(size=4000) < images[:, 0, 0]).astype(int)


def test_rescaling_gives_a_shrunken_length_and_a_sharp_softmax_the_true_brier_score():
    data = assemble("coins", coins, LoadOptions(validation=2000))

    def odds(images):
        return images[:, 0, 0, :1].logit() * torch.tensor([-1, 1])

    chance = data.test.images[:, 0, 0, 0]
    truth = np.mean(2 * (chance - data.test.labels) ** 2)
    for model in (lambda x: 20 * odds(x), lambda x: Output((0.3 * odds(x) - 1).sigmoid())):
        assert read("brier", model, data).mean() == pytest.approx(truth, abs=0.003)


def test_the_same_logits_score_alike_at_any_temperature_and_as_independent_scores():
    random = np.random.default_rng(0)
    targets = np.eye(10)[random.integers(10, size=2000)]
    logits = 3 * (3 * targets + random.normal(size=targets.shape))  # calibrated, by Bayes' rule
    truth = np.square(special.softmax(logits, axis=1) - targets).sum(axis=1).mean()
    forms = [special.log_softmax(logits * slope, axis=1) for slope in (0.1, 1, 3)]
    for log_scores in [*forms, special.log_expit((logits - 8) / 4)]:
        seen = {"log_scores": log_scores, "targets": targets}
        assert brier_scores(seen, seen).mean() == pytest.approx(truth, abs=0.001)


@pytest.mark.parametrize(("present", "sure"), [([1, 0, 0], 99 / 101), ([1, 1, 0], 197 / 198)])
def test_a_perfect_validation_leaves_some_doubt_with_one_class_or_two(present, sure):
    targets = np.tile(present, (98, 1)).astype(float)
    seen = {"log_scores": special.log_expit(10 * targets - 5), "targets": targets}
    assert (1 - sure) ** 2 < brier_scores(seen, seen).mean() < 0.001


@pytest.mark.slow
def test_of_two_calibrated_models_neither_wins_by_being_sharp_or_diffuse():
    """Both expect a Brier score of 0.32: one always says 0.8, the other 0.5 or almost 1."""
    random, answers = np.random.default_rng(0), []

    def seen(sharp):
        stated = (
            np.where(random.uniform(size=500) < 0.64, 0.5, 0.9999) if sharp else np.full(500, 0.8)
        )
        right = random.uniform(size=500) < stated
        targets = np.stack([right, ~right], axis=1)
        return {
            "log_scores": np.log(np.stack([stated, 1 - stated], axis=1)),
            "targets": 1.0 * targets,
        }

    for _ in range(100):
        sharp, diffuse = ([-brier_scores(seen(x), seen(x)) for _ in range(2)] for x in (1, 0))
        answers += [
            [answer(a, [b], margin=0.002).answer for a, b in ((sharp, diffuse), (diffuse, sharp))]
        ]
    assert (np.array(answers) == "yes").mean(axis=0).max() <= 0.05


def quadrants(split):
    """Each class has a bright corner of its own, and the top half is the brighter."""
    labels = np.arange(120) % 3
    images = np.random.default_rng(len(split)).integers(20, 40, (120, 20, 20))
    images[:, :10] += 100
    images[np.arange(120), 4 + labels, 4] = 255
    return np.pad(images, [(0, 0), (4, 4), (4, 4)]).astype(np.uint8), labels, About()


def test_one_right_class_of_two_counts_as_a_half():
    data, overlapped = assemble("d", quadrants, LoadOptions()), View(1, find("overlap"))
    shown = overlapped.chunk(data, 0)
    first = nn.functional.one_hot(shown.targets.argmax(1), 3)
    one_right = 2 * first - shown.targets
    assert np.nanmean(read("per_object", lambda x: shown.targets, data, overlapped)) == 1
    assert np.nanmean(read("per_object", lambda x: one_right, data, overlapped)) == 0.5


def test_agreement_auroc_ignores_how_much_spread_there_is_to_lose():
    data, swapped = assemble("d", quadrants, LoadOptions()), View(1, find("part-swap"))
    ordered = swapped.chunk(data, 0).control

    def voting(angle):
        def model(images):
            apart = angle * (1.0 + (images[:, None] != ordered).flatten(2).any(2).all(1))
            children = torch.stack(
                [torch.stack([apart.cos(), s * apart.sin()], 1) for s in (1, -1)], 1
            )
            matrices = torch.eye(2)[None, :, None].expand(2, 2, 3, 2)
            return Output(torch.ones(len(images), 3), votes=Votes(children, matrices))

        return model

    found = [np.nanmean(read("agreement", voting(x), data, swapped)) for x in (0.05, 0.7, 0)]
    assert found == [1, 1, 0.5]

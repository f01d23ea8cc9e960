from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn
from torch.optim import lr_scheduler

from bench.data.views import Step, View
from bench.errors import BadInput
from bench.report import method
from bench.report.index import Index
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.tools.plugins.check import find
from bench.tools.plugins.sample_data import sample_data
from bench.trial.isolation import seed_everything
from bench.trial.job import Checked, Job, Keep, TrainingSpec
from bench.trial.model import build
from bench.trial.recipe import Recipe
from bench.trial.run import Place, run_job

EPOCHS, RATE = 8, 0.05
SGD = {"use": "sgd", "momentum": 0.9}


def linear(image_shape, classes):
    return nn.Sequential(nn.Flatten(), nn.Linear(int(np.prod(image_shape)), classes))


def rise_and_fall(optimizer):
    def share(step):
        at = (step + 0.5) / EPOCHS
        return np.interp(at, [0, 0.25], [0, 1]) * np.cos(np.pi * max(at - 0.25, 0) / 1.5) ** 2

    return lr_scheduler.LambdaLR(optimizer, share)


SCHEDULES = [
    ("constant", lambda optimizer: lr_scheduler.ConstantLR(optimizer, 1)),
    ("cosine", lambda optimizer: lr_scheduler.CosineAnnealingLR(optimizer, EPOCHS)),
    ("step", lambda optimizer: lr_scheduler.MultiStepLR(optimizer, [4, 6], 0.1)),
    ({"use": "step", "at": "25%", "factor": 0.5}, lambda o: lr_scheduler.MultiStepLR(o, [2], 0.5)),
    ({"use": "exponential", "factor": 0.7}, lambda o: lr_scheduler.ExponentialLR(o, 0.7)),
    ("one-cycle", rise_and_fall),
]
OPTIMIZERS = [
    (SGD, lambda weights: torch.optim.SGD(weights, RATE, 0.9, weight_decay=0.1)),
    ("SGD", lambda weights: torch.optim.SGD(weights, RATE, weight_decay=0.1)),
    (SGD | {"nesterov": True}, lambda w: torch.optim.SGD(w, RATE, 0.9, 0, 0.1, nesterov=True)),
    ({"use": "adam", "eps": 0.01}, lambda w: torch.optim.Adam(w, RATE, eps=0.01, weight_decay=0.1)),
]


def events(spec, checkpoint=None):
    job = Job("", 0, spec, (), checkpoint=checkpoint)
    return list(run_job(job, [sample_data()], Place(torch.device("cpu"))))


def kept(found, kind):
    return next(e.records[""] for e in found if isinstance(e, Keep) and e.kind == kind)


@pytest.mark.parametrize(
    ("optimizer", "schedule", "clip"),
    [(OPTIMIZERS[0], schedule, None) for schedule in SCHEDULES]
    + [(optimizer, SCHEDULES[1], 0.5) for optimizer in OPTIMIZERS],
)
def test_a_recipe_gives_the_weights_of_a_plain_torch_loop(optimizer, schedule, clip):
    """With one batch an epoch, whose order can't matter."""
    data, choices = sample_data(), {"optimizer": optimizer[0], "schedule": schedule[0]}
    recipe = Recipe(epochs=EPOCHS, batch_size=1000, lr=RATE, weight_decay=0.1, clip=clip, **choices)
    spec = TrainingSpec(find(f"{__file__}:linear"), recipe)
    ours = kept(events(spec), "trained").arrays["model/1.weight"]

    seed_everything("weights", 0)
    model, shown = build(spec.model, data), View().chunk(data, 0, data.train)
    stepper = optimizer[1](model.parameters())
    scheduler = schedule[1](stepper)
    for _ in range(EPOCHS):
        stepper.zero_grad()
        nn.functional.cross_entropy(model(shown.images), shown.targets).backward()
        if clip:
            nn.utils.clip_grad_norm_(model.parameters(), clip)
        stepper.step()
        scheduler.step()
    np.testing.assert_allclose(ours, model[1].weight.detach(), atol=2e-6)


@pytest.mark.parametrize("optimizer", [SGD, "sgd", "adam"])
@pytest.mark.parametrize("schedule", ["cosine", "step", "exponential"])
def test_a_stopped_trial_resumes_to_the_same_bits(optimizer, schedule):
    recipe = Recipe(epochs=3, batch_size=32, optimizer=optimizer, schedule=schedule, clip=1)
    spec = TrainingSpec(find(f"{__file__}:linear"), recipe, (Step(find("shift"), 2),))
    whole = events(spec)
    again = events(spec, kept(whole, "checkpoint"))
    assert kept(again, "trained").info["weights"] == kept(whole, "trained").info["weights"]
    assert [len(event.history) for event in again if isinstance(event, Checked)] == [2, 3]


def test_the_defaults_spelt_out_retrain_nothing():
    spec = TrainingSpec(find("cnn"), Recipe())
    spelt = replace(spec, recipe=Recipe(optimizer={"Use": "AdamW"}, schedule="one_cycle"))
    other = replace(spec, recipe=Recipe(optimizer="adam"))
    keys = [one.identity(sample_data()) for one in (spec, spelt, other)]
    assert keys[0] == keys[1] != keys[2]


@pytest.mark.slow
def test_validation_on_overlaps_asks_for_both_digits():
    spec = TrainingSpec(find(f"{__file__}:linear"), Recipe(lr=0.01), (Step(find("noise"), 0),))
    paired = replace(spec, augment=(Step(find("overlap"), 1),))
    paired = replace(paired, recipe=spec.recipe.model_copy(update={"validate_on": "augmented"}))
    single, both = (kept(events(s), "trained").info["training"] for s in (spec, paired))
    assert single["validation_accuracy"] > 0.7 > 0.3 > both["validation_accuracy"] > 0


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("train.optimizer=lion", "unknown optimizer 'lion'"),
        ("train.optimizer={use: adamw, momentum: 0.9}", "unknown adamw option 'momentum'"),
        ("train.optimizer={use: sgd, momentum: 1.5}", "optimizer.momentum: should be less than 1"),
        ("train.optimizer={use: sgd, nesterov: true}", "nesterov needs a momentum"),
        ("train.optimizer={momentum: 0.9}", "unknown adamw option"),
        ("train.schedule={use: step, at: [50, 75]}", "schedule.at.0: should be less than 1"),
        ("train.schedule={use: cosine, factor: 0.1}", "unknown cosine option 'factor'"),
        ("train.schedule=[step]", "train.schedule"),
        ("train.clip=0", "train.clip: should be greater than 0"),
    ],
)
def test_a_bad_recipe_is_refused_before_training(toy, run, setting, message):
    with pytest.raises(BadInput, match=message):
        run(setting)
    assert not toy.steps()


def test_another_schedule_starts_afresh_and_bare_options_change_the_one_before(toy):
    first = ["train.schedule={use: step, factor: 0.2}", "train.optimizer={use: sgd, momentum: 0.9}"]
    later = ["train.schedule.use=exponential", "models.a.train.optimizer.nesterov=true"]
    a, b = read_suite(open_suite(toy.suite, sets=first + later)).regimes["plain"].recipes.values()
    assert b.schedule.factor == 0.9
    assert (a.optimizer.momentum, a.optimizer.nesterov, b.optimizer.nesterov) == (0.9, True, False)


@pytest.mark.slow
def test_the_method_names_what_each_model_really_used(run):
    own = "models.a.train={optimizer: {use: sgd, momentum: 0.9}, schedule: step, clip: 2}"
    text = " ".join(method.paragraphs(Index(run(own).run)))
    assert "The loss was cross-entropy." in text
    assert "was SGD with momentum 0.9 for a; Adam for b." in text
    assert "multiplied by 0.1 at 50% and 75% of the steps, as a step schedule for a; rose" in text
    assert "clipped at 2 for a." in text

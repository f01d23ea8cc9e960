"""CUDA graphs and Triton kernels in whole trials. These tests need a real GPU."""

from dataclasses import replace

import pytest
import torch

from bench.data.views import Step
from bench.refs.builtins import BUILTINS
from bench.tools.plugins.check import find
from bench.tools.plugins.sample_data import sample_data
from bench.trial import train
from bench.trial.job import Finished, Job, Keep, TrainingSpec
from bench.trial.recipe import Recipe
from bench.trial.run import Place, run_job
from bench_models.kernels import SWITCH

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
]
RECIPE = Recipe(epochs=3, batch_size=48, lr=1e-3)
CAPSNET = TrainingSpec(find("capsnet"), RECIPE, (Step(find("shift"), 2),))
SPECS = {
    name: replace(CAPSNET, model=find(name))
    for name in BUILTINS["model"]
    if name not in ("pixels", "timm")
}
SPECS |= {
    name: replace(CAPSNET, model=find("capsnet", sets=[f"routing={name}"]))
    for name in BUILTINS["routing"]
}
SPECS |= {n: replace(CAPSNET, augment=(Step(find(n), 1),)) for n in BUILTINS["perturbation"]}
SPECS |= {
    name: replace(CAPSNET, recipe=Recipe(**RECIPE.model_dump() | changes))
    for name, changes in {
        "sgd": {"optimizer": {"use": "sgd", "momentum": 0.9}, "schedule": "step", "clip": 0.5},
        "bf16": {"precision": "bf16"},
        "tf32": {"precision": "tf32"},
    }.items()
}


@pytest.fixture(autouse=True)
def switched_on(monkeypatch):
    monkeypatch.setenv(SWITCH, "1")


def kept(spec, checkpoint=None):
    job = Job("", 0, spec, (), checkpoint=checkpoint)
    *events, last = run_job(job, [sample_data()], Place(torch.device("cuda:0")))
    assert last == Finished()
    return {e.kind: e.records[""] for e in events if isinstance(e, Keep) and e.records}


def losses(records):
    return [epoch["loss"] for epoch in records["trained"].info["training"]["history"]]


@pytest.mark.parametrize("name", SPECS)
def test_replayed_steps_train_as_plain_ones_do(name, monkeypatch):
    replayed = kept(SPECS[name])
    monkeypatch.setattr(train, "replayable", lambda refs: False)
    assert losses(replayed) == pytest.approx(losses(kept(SPECS[name])), rel=5e-3)


@pytest.mark.parametrize("name", ["capsnet", "sgd"])
def test_a_replayed_trial_resumes(name):
    whole = kept(SPECS[name])
    assert losses(kept(SPECS[name], whole["checkpoint"])) == pytest.approx(losses(whole), rel=1e-4)

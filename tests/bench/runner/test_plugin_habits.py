"""Plug-ins as researchers really write them."""

import random
import sys

import numpy as np
import pytest
import torch

from bench.runner.recorder import Recorder
from bench.trial.isolation import seed_everything

pytestmark = pytest.mark.slow

NET = """
import sys, pathlib, torch
from torch import nn
{top}

class Net(nn.Module):
    def __init__(self, image_shape, classes=3, *, name="", dropout=0.0, routing=True):
        super().__init__()
        self.layer, self.extra = nn.Linear(64, classes), nn.Identity()
        {init}

    def forward(self, images):
        return self.extra(self.layer(images.flatten(1)))
    {method}
"""


def write(toy, top="", init="", method=""):
    toy.write("models.py", NET.format(top=top, init=init, method=method))


@pytest.mark.parametrize(
    "habit",
    [
        {"init": "self.layer = nn.LazyLinear(classes)"},
        {"init": "self.layer = nn.utils.parametrizations.weight_norm(self.layer)"},
        {"init": "self.sample = self.layer(torch.zeros(1, 64))"},
        {"init": "self.extra = nn.BatchNorm1d(classes)"},
        {"init": "self.loss = nn.CrossEntropyLoss()"},
        {"method": "def train(self, mode=True): super().train(mode)"},
        {
            "init": "self.register_buffer('grid', None); self.register_forward_hook(Net.fill)",
            "method": "def fill(self, *_): self.grid = torch.ones(2)",
        },
        {"top": "torch.set_default_dtype(torch.float64)"},
    ],
)
def test_a_common_habit_trains_and_is_counted(toy, run, habit):
    write(toy, **habit)
    result = run("models.a.routing=false")
    assert not result.failures
    assert {trial.training.flops for trial in result.run.summary.trials} == {2 * 64 * 3}
    assert torch.get_default_dtype() == torch.float32


def test_state_that_cannot_be_stored_fails_its_own_trial_by_name(toy, run):
    write(toy, init="self.register_buffer('z', torch.ones(1, dtype=torch.complex128))")
    assert "z can't be stored" in run().failures[0].cause


def test_a_seed_set_on_import_does_not_replace_the_trials(toy, run, monkeypatch):
    def as_in_a_fresh_worker(recorder, work):
        for name in [name for name in sys.modules if name.startswith("_plugin_")]:
            del sys.modules[name]
        return job(recorder, work)

    write(toy, top="torch.manual_seed(42)")
    job = Recorder.job
    monkeypatch.setattr(Recorder, "job", as_in_a_fresh_worker)
    result = run("train.epochs=0")
    assert not torch.equal(*(result.model("a", seed=seed).layer.weight for seed in (0, 1)))


@pytest.mark.parametrize(
    ("top", "use"),
    [
        ("sys.path.insert(0, str(pathlib.Path(__file__).parent))\nimport helper", "src/net.py:Net"),
        (
            "sys.path.append(str(pathlib.Path(__file__).parent / 'in'))\nimport inner",
            "src/net.py:Net",
        ),
        ("from src import helper", "src/net.py:Net"),
        ("from . import helper", "src.net:Net"),
    ],
)
def test_an_edit_counts_however_the_file_is_imported(toy, run, monkeypatch, top, use):
    monkeypatch.setattr(sys, "path", [*sys.path])
    toy.write("src/net.py", NET.format(top=top, init="", method=""))
    keys = set()
    for text in ("X = 1", "X = 2"):
        toy.write("src/in/inner.py" if "inner" in top else "src/helper.py", text)
        result = run(f"models.a.use={use}", "train.epochs=0")
        keys.add(result.run.summary.trials[0].key)
    assert (len(keys), result.model("a").layer.in_features) == (2, 64)


def test_going_on_after_an_interrupted_force_keeps_nothing_old(toy, run):
    toy.write("mended", "")
    run("models.a.fault=interrupt")
    (toy.folder / "mended").unlink()
    with pytest.raises(KeyboardInterrupt):
        run("models.a.fault=interrupt", force=True)
    toy.write("mended", "")
    toy.steps()
    run("models.a.fault=interrupt")
    assert toy.trained() == ["a", "a", "b", "b"]


def test_a_run_leaves_the_callers_random_numbers_alone(run):
    draws = []
    for between in (lambda: None, lambda: run("train.epochs=0", "seeds=1")):
        seed_everything("caller")
        between()
        draws.append((random.random(), np.random.rand(), torch.rand(1).item()))
    assert draws[0] == draws[1]


def test_a_perturbation_may_return_float64(toy, run):
    toy.write("wide.py", "def wide(images, level, generator): return images.double()")
    assert not run("regimes.plain.augment=[wide.py:wide]").failures

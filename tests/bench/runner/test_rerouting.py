"""A condition with `routing` tests the trained weights under another routing."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from bench.data.views import View
from bench.errors import BadInput, NotApplicable
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.tools.plugins.check import find
from bench.tools.plugins.sample_data import sample_data
from bench.trial.evaluation import Evaluation
from bench.trial.rerouting import reroute
from bench_models import EM, CapsNet, ClassCapsules, Dynamic, MatrixCapsules, Routed
from tests.bench.trial.test_routing_measures import dots, means

PLUGIN = """
import os
from torch import nn
from bench_models import Routed, Uniform

class Rolled(Uniform):
    def forward(self, votes):
        routed = super().forward(votes)
        return Routed(routed.poses, routed.activations.roll(int(os.environ["ROLL"]), 1))
"""
SUITE = """\
name: toy
dataset: {use: npz, path: bars.npz, validation: 15, canvas: 13}
seeds: 1
train: {epochs: 2, batch_size: 16, lr: 0.03}
models:
  caps: {use: capsnet, size: tiny, routing: uniform, decoder: false}
  cnn: {use: cnn, size: tiny}
conditions:
  noisy: {use: noise, levels: [0.5]}
  same: {use: noise, levels: [0.5], Routing: {use: dynamic, iterations: 1}}
  rolled: {routing: "rolled.py:Rolled"}
"""


class Picks(nn.Module):
    """A routing that names the class of the longest child, but none above `highest`."""

    def __init__(self, shape, *, highest: int = 3):
        super().__init__()
        self.highest = highest

    def forward(self, votes):
        scores = torch.eye(4)[votes.activations.argmax(dim=1).clamp_max(self.highest)]
        return Routed(scores[..., None], scores)


class Columns(nn.Module):
    def __init__(self):
        super().__init__()
        self.top = ClassCapsules(8, 4, Picks, child_dim=4)

    def forward(self, images):
        return self.top(images[:, 0].mT)


def test_the_share_that_changes_is_known_and_the_model_gets_its_routing_back():
    model, view = Columns(), View(routing=find(f"{__name__}:Picks", "routing", ["highest=2"]))
    assert means("changed", model, view, dots()) == {"changed_predictions": 0.25}
    assert means("accuracy", model, view, dots()) == {"accuracy": 0.75}
    assert means("accuracy", model, View(), dots()) == {"accuracy": 1}


def test_a_routing_takes_over_the_trained_weights_in_every_layer_or_does_not_apply():
    model = MatrixCapsules((1, 20, 20), 3, size="tiny").eval()
    model.top.routing.beta_u.data.fill_(7)
    reroute(model, find("em", sets=["iterations=1"]))
    assert [(m.iterations, m.training) for m in model.modules() if isinstance(m, EM)] == [
        (1, False)
    ] * 3
    assert model.top.routing.beta_u.tolist() == [7] * 3
    with pytest.raises(NotApplicable, match="trained weights for the routing static"):
        reroute(CapsNet((1, 20, 20), 3, size="tiny"), find("static"))


class Buffered(Picks):
    def __init__(self, shape, *, option: float = 1.0):
        super().__init__(shape)
        self.register_buffer("option", torch.tensor(option))
        self.register_buffer("drawn", torch.rand(3))
        self.register_buffer("passes", torch.tensor(0))

    def forward(self, votes):
        self.passes += self.training
        return super().forward(votes)


def test_a_buffer_is_taken_over_unless_it_only_holds_an_option():
    model = ClassCapsules(8, 4, Buffered)
    trained = model.layer.routing
    trained.passes += 7
    reroute(model, find(f"{__name__}:Buffered", "routing", ["option=0.5"]))
    new = model.layer.routing
    assert (new.option, new.passes, new.drawn.tolist()) == (0.5, 7, trained.drawn.tolist())


def test_a_transferred_attack_is_made_under_the_new_routing_too():
    data, cpu = sample_data(), torch.device("cpu")
    sharp = {"routing": partial(Dynamic, temperature=0.01), "size": "tiny"}
    model, other = (CapsNet(data.info.image_shape, 10, **sharp).eval() for _ in range(2))
    attack = View(0.1, find("fgsm"), transfer=True)

    def attacked(view):
        return Evaluation(model, data, view, cpu, other).attacked[0].images

    before, found = attacked(attack), attacked(replace(attack, routing=find("uniform")))
    assert torch.equal(attacked(attack), before)  # the other seed has its own routing back
    reroute(other, find("uniform"))
    assert torch.equal(found, attacked(attack))
    assert not torch.equal(found, before)


@pytest.fixture
def routed(toy, monkeypatch):
    monkeypatch.setenv("ROLL", "0")
    toy.write("rolled.py", PLUGIN)
    return toy.write("toy.yaml", SUITE)


@pytest.mark.slow
def test_a_run_measures_again_when_the_routing_changes_and_leaves_out_a_cnn(
    routed, run, monkeypatch
):
    def value(result, condition, metric):
        rows = result.metrics.query("condition == @condition and metric == @metric")
        assert list(rows.model) == ["caps"] or condition == "noisy"
        return rows.value.iloc[0]

    first = run()
    assert not first.failures
    assert value(first, "same", "accuracy") == value(first, "noisy", "accuracy")
    assert value(first, "same", "changed_predictions") == 0
    assert value(first, "rolled", "changed_predictions") == 0
    assert "changed_predictions" not in set(first.metrics.query("condition == 'noisy'").metric)
    assert np.isfinite(first.examples("caps", "rolled").value).all()
    monkeypatch.setenv("ROLL", "1")
    assert value(run(), "rolled", "changed_predictions") == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("conditions.clean={routing: uniform}", "only these keys"),
        ("conditions.rolled.routing=unifrom", "uniform"),
        ("conditions.rolled.routing=3", "name of a routing"),
        ("conditions.rolled.levels=[1, 2]", "levels need a perturbation"),
    ],
)
def test_a_faulty_condition_is_refused_when_it_is_read(routed, change, message):
    with pytest.raises(BadInput, match=message):
        read_suite(open_suite(routed, None, [change]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("conditions.rolled.routing=static", "works for no model.*trained weights"),
        ("conditions.same.routing.iterations=0", "iterations must be at least 1"),
        ("claims.c={model: caps, beats: cnn, under: rolled}", "none from 'cnn'"),
        ("conditions.noisy.measure=[changed]", "needs a condition with `routing`"),
    ],
)
def test_what_no_routing_can_give_is_refused_before_training(routed, toy, run, change, message):
    with pytest.raises(BadInput, match=message):
        run(change)
    assert not list(toy.out.glob(".store/trained/*"))

"""What is stored is reused only if the suite would make the same now."""

import os
import re
import shutil
import time
from pathlib import Path

import pytest
import torch

import bench
from bench.errors import BadInput
from bench.refs.guard import Guard
from bench.runner.apart import Apart, NoResult
from bench.runner.checks.reuse import match_store
from bench.runner.predict import classes_present
from bench.store.facts import DatasetInfo
from bench.store.records import STORE, Store
from bench.suite.file import open_suite
from bench.tools.plugins.check import find
from bench.trial.fingerprint import matches, of_model, repeatable
from bench.trial.job import Finished, Job
from bench.trial.run import Place, run_job

PLUGINS = """
import os, bench, torch
from torch import nn
from torch.nn import functional as F
from bench_models import Output, margin_loss, squash

WIDTH = int(os.environ.get("WIDTH", 4))
def setting(name, usual): return type(usual)(os.environ.get(name, usual))

class Net(nn.Module):
    def __init__(self, image_shape, classes, *, fault: str = ""):
        super().__init__()
        self.first, self.last = nn.Linear(64, WIDTH), nn.Linear(WIDTH, classes)
        self.norm = nn.BatchNorm1d(WIDTH, momentum=setting("MOMENTUM", 0.1))
        self.first.requires_grad_(not setting("FROZEN", ""))
        self.last.weight.data.zero_()
        self.fault, self.gain = fault, 1

    def forward(self, images):
        self.gain += self.training and self.fault == "counts"
        self.gain += torch.is_grad_enabled() and self.training and self.fault == "later"
        hidden = getattr(F, setting("ACTIVATION", "gelu"))(self.norm(self.first(images.flatten(1))))
        hidden = F.dropout(hidden, setting("DROPOUT", 0.1), self.training)
        return self.last(hidden * (1 + setting("ROUNDING", 0.0))) * self.gain

    def loss(self, batch):
        smoothing = setting("SMOOTHING", 0.0)
        return F.cross_entropy(self(batch.images), batch.targets, label_smoothing=smoothing)

def linear(image_shape, classes, *, end: str = "Identity"):
    last = nn.Softmax(1) if end == "Softmax" else getattr(nn, end)()
    return nn.Sequential(nn.Flatten(), nn.Linear(64, classes), last)

class Random(nn.Sequential):
    def __init__(self, image_shape, classes, *, stochastic: bool = False):
        super().__init__(*linear(image_shape, classes))
        self.stochastic = stochastic

    def forward(self, images): return super().forward(F.dropout(images, 0.5))

class Lengths(nn.Linear):
    def __init__(self, image_shape, classes, *, bare: bool = True):
        super().__init__(64, 4 * classes)
        self.bare = bare

    def lengths(self, images):
        return squash(super().forward(images.flatten(1)).unflatten(1, (-1, 4))).norm(dim=2)

    def forward(self, images):
        return self.lengths(images) if self.bare else Output(self.lengths(images))

    def loss(self, batch): return margin_loss(self.lengths(batch.images), batch.targets)

class Shuffled(nn.Linear):
    def __init__(self, image_shape, classes):
        super().__init__(64, classes)
        self.order = torch.randperm(64)
        self.register_buffer("saved", self.order.clone())

    def forward(self, images): return super().forward(images.flatten(1)[:, self.order])

class Routes(nn.Module):
    def __init__(self, image_shape, classes):
        super().__init__()
        self.first = nn.Conv2d(1, 8, 4, 4)
        self.matrices = nn.Parameter(0.01 * torch.randn(4, classes, 16, 8))

    def forward(self, images):
        children = squash(self.first(images).flatten(2).mT)
        votes = torch.einsum("ijde,bie->bijd", self.matrices, children)
        logits = torch.zeros(votes.shape[:3])
        for _ in range(setting("ITERATIONS", 3)):
            poses = squash((logits.softmax(2)[..., None] * votes).sum(1))
            agreeing = votes.detach() if setting("DETACHED", "") else votes
            logits = logits + (agreeing * poses[:, None]).sum(-1)
        return Output(poses.norm(dim=2))

def backbone():
    network = nn.Conv2d(1, 2, 3)
    network.pretrained_cfg = {"mean": (0.5,), "std": (0.25,)}
    network.load_state_dict(network.state_dict())
    return network

def augment(images, level, generator): return images * setting("AUGMENT", 1.0)
def attack(images, level, generator, *, model): return images
def dim(images, level, generator): return images * setting("DIM", 1.0)

@bench.Metric("Sure")
def sure(output, batch): return output.scores.amax(1) > setting("SURE", 0.9)
"""
SUITE = """
name: toy
dataset: {use: npz, path: bars.npz}
seeds: 1
train: {epochs: 2, batch_size: 16, lr: 0.03}
models: {a: {use: "p.py:Net"}}
"""


@pytest.fixture(autouse=True)
def project(toy):
    toy.write("p.py", PLUGINS)
    toy.write("toy.yaml", SUITE)


def counts(capsys):
    """The trials that are stored, to train, and to measure only."""
    found = re.search(r"(\d+) stored, (\d+) to train, (\d+) to measure", capsys.readouterr().out)
    return tuple(map(int, found.groups()))


@pytest.mark.parametrize(
    ("name", "value", "same"),
    [
        ("ACTIVATION", "silu", False),
        ("DROPOUT", "0.12", False),
        ("SMOOTHING", "0.1", False),
        ("MOMENTUM", "0.2", False),
        ("FROZEN", "yes", False),
        ("ITERATIONS", "2", False),
        ("DETACHED", "yes", False),
        ("ROUNDING", "1e-6", True),
    ],
)
def test_a_fingerprint_shows_every_change_but_rounding(toy, monkeypatch, name, value, same):
    sizes = {"train": 1, "validation": 1, "test": 1, "image_shape": (1, 8, 8)}
    info = DatasetInfo(name="", noun="", classes=[*"abc"], **sizes)
    ref = find(f"{toy.folder}/p.py:{'Routes' if name in ('ITERATIONS', 'DETACHED') else 'Net'}")
    before = repeatable(lambda: of_model(ref, info))
    monkeypatch.setenv(name, value)
    assert matches(before, repeatable(lambda: of_model(ref, info))) == same


def test_a_worker_starts_in_the_drivers_folder_and_refuses_another_model(toy, monkeypatch):
    toy.write("p.py", PLUGINS.replace("(64, WIDTH)", "(64, WIDTH, os.path.isfile('b'))"))
    monkeypatch.chdir(toy.write("b", "").parent)
    plan = toy.plan(open_suite(toy.suite, None, ["train.epochs=0"]))
    (arm,) = match_store(plan, Store(toy.out), Guard(print)).arms.values()
    job, place = Job("", 0, arm.spec, ()), Place(torch.device("cpu"))
    monkeypatch.chdir(toy.folder.parent)
    assert [*run_job(job, [arm.data], place)][-1] == Finished()
    (toy.folder / "b").unlink()
    assert "builds another model here" in [*run_job(job, [arm.data], place)][-1].cause


@pytest.mark.slow
def test_a_task_that_crashes_raises_or_hangs_costs_only_its_own_result():
    failing = {"crashed": (os._exit, 1), "ValueError": (int, "x"), "not done": (time.sleep, 600)}
    with Apart() as apart:
        for cause, call in failing.items():
            with pytest.raises(NoResult, match=cause):
                apart.call(2, *call)
            assert apart.call(60, abs, -5) == 5


@pytest.mark.slow
def test_a_changed_model_is_found_on_a_system_that_cannot_fork(toy, run, monkeypatch, capsys):
    run()
    capsys.readouterr()
    monkeypatch.delattr(os, "fork")
    monkeypatch.setenv("ACTIVATION", "relu")
    run()
    assert counts(capsys) == (0, 1, 0)
    assert len(list(Store(toy.out / STORE).keys("fingerprint"))) == 2


@pytest.mark.slow
def test_a_plugin_that_draws_numbers_on_import_trains_once(toy, run, capsys):
    drawing = PLUGINS.replace("WIDTH = ", "GAIN = 1 + torch.rand(1).item()\nWIDTH = ")
    toy.write("p.py", drawing.replace("fault, 1", "fault, GAIN"))
    run()
    capsys.readouterr()
    torch.rand(1)
    run()
    assert counts(capsys) == (1, 0, 0)


@pytest.mark.slow
def test_bare_lengths_with_a_loss_of_their_own_are_measured_as_scores(run):
    models = "{a: {use: 'p.py:Lengths'}, b: {use: 'p.py:Lengths', bare: false}}"
    tests = "{use: fgsm, levels: [0.1], measure: [calibration]}"
    result = run("models.a=null", f"models={models}", f"conditions.attacked={tests}")
    bare, declared = (result.metrics.value[result.metrics.model == name] for name in "ab")
    assert list(bare) == list(declared)
    assert "calibration_error" in set(result.metrics.metric)


@pytest.mark.slow
def test_a_changed_model_trains_again_and_the_earlier_one_is_kept(run, monkeypatch, capsys):
    first = run().model("a").state_dict()
    capsys.readouterr()
    monkeypatch.setenv("WIDTH", "5")
    result = run()
    assert (counts(capsys), result.model("a").first.out_features) == ((0, 1, 0), 5)
    monkeypatch.delenv("WIDTH")
    result = run()
    assert counts(capsys) == (1, 0, 0)
    torch.testing.assert_close(result.model("a").state_dict(), first)


@pytest.mark.slow
def test_other_plugins_that_read_a_setting_redo_only_what_they_change(run, monkeypatch, capsys):
    sets = [
        "regimes.plain.augment=[{use: 'p.py:augment'}]",
        "conditions.dim={use: 'p.py:dim', levels: [1], measure: ['p.py:sure']}",
    ]
    run(*sets)
    capsys.readouterr()
    for name, redone in {"DIM": (0, 0, 1), "SURE": (0, 0, 1), "AUGMENT": (0, 1, 0)}.items():
        monkeypatch.setenv(name, "0.7")
        run(*sets)
        assert counts(capsys) == redone


@pytest.mark.slow
def test_a_model_is_not_given_back_under_changed_code(toy, run, monkeypatch):
    result = run()
    monkeypatch.setenv("ACTIVATION", "relu")
    with pytest.raises(BadInput, match="environment variable"):
        result.model("a")
    monkeypatch.delenv("ACTIVATION")
    run("train.epochs=1")
    toy.write("p.py", PLUGINS.replace("* self.gain", "* -1"))
    with pytest.raises(BadInput, match=r"The plug-in .* has changed"):
        bench.load(toy.run_folder).model("a")
    (earlier,) = (toy.run_folder / "earlier").iterdir()
    images = torch.rand(2, 1, 8, 8)
    scores = bench.load(earlier).model("a")(images)
    toy.write("p.py", PLUGINS)
    assert torch.equal(scores, result.model("a")(images))


@pytest.fixture
def release(tmp_path, monkeypatch):
    monkeypatch.setattr("bench.runner.api.write_report", lambda folder, run: None)
    shutil.copytree(Path(__file__).parent / "release-0.2", tmp_path, dirs_exist_ok=True)
    (tmp_path / "results" / "store").rename(tmp_path / "results" / ".store")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.slow
def test_a_reading_that_a_removed_metric_spoiled_in_release_0_2_is_taken_again(release, capsys):
    spoiled = bench.load("results/changed/quick").metrics.query("metric == 'accuracy'").value
    sets = ["conditions.dimmed.measure=[]"]
    found = bench.run("changed.yaml", set=sets, inline=True).metrics.value
    assert counts(capsys) == (0, 0, 2)
    # The same weights, since another processor would train slightly different ones.
    shutil.copytree("results/.store/trained", "fresh/.store/trained")
    right = bench.run("changed.yaml", set=sets, inline=True, out="fresh").metrics.value
    assert counts(capsys) == (0, 0, 2)
    assert list(found) == list(right) != list(spoiled)


@pytest.mark.slow
def test_a_model_of_release_0_2_trains_again_if_a_package_changed_it(release, monkeypatch, capsys):
    monkeypatch.setattr(torch.nn.ReLU, "forward", lambda self, x: -x.relu())
    bench.run("changed.yaml", set=["conditions.dimmed=null"], inline=True)
    assert counts(capsys) == (0, 2, 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("removed", "expected"),
    [
        ("{use: fgsm, levels: [0.1]}", (1, 0, 0)),
        ("{use: 'p.py:attack', levels: [1]}", (0, 0, 1)),
        ("{use: noise, levels: [1], measure: ['p.py:sure']}", (0, 0, 1)),
    ],
)
def test_old_builtin_readings_stay_unless_a_plugin_measured(toy, run, capsys, removed, expected):
    sets = ["dataset.canvas=16", "models.a={use: cnn, size: tiny}"]
    run(*sets, f"conditions.removed={removed}")
    store = Store(toy.out / STORE)
    for key in store.keys("measured"):
        record = store.get("measured", key)
        record.info.pop("fingerprint", None)
        store.put("measured", key, record)
    capsys.readouterr()
    run(*sets)
    assert counts(capsys) == expected


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("{use: 'p.py:Random'}", "training=self.training"),
        ("{use: 'p.py:linear', end: Sigmoid}", "stays between 0 and 1"),
    ],
)
def test_a_model_that_would_give_wrong_scores_is_refused_before_training(toy, run, model, cause):
    with pytest.raises(BadInput, match=cause):
        run(f"models.a={model}")
    assert not toy.out.exists()


@pytest.mark.slow
def test_a_model_may_declare_itself_stochastic_but_not_keep_state_outside_its_weights(run):
    assert not run("models.a={use: 'p.py:Random', stochastic: true}").failures
    with pytest.raises(BadInput, match="saved and loaded"):
        run("models.a.fault=counts")
    assert "saved and loaded" in run("models.a.fault=later").failures[0].cause


@pytest.mark.slow
def test_a_model_comes_back_with_what_it_drew_from_its_seed(run):
    result, state = run("models.a={use: 'p.py:Shuffled'}", "seeds=2"), torch.get_rng_state()
    first, second = (result.model("a", seed=seed) for seed in (0, 1))
    assert torch.equal(first.order, first.saved)
    assert torch.equal(second.order, second.saved)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.slow
def test_a_final_softmax_trains_and_scores_as_its_logits_do(run):
    images = torch.rand(2, 1, 8, 8)
    logits, softmax = (
        run(f"models.a={{use: 'p.py:linear', end: {end}}}").model("a")(images)
        for end in ("Identity", "Softmax")
    )
    torch.testing.assert_close(softmax, logits.softmax(1), atol=1e-3, rtol=0)


@pytest.mark.slow
@pytest.mark.parametrize("step", ["{use: normalize}", "{use: normalize, mean: 0.5, std: 0.25}"])
def test_a_pretrained_backbone_keeps_its_own_statistics_beside_normalize(run, step):
    model = "models.a={use: resnet, head: linear, backbone: {use: 'p.py:backbone'}}"
    result, seen = run(model, f"regimes.plain.augment=[{step}]"), []
    restored = result.model("a")
    restored.first.network.register_forward_pre_hook(lambda _, given: seen.append(given[0]))
    restored(torch.ones(1, 1, 8, 8))
    assert seen[0].unique().tolist() == [2]
    assert result.trial("a").training.pretrained


@pytest.mark.parametrize(
    ("scores", "present"),
    [
        ([0.9, 0.7, 0.3], [1, 1, 0]),
        ([0.1, 0.2, 0.1], [0, 0, 0]),
        ([0.6, 0.35, 0.05], [1, 1, 0]),
        ([0.3, 0.4, 0.3], [0, 0, 0]),
        ([0.2, *[0.1] * 7, 0.07, 0.03], [0] * 10),
    ],
)
def test_predict_finds_every_class_of_an_image_with_several(scores, present):
    assert classes_present(torch.tensor(scores)).tolist() == present

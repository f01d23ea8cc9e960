"""Users' code and input can't end, hang or quietly spoil a run."""

import os

import numpy as np
import pytest
import torch

import bench
from bench.errors import BadInput
from bench.runner.pace import Pace, paces
from bench.suite.file import open_suite
from bench.trial.measures import calibration
from tests.bench.toy import bars

SPOILERS = """
import sys, time
import numpy as np

def exits(images, level, generator): sys.exit(0)
def hangs(images, level, generator): time.sleep(600)
def nan(images, level, generator): return images * float("nan")
def bytes(images, level, generator): return 255 * images
def late(images, level, generator): return images * float("nan" if level[0] == 1 else 1)
def slow(images, level, generator): time.sleep(0.3); return images

def data_exits(root, split): sys.exit(0)
def data_hangs(root, split): time.sleep(600)
def data_nan(root, split): return np.full((80, 8, 8), np.nan), np.arange(80) % 3
"""
LINEAR = """
import torch
from torch import nn

def linear(image_shape, classes, *, softmax: bool = False, precision: str = ""):
    if precision:
        torch.backends.fp32_precision = precision
    return nn.Sequential(nn.Flatten(), nn.Linear(64, classes), *[nn.Softmax(1)] * softmax)
"""


@pytest.fixture(autouse=True)
def plugins(toy):
    toy.write("bad.py", SPOILERS)
    toy.write("linear.py", LINEAR)


@pytest.mark.parametrize("key", ["conditions.noisy.use={}", "regimes.plain.augment=[{}]"])
@pytest.mark.parametrize(
    ("name", "cause"),
    [("exits", "SystemExit"), ("hangs", "time limit"), ("nan", "NaN"), ("bytes", r"\[0, 1\]")],
)
def test_a_bad_perturbation_is_named_before_any_training(toy, run, key, name, cause):
    with pytest.raises(BadInput, match=f"(?s){name}.*{cause}"):
        run(key.format(f"'bad.py:{name}'"), "resources.time_limit=0.5")
    assert not toy.steps()


def test_a_perturbation_is_tried_at_every_level(run):
    with pytest.raises(BadInput, match="late gave images with NaN"):
        run("conditions.noisy={use: 'bad.py:late', levels: [0.5, 1, 2]}")


@pytest.mark.parametrize(
    ("name", "cause"), [("exits", "SystemExit"), ("hangs", "time limit"), ("nan", "NaN")]
)
def test_a_bad_dataset_is_named(run, name, cause):
    with pytest.raises(BadInput, match=f"(?s)data_{name}.*{cause}"):
        run("dataset.path=null", f"dataset.use=bad.py:data_{name}", "resources.time_limit=0.5")


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ("models.a.pause=0.3", "a@plain seed 0"),
        ("conditions.noisy.use=bad.py:slow", "perturbation bad.py:slow"),
    ],
)
def test_what_makes_no_progress_is_named_without_a_time_limit(
    run, monkeypatch, capsys, setting, name
):
    monkeypatch.setattr("bench.stalls.PATIENCE", 0.1)
    run(setting, "seeds=1", "train.epochs=1")
    assert f"{name}: no progress for" in capsys.readouterr().out


@pytest.mark.slow
def test_a_measure_that_raises_costs_only_its_own_readings(toy, run, monkeypatch):
    sets = "conditions.noisy.measure=[calibration]"
    with monkeypatch.context() as patch:
        patch.setitem(vars(calibration.MEASURE), "take", lambda evaluation: 1 / 0)
        result = run(sets)
    assert set(result.metrics.metric) == {"accuracy"}
    assert result.answers.answer[0] != "untested"
    assert "calibration not measured under noisy: ZeroDivisionError" in result.failures[0].cause
    toy.steps()
    assert (run(sets).failures, toy.steps()) == ([], [])


def test_a_model_that_ends_in_a_softmax_trains_as_it_would_without(run):
    models = (f"models.{on}={{use: 'linear.py:linear', softmax: {on == 'b'}}}" for on in "ab")
    result = run("models.a=null", "models.b=null", *models, "seeds=1")
    plain, softmax = (result.trial(name).training.history[-1].loss for name in "ab")
    assert softmax == pytest.approx(plain, rel=1e-2)


@pytest.mark.slow
def test_a_plugin_that_sets_the_precision_harms_no_later_trial(run):
    before = torch.backends.fp32_precision
    assert not run("models.a=null", "models.a={use: 'linear.py:linear', precision: tf32}").failures
    assert torch.backends.fp32_precision == before


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("hidden: [1000000000]", "would need about .* GB of memory"),
        ("hidden: [1000000000000, 1000000000000]", "too large for any machine"),
        ("routing: {use: dynamic, iterations: 1000000000}", "iterations"),
    ],
)
def test_a_model_that_cannot_fit_is_refused_before_it_is_built(toy, run, model, message):
    with pytest.raises(BadInput, match=message):
        run("dataset.canvas=28", f"models.huge={{use: capsnet, {model}}}")
    assert not toy.out.exists()


@pytest.mark.slow
def test_an_endless_time_limit_is_no_limit(run):
    assert not run("resources.time_limit=1e30").failures


@pytest.mark.parametrize(
    "cut", [lambda text: text[: text.rindex(b"\n", 0, -1) + 1], lambda text: text[:-30]]
)
@pytest.mark.slow
def test_metrics_that_are_cut_short_are_refused(toy, run, cut):
    run()
    (toy.run_folder / "metrics.csv").write_bytes(cut(toy.metrics()))
    with pytest.raises(BadInput, match=r"metrics\.csv: can't be read"):
        bench.load(toy.run_folder)


def test_a_plugin_whose_name_no_report_could_hold_is_refused_before_training(toy):
    folder = toy.folder / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    for name in ("models.py", "utils.py", "bars.npz", "toy.yaml"):
        (toy.folder / name).rename(folder / name)
    with pytest.raises(BadInput, match="no report could be written"):
        bench.run(folder / "toy.yaml", out=toy.out, inline=True)
    assert not (folder / "steps.log").exists()


@pytest.mark.slow
def test_a_terminal_that_knows_only_ascii_still_gets_its_answers(toy):
    arguments = "run", toy.suite, "--inline", "--set", "claims.noise.says=Ça marche"
    status, output = toy.bench(*arguments, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (status, "Report:" in output) == (0, True), output
    assert "4 to train, 0 to measure only. 1 worker on the CPU (" in output


@pytest.mark.slow
def test_images_with_several_labels_run_and_the_report_says_so(toy):
    arrays = {}
    for split, count in (("train", 80), ("test", 60)):
        images, labels = bars(count, count)
        other, more = np.roll(images, 1, axis=0), np.roll(labels, 1)
        targets = np.eye(3, dtype=int)[labels] | np.eye(3, dtype=int)[more]
        targets[0] = 0
        arrays |= {f"x_{split}": np.maximum(images, other), f"y_{split}": targets}
    np.savez(toy.folder / "bars.npz", **arrays)
    result = bench.run(toy.suite, out=toy.out, inline=True, set=["train.epochs=10"])
    assert result.metrics.query("condition == 'clean'").value.min() > 0.9
    assert "No class is marked for 1 of the test images" in result.report.read_text()


@pytest.mark.slow
def test_a_dry_run_times_plugins_and_outlives_those_that_die_or_hang(toy):
    faults = {"raise": "", "exit": "", "hang": "time_limit: 1"}
    sets = [
        f"models.{f}={{use: 'models.py:Net', fault: {f}, resources: {{{r}}}}}"
        for f, r in faults.items()
    ]
    file, said = open_suite(toy.suite, None, [*sets, "models.b.pause=0.16"]), []
    plan = toy.plan(file)
    found, _ = paces(plan.arms.values(), said.append)
    assert [arm.model for arm in found] == ["a", "b"]
    assert found[plan.arms["b", "plain"]] >= Pace(training=0.16 / 16)
    assert [line.partition("@")[0] for line in said] == list(faults)

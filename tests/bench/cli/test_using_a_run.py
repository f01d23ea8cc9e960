"""Watching a run, and asking its models about images."""

import json

import numpy as np
import pytest
import torch
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from bench.cli.clean import clean
from bench.cli.predict import predict
from bench.data.prepare.single import prepared
from bench.errors import BadInput
from bench.report.live import Display
from bench.runner.api import run_suite
from bench.suite.file import open_suite
from tests.bench.toy import bars

WRAPPER = """
from torch import nn
from bench_models import CapsNet

class Wrapper(nn.Module):
    def __init__(self, image_shape, classes):
        super().__init__()
        self.inner = CapsNet(image_shape, classes, size="tiny")

    def forward(self, images):
        return self.inner(images)
"""


@pytest.fixture
def printed(toy, run):
    def go(*sets):
        settings, display = toy.settings()
        result = run_suite(open_suite(toy.suite, sets=sets), settings, display)
        return result, display.console.file.getvalue()

    return go


def after_each_epoch(monkeypatch, action):
    monkeypatch.setattr(Display, "validated", lambda self, label, epoch, epochs: action(label))


def curve(folder, tag):
    return [(e.step, e.value) for e in EventAccumulator(str(folder)).Reload().Scalars(tag)]


@pytest.mark.slow
def test_each_epoch_has_a_line_where_there_is_no_terminal(printed):
    lines = [line for line in printed()[1].splitlines() if line.startswith("a@plain seed 1: epoch")]
    assert [line.split()[4] for line in lines] == ["1/3,", "2/3,", "3/3,"]


@pytest.mark.slow
def test_a_wrapped_capsnet_is_warned_of_once_and_in_the_report(toy, printed):
    toy.write("wrapper.py", WRAPPER)
    result, text = printed("dataset.canvas=16", "models.c.use=wrapper.py:Wrapper", "train.epochs=1")
    assert text.count("\nc has capsule layers but no `loss` method") == 1
    assert {t.model for t in result.run.summary.trials if "margin loss" in str(t.warnings)} == {"c"}


@pytest.mark.slow
def test_tensorboard_reads_the_curves_of_a_run_that_is_still_going(toy, run, monkeypatch):
    seen = []

    def read(label):
        seen.append(
            [step for step, _ in curve(toy.run_folder / "tensorboard/running" / label, "loss")]
        )

    after_each_epoch(monkeypatch, read)
    history = run(log="tensorboard").trial("b", seed=1).training.history
    assert seen == [[1], [1, 2], [1, 2, 3]] * 4
    assert not (toy.run_folder / "tensorboard/running").exists()
    run(log="TensorBoard")  # all stored
    found = curve(toy.run_folder / "tensorboard/b@plain seed 1", "loss")
    assert found == [(step, pytest.approx(epoch.loss)) for step, epoch in enumerate(history, 1)]
    with pytest.raises(BadInput, match="unknown log 'wandb'"):
        run(log="wandb")


@pytest.mark.parametrize("keys", ["{}", "{resize: 12, canvas: [16, 14], background: white}"])
@pytest.mark.slow
def test_predict_prepares_an_image_as_the_dataset_did(toy, run, capsys, keys):
    result, images = run(f"dataset={keys}"), bars(60, 1)[0][:3]
    paths = [toy.folder / f"{n}.png" for n in range(3)]
    for image, path in zip(images, paths, strict=True):
        Image.fromarray(image).convert("RGB").save(path)
    capsys.readouterr()
    predict(result.folder, "b@plain", paths, as_json=True)
    rows = json.loads(capsys.readouterr().out)["predictions"]
    if keys != "{}":
        grown = [
            Image.fromarray(image).resize((12, 12), Image.Resampling.BILINEAR) for image in images
        ]
        images = np.pad(grown, [(0, 0), (2, 2), (1, 1)], constant_values=255)
    scores = result.model("b")(torch.tensor(images)[:, None] / 255).softmax(1)
    np.testing.assert_allclose([[*row["scores"].values()] for row in rows], scores.detach(), 1e-4)
    assert [row["class"] for row in rows] == [str(int(label)) for label in scores.argmax(1)]


def test_predict_gives_a_folders_own_file_the_pixels_that_the_run_saw(toy, run):
    for split, seed in (("train", 0), ("test", 1)):
        for n, (image, label) in enumerate(zip(*bars(30, seed), strict=True)):
            path = toy.write(f"files/{split}/{label}/{n}.png", "")
            Image.fromarray(image // 3).save(path)
    keys = "{use: folder, path: files, resize: 6, canvas: 8, range: [0, 100], validation: 6}"
    (regime,) = run(f"dataset={keys}", "train.epochs=1").run.summary.regimes
    grown = Image.fromarray((255 / 100 * (image // 3)).round().astype(np.uint8))
    wanted = np.pad(grown.resize((6, 6), Image.Resampling.BILINEAR), 1)
    assert np.array_equal(prepared(path, regime.dataset)[0][0, 0], wanted)


@pytest.mark.slow
def test_predict_says_what_is_odd_and_refuses_what_is_no_image(toy, run, capsys):
    folder, white = run().folder, toy.folder / "white.png"
    Image.new("L", (30, 20), 255).save(white)
    predict(folder, "a", [white])
    said = capsys.readouterr().err
    assert "resized from 30×20 to the dataset's 8×8" in said
    assert "Should it be inverted?" in said
    for model, path, message in [
        ("a", toy.suite, "not an image"),
        ("a", toy.folder / "absent.png", "no such file"),
        ("c", white, "unknown trial 'c@plain seed 0'"),
    ]:
        with pytest.raises(BadInput, match=message):
            predict(folder, model, [path])


@pytest.mark.slow
def test_clean_removes_nothing_while_a_run_uses_the_store(toy, run, monkeypatch):
    def try_to(label):
        with pytest.raises(BadInput, match="a run is using"):
            clean(toy.out, unused=True)

    after_each_epoch(monkeypatch, try_to)
    assert not run().failures

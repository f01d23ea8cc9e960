"""The dataset's keys and defaults, from a suite to its results."""

import numpy as np
import pytest
import torch
from PIL import Image

import bench
from bench.errors import BadInput
from bench.suite.file import open_suite
from tests.bench.toy import bars

pytestmark = pytest.mark.slow

ROWS = """
from torch import nn

def rows(image_shape, classes):
    means = nn.AdaptiveAvgPool2d((None, 1))
    return nn.Sequential(means, nn.Flatten(), nn.Linear(24, classes, bias=False))
"""


def accuracy(result, condition="clean"):
    rows = result.metrics.query("metric == 'accuracy' and condition == @condition")
    return rows.value.mean()


@pytest.fixture
def checkpoint(toy, run):
    """Runs a network whose output k is the brightness of row 2k + 1, for twelve classes."""
    toy.write("rows.py", ROWS)
    torch.save({"2.weight": torch.eye(24)[1::2].clone()}, toy.folder / "w.pt")

    def go(places, keys=""):
        for seed, (split, names) in enumerate(places.items()):
            for n, (image, label) in enumerate(zip(*bars(36, seed, (24, 4), 12), strict=True)):
                if label in names:
                    (place := toy.folder / "d" / split / names[label]).mkdir(
                        parents=True, exist_ok=True
                    )
                    Image.fromarray(image).save(place / f"{n}.png")
        model = '{use: "rows.py:rows", weights: w.pt}'
        text = f"dataset: {{use: folder, path: d, {keys}}}\nmodels: {{theirs: {model}}}\n"
        return bench.run(toy.write("s.yaml", text), out=toy.out, inline=True)

    return go


NUMBERED = {label: str(label) for label in range(12)}


def test_a_checkpoint_on_numbered_folders_runs_once_their_order_is_given(checkpoint):
    places = {"train": NUMBERED, "test": NUMBERED}
    with pytest.raises(BadInput, match="classes: numeric"):
        checkpoint(places)
    assert accuracy(checkpoint(places, "classes: numeric")) == 1


@pytest.mark.parametrize(
    ("names", "keys"),
    [
        (dict(enumerate("abcdefghijkl")), ""),
        ({1: "b", 5: "f"}, "classes: [a, b, c, d, e, f, g, h, i, j, k, l]"),
        ({1: "1", 5: "5"}, "classes: numeric"),
    ],
)
def test_a_checkpoint_needs_only_test_images_of_some_of_its_classes(checkpoint, names, keys):
    assert accuracy(checkpoint({"test": names}, keys)) == 1


def test_reflecting_photographs_retrains_only_the_models_that_moved_them(toy, run):
    with np.load(toy.folder / "bars.npz") as saved:
        arrays = {name: x // 2 + 100 if name[0] == "x" else x for name, x in saved.items()}
    np.savez(toy.folder / "bars.npz", **arrays)
    sets = "seeds=1", "regimes.moved={models: [b], augment: [{use: shift, level: 1}]}"
    run(*sets, "dataset.background=black")
    toy.steps()
    assert run(*sets).run.summary.regimes[0].dataset.preparation.reflected
    assert toy.trained() == ["b"]


def test_models_train_on_random_crops_and_are_tested_on_centres(run):
    result = run("seeds=1", "dataset.random_crop=[8, 5]")
    assert result.run.summary.regimes[0].dataset.image_shape == (1, 8, 5)
    assert accuracy(result) > 0.9


def test_a_further_test_set_may_have_a_class_of_the_checkpoint_that_the_data_lacks(toy, checkpoint):
    images, labels = bars(36, 5, (24, 4), 12)
    np.savez(toy.folder / "all.npz", x_test=images, y_test=labels)
    np.savez(toy.folder / "some.npz", x_test=images[labels > 0], y_test=labels[labels > 0])
    text = """\
dataset: {use: npz, path: some.npz}
models: {theirs: {use: "rows.py:rows", weights: w.pt}}
conditions: {all: {dataset: {path: all.npz}}}
"""
    arm = toy.plan(open_suite(toy.write("s.yaml", text))).arms["theirs", "plain"]
    (other,) = arm.data.others.values()
    assert (arm.data.test.class_numbers, other.class_numbers) == ({*range(1, 12)}, {*range(12)})

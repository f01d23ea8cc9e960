"""`use: timm`. No test downloads weights."""

import sys

import pytest
import torch

from bench.errors import BadInput
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.suite.write import as_yaml
from bench_models.baselines.timm_classifier import TimmClassifier

pytestmark = pytest.mark.slow

SUITE = """\
name: toy
dataset: {use: npz, path: bars.npz, validation: 15}
seeds: 1
train: {epochs: 1, batch_size: 32, lr: 0.01}
models:
  net: {use: timm, name: test_resnet}
"""
PRETRAINED = SUITE.replace("test_resnet", "test_resnet, pretrained: true")
BESIDE = PRETRAINED + "  cnn: {use: cnn}\n"


@pytest.mark.parametrize(
    ("name", "shape", "seen"),
    [
        ("test_resnet", (1, 23, 31), (3, 23, 31)),
        ("test_vit", (3, 23, 40), (3, 32, 48)),  # whole patches of 16
        ("test_convnext", (3, 28, 28), (3, 32, 32)),  # or its downsampling would drop an edge
        ("test_vit", (2, 16, 16), (2, 16, 16)),
    ],
)
def test_a_network_sees_whole_images_standardised_as_timm_says(name, shape, seen):
    model, given = TimmClassifier(shape, 4, name=name), []
    model.network.register_forward_pre_hook(lambda _, inputs: given.extend(inputs))
    output = model(torch.full((2, *shape), 0.25))
    assert output.scores.shape == (2, 4)
    assert output.layers["top"].shape == (2, model.network.num_features)
    torch.testing.assert_close(given[0], torch.full((2, *seen), -0.5))  # all have 0.5 and 0.5


def test_it_trains_and_is_restored_with_its_statistics(toy, run):
    toy.write("toy.yaml", SUITE)
    result = run()
    assert not result.failures
    assert result.trial("net").training.flops > 0
    assert result.model("net").mean.flatten().tolist() == [0.5] * 3


@pytest.mark.parametrize(
    ("text", "sets", "lr"),
    [
        (BESIDE, [], 2e-4),
        (BESIDE + '  "*": {train: {lr: 0.02}}\n', [], 2e-4),
        (BESIDE, ["train.optimizer=sgd"], 3e-3),
        (BESIDE, ["models.net.pretrained=false"], 0.01),
        (BESIDE, ["train.lr=0.02"], 0.02),
        (BESIDE.replace("true", "true, train: {lr: 0.01}"), [], 0.01),
        (BESIDE + "regimes: {plain: {recipes: {net: {lr: 0.02}}}}", [], 0.02),
        (PRETRAINED, [], 0.01),  # it can be meant for no other model
    ],
)
def test_fine_tuning_has_a_small_learning_rate_unless_one_is_meant_for_it(toy, text, sets, lr):
    file = open_suite(toy.write("toy.yaml", text), None, sets)
    suite = read_suite(file)
    assert suite.regimes["plain"].recipes["net"].lr == lr
    written = toy.write("again.yaml", as_yaml(file, suite, toy.folder))
    again = read_suite(open_suite(written))
    assert again.regimes["plain"].recipes == suite.regimes["plain"].recipes


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("name=test_resnett", "no model 'test_resnett'. Did you mean test_resnet"),
        ("name=test_resnet.best", "no weights 'test_resnet.best'. Choose from: test_resnet.r160"),
        ("resize=0", "resize must be from 1"),
    ],
)
def test_a_bad_option_is_refused_before_training(toy, run, option, message):
    toy.write("toy.yaml", SUITE)
    with pytest.raises(BadInput, match=message):
        run(f"models.net.{option}")


def test_weights_that_cannot_be_fetched_are_refused_before_training(toy, run, monkeypatch):
    def offline(*arguments, **options):
        raise OSError("no connection")

    monkeypatch.setattr("timm.models._builder.load_pretrained", offline)
    toy.write("toy.yaml", PRETRAINED)
    with pytest.raises(BadInput, match=r"pretrained weights for test_resnet \(no connection\)"):
        run()


def test_without_timm_the_error_says_how_to_install_it(toy, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "timm", None)
    toy.write("toy.yaml", SUITE)
    with pytest.raises(BadInput, match=r"models\.net.*pip install 'capsbench\[timm\]'"):
        run()

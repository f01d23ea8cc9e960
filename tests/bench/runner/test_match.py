"""`match` sizes a baseline to another model."""

import json

import pytest
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

import bench
from bench.errors import BadInput
from bench.runner.tuning.tune import Request, tune
from bench.store.facts import DatasetInfo
from bench.suite.choices import write_choices
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.tools.plugins.check import find
from bench.trial.cost import cost_of
from bench.trial.sizing import nearest_size
from bench_models import Decoder, Output

DIGITS = DatasetInfo(
    name="digits",
    noun="digit",
    classes=list("0123456789"),
    image_shape=(1, 28, 28),
    train=1,
    validation=1,
    test=1,
)
PLUGIN = """
import math
from torch import nn

def net(image_shape, classes, *, width: int = 16):
    hidden = nn.Linear(math.prod(image_shape), width, bias=False)
    return nn.Sequential(nn.Flatten(), hidden, nn.Linear(width, classes, bias=False))
"""
SUITE = """\
name: toy
dataset: {use: npz, path: bars.npz, validation: 15, canvas: 20}
seeds: 1
train: {epochs: 1, batch_size: 65}
models:
  "*": {size: tiny}
  mine: {use: "net.py:net"}
  rival: {use: cnn, match: mine}
"""
MINE = (20 * 20 + 3) * 16  # its parameters


@pytest.fixture
def toy(toy):
    toy.write("net.py", PLUGIN)
    toy.write("toy.yaml", SUITE)
    return toy


def parameters(model):
    return sum(weight.numel() for weight in model.parameters())


def planned(toy, *sets):
    return toy.plan(open_suite(toy.suite, None, sets))


def count(arm):
    return parameters(arm.spec.model.bind()(arm.data.info.image_shape, 3))


@pytest.mark.parametrize(
    ("name", "size", "by", "target"),
    [
        ("cnn", "paper", "parameters", 161_824),  # its convolutions alone have twenty times that
        ("cnn", "compact", "flops", 60_000_000),
        ("cnn-global", "compact", "parameters", 4_960),
        ("cnn-bag", "paper", "flops", 2_000_000),
        ("cnn-blurpool", "tiny", "parameters", 1_000_000),
        ("cnn-p4", "compact", "parameters", 29_676),
        ("cnn-pose", "compact", "parameters", 17_582),
        ("cnn-equivariant", "compact", "parameters", 161_824),
        ("vit", "tiny", "parameters", 161_824),
        ("resnet", "compact", "parameters", 29_676),
    ],
)
def test_each_baseline_reaches_sizes_far_from_its_own(name, size, by, target):
    shallow = ["backbone={use: resnet, depth: 8}"] if name == "resnet" else []
    ref = find(name, "model", [f"size={size}", *shallow])
    found = nearest_size(ref, DIGITS, by, target)
    with torch.device("meta"):
        model = ref.with_options(found.sizes).bind()((1, 28, 28), 10).eval()
        with FlopCounterMode(display=False) as counter:
            assert model(torch.zeros(1, 1, 28, 28)).scores.shape == (1, 10)
    real = counter.get_total_flops() if by == "flops" else parameters(model)
    assert real == found.count == pytest.approx(target, rel=0.05)


def test_a_baseline_that_matches_already_keeps_its_key(toy):
    plan = planned(toy, "models.mine={use: capsnet}", "models.plain={use: cnn}")
    assert plan.arms["rival", "plain"].key(0) == plan.arms["plain", "plain"].key(0)


@pytest.mark.slow
def test_a_rival_follows_each_regimes_data_and_an_edit_and_is_restored(toy, run):
    result = run("regimes={plain: {}, wide: {dataset: {canvas: 28}}}")
    for regime, target in {"plain": MINE, "wide": (28 * 28 + 3) * 16}.items():
        assert parameters(result.model("rival", regime)) == pytest.approx(target, rel=0.05)
    assert "match: mine by parameters" in result.run.summary.models[1].definition
    again = toy.plan(open_suite(result.folder / "suite.yaml"))
    assert {arm.key(0) for arm in again.arms.values()} == {t.key for t in result.run.summary.trials}
    toy.write("net.py", PLUGIN.replace("= 16", "= 48"))
    assert count(planned(toy).arms["rival", "plain"]) == pytest.approx(3 * MINE, rel=0.05)
    assert parameters(bench.load(result.folder).model("rival")) == pytest.approx(MINE, rel=0.05)


@pytest.mark.slow
def test_a_grid_of_sizes_is_refused_until_a_point_is_chosen(toy):
    toy.write("toy.yaml", SUITE.replace('"net.py:net"', "cnn, grid: {top_width: [16, 48]}"))
    with pytest.raises(BadInput, match=r"from 2,011 to 4,443 parameters.*mine\[top_width=16\]"):
        planned(toy)
    one = planned(toy, 'models.rival.match="mine[top_width=48]"').arms["rival", "plain"]
    assert count(one) == pytest.approx(4_443, rel=0.05)
    tuned = tune(open_suite(toy.suite), Request(learning_rates=[0.02]), *toy.settings())
    write_choices(toy.suite, [one.choice for one in tuned])
    plan = planned(toy, "models.plain={use: cnn}")
    rival, plain = plan.arms["rival", "plain"], plan.arms["plain", "plain"]
    assert count(rival) == pytest.approx(count(plan.arms["mine", "plain"]), rel=0.05)
    assert (rival.spec.recipe.lr, plain.spec.recipe.lr) == (0.02, 0.003)


def test_a_match_under_star_is_for_the_baselines_and_beats_a_general_size(toy):
    models = {"*": {"match": "a", "parameters": 9000}, "a": "cnn", "b": "vit", "c": "capsnet"}
    models["d"] = {"use": "cnn", "parameters": 500}
    models["e"] = {"use": "cnn", "Match": {"model": "B", "by": "FLOPs"}}
    suite = read_suite(open_suite(toy.write("star.yaml", json.dumps({"models": models}))))
    found = {name: m.match and (m.match.model, m.match.by) for name, m in suite.models.items()}
    assert found == dict.fromkeys("acd") | {"b": ("a", "parameters"), "e": ("b", "flops")}
    counts = {name: m.ref.options.get("parameters") for name, m in suite.models.items()}
    assert counts == dict.fromkeys("bce") | {"a": 9000, "d": 500}


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        (["models.rival.match=mien"], "Did you mean 'mine'"),
        (["models.rival.match.by=time"], "'parameters' or 'flops'; found 'time'"),
        (["models.rival.match=[mine]"], "expected a map"),
        (["models.rival.match=rival"], "rival → rival"),
        (["models.mine={use: cnn, match: rival}"], "rival → mine → rival"),
        (["models.mine.match=rival"], "only a built-in CNN"),
        (["models.rival={match: mine, parameters: 5000}"], "Remove one of the two"),
        (["models.mine={use: pixels}"], "no parameters could be counted in 'mine'"),
        (["models.rival.match.by=flops"], "12,896 FLOPs.*not within 10%"),
        (["models.mine.width=-1"], "failed while its size was counted"),
    ],
)
def test_a_match_that_cannot_hold_is_refused(toy, sets, message):
    with pytest.raises(BadInput, match=rf"models\.(rival|mine)\..*{message}"):
        planned(toy, *sets)


class Undeclared(nn.Module):
    """It has 784 × 160 weights for its scores, and its forward pass also draws."""

    def __init__(self, image_shape, classes):
        super().__init__()
        self.encode, self.painter = nn.Linear(784, 160, bias=False), nn.Linear(160, 784, bias=False)

    def forward(self, images):
        poses = self.encode(images.flatten(1)).view(-1, 10, 16)
        self.painted = self.painter(poses.flatten(1))
        return Output(poses.sum(2).softmax(1), poses=poses)


class ByMethod(Undeclared):
    def draw(self, poses, classes):
        return self.painter(poses.flatten(1)).view(-1, 1, 28, 28)


class ByProperty(Undeclared):
    decoder = property(lambda self: self.painter)


class ByClass(Undeclared):
    def __init__(self, image_shape, classes):
        super().__init__(image_shape, classes)
        self.painter = Decoder(image_shape, classes, size="tiny")
        self.painter.forward = self.painter.layers.forward


class Misnamed(Undeclared):
    decoder = property(lambda self: self.encode)


@pytest.mark.parametrize(
    ("make", "layers"),
    [(ByMethod, 1), (ByProperty, 1), (ByClass, 1), (Undeclared, 2), (Misnamed, 2)],
)
def test_a_declared_decoder_is_not_counted_unless_the_scores_need_it(make, layers):
    model = make((1, 28, 28), 10)
    cost = cost_of(model, make, DIGITS)
    assert (cost.parameters, cost.flops) == (layers * 784 * 160, layers * 2 * 784 * 160)
    assert cost.parameters + cost.decoder_parameters == parameters(model)

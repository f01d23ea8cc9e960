import pytest
import torch

import bench
from bench.errors import BadInput
from bench.refs.builtins import BUILTINS
from bench.suite.file import open_suite
from bench.suite.read import read_suite
from bench.suite.shipped import shipped_suites
from bench.tools.plugins.catalogue import catalogue
from bench.tools.plugins.check import check, find
from bench.tools.plugins.sample_data import sample_data
from bench.tools.plugins.scaffold import scaffold
from bench_models import Batch

# Their own tests make files for them.
ON_DISK = {"mnist", "fashion-mnist", "npz", "folder", "csv", "eth-80", "smallnorb", "torchvision"}
NEED_DATA = {*ON_DISK, "arrays"}
EVERY = [(kind, name) for kind in BUILTINS for name in BUILTINS[kind] if name not in NEED_DATA]
# A size changes only the numbers of channels and layers, and no line of a model's code.
HEAVY = ["matrix-capsules", "efficient-capsnet", "capsnet-equivariant", "cnn-equivariant", "vit"]
SMALLER = {("model", name): ["size=tiny"] for name in HEAVY} | {
    ("model", "resnet"): ["size=tiny", "backbone={use: resnet, depth: 8, width: 4}"],
    ("model", "timm"): ["name=test_vit"],
    ("backbone", "resnet"): ["depth=8", "width=4"],
}


@pytest.fixture(autouse=True)
def _untimed(monkeypatch):
    """Timing takes up to six steps on a large batch, and no test here reads the time."""
    monkeypatch.setattr("bench.tools.plugins.model_checks.fastest", lambda step: 0.0)


def outcome(use, status="failed"):
    return {f.check: f.detail for f in check(find(use)) if f.status == status}


def fails(use, named):
    """Say whether the check of that name fails. The checks after it are not run."""
    return any(named in found.check and found.status == "failed" for found in check(find(use)))


@pytest.mark.parametrize(("kind", "name"), EVERY)
@pytest.mark.slow
def test_every_builtin_keeps_the_contract(kind, name):
    sets = SMALLER.get((kind, name), [])
    ref = find(name, None if kind != "backbone" else kind, sets)  # a model is called resnet too
    assert ref.kind == kind
    data = sample_data("1x28x28") if kind in ("model", "routing", "backbone") else None
    assert [found for found in check(ref, data=data) if found.status == "failed"] == []


@pytest.mark.parametrize(
    ("kind", "name"), [(k, n) for k, n in EVERY if k in ("model", "routing") and n != "timm"]
)
def test_every_model_takes_colour_images_that_are_not_square(kind, name):
    ref = find("capsnet", sets=[f"routing={name}"]) if kind == "routing" else find(name)
    model, images = ref.bind()((3, 23, 31), 4), torch.rand(5, 3, 23, 31)
    assert model(images).scores.shape == (5, 4)
    assert model.loss(Batch(images, torch.eye(5, 4))).isfinite()


@pytest.fixture
def changed(tmp_path):
    def go(kind, old="", new=""):
        plugin, name, _ = scaffold(kind, "mine", tmp_path)
        assert old in plugin.read_text()
        plugin.write_text("import torch\n" + plugin.read_text().replace(old, new))
        return f"{plugin}:{name}"

    return go


@pytest.mark.parametrize("kind", ["routing", "model"])
@pytest.mark.slow
def test_a_new_plugin_passes_and_its_suite_is_a_fair_one(changed, tmp_path, kind):
    findings = list(check(find(changed(kind))))
    assert {finding.status for finding in findings} == {"ok"}
    suite = read_suite(open_suite(tmp_path / "mine.yaml"))
    recipes = suite.regimes["plain"].recipes.values()
    assert len({str(recipe.model_copy(update={"lr": 1})) for recipe in recipes}) == 1
    matched = {name for name, model in suite.models.items() if model.match}
    assert matched == ({"cnn-matched", "cnn-global-matched"} if kind == "model" else set())
    assert int(findings[-1].detail.split()[0].replace(",", "")) == pytest.approx(213_000, rel=0.1)


@pytest.mark.parametrize("kind", ["metric", "perturbation", "dataset"])
@pytest.mark.slow
def test_a_new_function_passes_and_its_suite_runs(changed, tmp_path, kind, monkeypatch):
    monkeypatch.setattr("bench.runner.api.write_report", lambda folder, run: None)
    ref = find(changed(kind))
    assert (ref.kind, {finding.status for finding in check(ref)}) == (kind, {"ok"})
    result = bench.run(tmp_path / "mine.yaml", "smoke", out=tmp_path / "out", inline=True)
    assert "untested" not in set(result.answers.answer)


@pytest.mark.parametrize(
    ("kind", "old", "new", "failed"),
    [
        (
            "routing",
            "+ votes.agreement(poses)",
            "+ votes.agreement(poses).mean(0)",
            "alone and in a batch",
        ),
        ("routing", "poses.norm(dim=-1)", "poses.square().sum(-1).sqrt()", "every vote is zero"),
        ("routing", "poses=poses,", "poses=poses.mT,", "routing's shapes"),
        (
            "routing",
            "poses.norm(dim=-1)",
            "poses.norm(dim=-1).detach()",
            "gradient reaches the votes",
        ),
        (
            "model",
            "self.layers(images)",
            "self.layers(images - images.mean(0))",
            "alone and in a batch",
        ),
        (
            "model",
            "self.layers(images)",
            "self.layers(images / images.amax((2, 3), True))",
            "blank",
        ),
        ("model", "self.layers(images)", "self.layers(images)[:, 1:]", "shapes"),
        (
            "model",
            "self.layers(images)",
            "self.layers[6:](self.layers[:6](images).detach())",
            "gradient reaches",
        ),
        ("model", "self.layers(images)", "self.layers(images) * 0", "learns one small batch"),
        (
            "model",
            "self.layers(images)",
            "self.layers(images) * (1 + id(self) % 9973 / 1e4)",
            "save and load",
        ),
    ],
)
@pytest.mark.slow
def test_a_broken_plugin_fails_and_is_told_which_check(changed, kind, old, new, failed):
    assert fails(changed(kind, old, new), failed)


@pytest.mark.slow
def test_a_softmax_over_children_gets_a_warning_only(changed):
    findings = check(find(changed("routing", "softmax(dim=-1)", "softmax(dim=1)")))
    found = next(one for one in findings if one.check == "couplings sum to one over parents")
    assert "over children" in found.detail
    assert found.status == "warning"


@pytest.mark.parametrize(
    ("body", "failed"),
    [
        ("images + level.abs().view(-1, 1, 1, 1)", "shapes, and values in [0, 1]"),
        ("images / 2", "level 0 equals clean"),
        (
            "images * (1 - level.abs().view(-1, 1, 1, 1) * torch.rand(1))",
            "same result from the same seed",
        ),
        ("images.mul_(1 - level.abs().view(-1, 1, 1, 1))", "leaves its input alone"),
        ("images[:, 0]", "shapes, and values in [0, 1]"),
    ],
)
def test_a_broken_perturbation_fails_one_check(toy, body, failed):
    plugin = toy.write("p.py", f"import torch\ndef spoil(images, level, generator): return {body}")
    assert list(outcome(f"{plugin}:spoil")) == [failed]


def test_new_overwrites_nothing(tmp_path):
    (tmp_path / "mine.yaml").write_text("precious")
    with pytest.raises(BadInput, match=r"mine\.yaml exists already"):
        scaffold("routing", "mine", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize("name", ["../up", "1st", "two words", "cnn", "attention"])
def test_new_refuses_a_name_that_cannot_work(tmp_path, name):
    with pytest.raises(BadInput, match=f"'{name}'"):
        scaffold("model", name, tmp_path)


@pytest.mark.slow
def test_the_list_has_everything_with_a_description_and_defaults():
    items = {item.name: item for group in catalogue().values() for item in group}
    assert {*shipped_suites(), *(name for names in BUILTINS.values() for name in names)} <= set(
        items
    )
    assert all(item.about for item in items.values())
    assert items["dynamic"].options[:2] == ["iterations: 3", "bias: false"]
    assert {"routing: dynamic", "size: paper (or tiny | compact)"} <= set(items["capsnet"].options)


@pytest.mark.slow
def test_a_model_for_one_shape_is_told_of_the_flag_and_passes_with_it(toy):
    layers = "nn.Sequential(nn.Flatten(), nn.Linear(784, 7))"
    plugin = toy.write(
        "p.py", f"from torch import nn\ndef net(image_shape, classes): return {layers}"
    )
    use = f"{plugin}:net"
    assert "--shape 1x28x28" in outcome(use)["shapes"]
    assert {found.status for found in check(find(use), None, sample_data("1x28x28", 7))} == {"ok"}


@pytest.mark.parametrize(
    ("forward", "failed"),
    [
        ("super().forward(x).sigmoid()", "logits, not probabilities"),
        ("super().forward(nn.functional.dropout(x, 0.1))", "not random in eval mode"),
    ],
)
@pytest.mark.slow
def test_a_silent_fault_fails_only_the_check_that_names_its_cause(toy, forward, failed):
    plugin = toy.write(
        "p.py",
        "from torch import nn\n"
        "class Net(nn.Sequential):\n"
        "    def __init__(self, image_shape, classes):\n"
        "        super().__init__(nn.Flatten(), nn.Linear(1600, classes))\n"
        f"    def forward(self, x): return {forward}\n",
    )
    assert set(outcome(f"{plugin}:Net")) - {"learns one small batch"} == {failed}

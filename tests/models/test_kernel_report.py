"""`kernel_report` says what ran, and `torch.compile` takes every built-in model whole."""

import pytest
import torch
from torch import nn

from bench.refs.builtins import BUILTINS
from bench.tools.plugins.check import find
from bench_models import CapsNet, Output, kernel_report, plain_path
from bench_models.baselines.cnn import CNN

pytestmark = pytest.mark.slow

SHAPE = 1, 40, 40
IMAGES = torch.rand(3, *SHAPE, generator=torch.Generator().manual_seed(0))


def by_layer(model, images=IMAGES):
    return {use.layer: (use.kernel, use.reason) for use in kernel_report(model, images)}


def test_a_capsnet_is_tuned_throughout_and_keeps_its_mode():
    model = CapsNet(SHAPE, 10, size="compact", child_dim=12, class_dim=24, routing="shuffled")
    assert by_layer(model) == {
        "first": ("direct convolution", ""),
        "primary": ("Toom-Cook convolution", ""),
        "capsules.0.routing.dynamic": ("sums over votes", ""),
        "capsules.0.routing": ("sums over votes", ""),
    }
    assert all(module.training for module in model.modules())


def test_a_layer_on_the_plain_path_gives_its_reason():
    model = CapsNet(SHAPE, 10, size="tiny", class_dim=48)
    kernel, reason = by_layer(model)["capsules.0.routing"]
    assert (kernel, reason[:28]) == ("", "it routes 8 to 48 dimensions")
    with plain_path():
        assert "plain_path" in by_layer(model)["first"][1]
    assert "float32" in by_layer(model.double(), IMAGES.double())["first"][1]
    assert by_layer(nn.Sequential(nn.Conv2d(1, 16, 3))) == {"0": ("", "no kernel replaces Conv2d")}


def test_the_report_costs_a_cnn_no_kernel_but_a_hook_does():
    model = CNN(SHAPE, 10, size="compact")
    model.second.conv.register_forward_hook(lambda *_: None)
    found = by_layer(model)
    assert found["first.conv"] == ("convolution with max pooling", "")
    assert "hook" in found["second.conv"][1]


MODELS = {name: [] for name in BUILTINS["model"] if name != "timm"}
MODELS["resnet"] = ["backbone={use: resnet, depth: 8, width: 4}"]


@pytest.mark.parametrize(
    ("name", "sets"),
    [*MODELS.items(), *(("capsnet", [f"routing={name}"]) for name in BUILTINS["routing"])],
    ids=str,
)
def test_a_built_in_compiles_as_one_graph(name, sets):
    torch.compiler.reset()
    model, found = find(name, sets=sets).bind()(SHAPE, 10), []
    for forward in (model, torch.compile(model, fullgraph=True, backend="eager")):
        torch.manual_seed(0)
        found.append(Output.of(forward(IMAGES)).scores)
    torch.testing.assert_close(*found, rtol=1e-3, atol=1e-4)

"""No metric, attack, perturbation or forward pass can change another reading."""

from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from bench.data.options import CHUNK, LoadOptions
from bench.data.prepare.assemble import assemble
from bench.data.views import View
from bench.tools.plugins.check import find
from bench.trial.evaluation import Evaluation
from bench.trial.metric import as_measure
from tests.bench.toy import bars

CPU = torch.device("cpu")
HARMS = [
    "model.train(); model(torch.rand(9, 1, 8, 8))",
    "model.last.weight.data.mul_(2)",
    "model.last.weight = nn.Parameter(2 * model.last.weight)",
    "model.last = nn.Linear(64, 3)",
    "model.norm.running_mean.add_(1)",
    "model.last.register_forward_hook(lambda module, given, result: 2 * result)",
    "nn.modules.module.register_module_forward_hook(lambda module, given, result: 2 * result)",
    "model.settings.gains[0] = 3",
    "model.forward = lambda images: torch.zeros(len(images), 3)",
    "nn.utils.parametrize.register_parametrization(model.last, 'weight', nn.Tanh())",
    "model.requires_grad_(False)",
    "model.double()",
    "images.zero_()",
    "torch.manual_seed(5); torch.set_autocast_enabled('cpu', True)",
]
PLUGIN = """
import bench, torch
from torch import nn

@bench.Metric("Harmful")
def metric(output, batch, *, model):
    images, values = batch.images, output.log_scores[:, 0].clone()
    output.log_scores.zero_()
    {harm}
    return values

def attack(images, level, generator, *, model):
    shown = images.clone()
    {harm}
    return shown
"""


class Settings:
    def __init__(self):
        self.gains = [1]


class Net(nn.Module):
    """It is random, and its own forward pass changes it."""

    def __init__(self):
        super().__init__()
        self.norm, self.last = nn.BatchNorm1d(64), nn.Linear(64, 3)
        self.settings, self.calls = Settings(), 0

    def forward(self, images):
        self.calls += 1
        logits = self.last(self.norm(images.flatten(1))) * self.settings.gains[0] * self.calls
        return logits + 0.01 * torch.rand(3)


@pytest.fixture(scope="module")
def data():
    return assemble("bars", lambda split: bars(CHUNK + 9, len(split)), LoadOptions())


def fresh():
    torch.manual_seed(0)
    return Net().eval()


@pytest.mark.parametrize("harm", HARMS)
def test_a_harmful_plugin_changes_no_later_chunk_and_no_later_reading(data, tmp_path, harm):
    (tmp_path / "p.py").write_text(PLUGIN.format(harm=harm))
    expected = Evaluation(fresh(), data, View(), CPU).seen["log_scores"]
    model, surrogate = fresh(), fresh()
    of = partial(Evaluation, model, data, device=CPU)
    metric = as_measure("m", find(f"{tmp_path}/p.py:metric"))
    assert np.array_equal(metric.read(of(View())).values["m"], expected[:, 0])
    attack = find(f"{tmp_path}/p.py:attack")
    for later in (
        of(View(1, attack)),
        of(View(1, attack, transfer=True), surrogate=surrogate),
        of(View()),
        Evaluation(surrogate, data, View(), CPU),
    ):
        assert np.array_equal(later.seen["log_scores"], expected)
    assert model.calls == 0
    assert all(weight.requires_grad for weight in model.parameters())


def test_a_perturbation_that_reuses_a_buffer_and_the_global_generator_repeats(
    data, tmp_path, monkeypatch
):
    (tmp_path / "p.py").write_text(
        "import torch\n"
        f"BUFFER = torch.zeros({CHUNK}, 1, 8, 8)\n"
        "def noise(images, level, generator): return BUFFER[: len(images)].uniform_()\n"
    )
    view, seen = View(1, find(f"{tmp_path}/p.py:noise")), []
    for remembered in (0, 10**6):
        monkeypatch.setattr("bench.trial.evaluation.REMEMBERED_PIXELS", remembered)
        evaluation = Evaluation(fresh(), data, view, CPU)
        torch.manual_seed(remembered)
        seen.append(evaluation.seen["log_scores"])
    assert np.array_equal(*seen)

"""Run the built-ins on a fake GPU, which has shapes and no values, to catch stray CPU tensors."""

import pytest
import torch
from torch._subclasses import FakeTensor, FakeTensorMode
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves

from bench.data.views import Augmentation, Step, View
from bench.refs.builtins import BUILTINS
from bench.tools.doctor.agreement import DrawnOnTheCpu, view_for
from bench.tools.plugins.check import find
from bench.tools.plugins.sample_data import sample_data
from bench.trial.evaluation import Evaluation
from bench.trial.job import TrainingSpec
from bench.trial.measure import all_measures
from bench.trial.model import build
from bench.trial.ranks import Ranks
from bench.trial.recipe import Recipe
from bench.trial.run import channels_last
from bench.trial.train import Trainer

pytestmark = pytest.mark.slow
GPU = torch.device("cuda:0")
MODELS = [[name] for name in BUILTINS["model"] if name not in ("pixels", "timm")]
MODELS += [["capsnet", None, [f"routing={name}"]] for name in BUILTINS["routing"]]


def is_on_gpu(value):
    return isinstance(value, FakeTensor) or (isinstance(value, torch.device) and value == GPU)


class FakeGpu(TorchFunctionMode):
    """Work on the CPU stays real. What comes back from the GPU is random."""

    def __init__(self):
        super().__init__()
        self.fake = FakeTensorMode(allow_non_fake_inputs=True)

    def __torch_function__(self, func, types, args=(), kwargs=None):
        if not any(map(is_on_gpu, tree_leaves((args, kwargs)))):
            return func(*args, **kwargs or {})
        if func is torch.equal:
            return False
        if func in (torch.Tensor.cpu, torch.Tensor.numpy):
            values = torch.rand(args[0].shape).to(args[0].dtype)
            return values if func is torch.Tensor.cpu else values.numpy()
        with self.fake:
            return func(*args, **kwargs or {})


@pytest.fixture
def data():
    real = sample_data()
    with FakeGpu(), DrawnOnTheCpu():
        yield real


def built_on_gpu(ref, data):
    model = build(ref, data)
    channels_last(model)
    return model.to(GPU)


def test_it_catches_a_stray_tensor(data):
    with pytest.raises(RuntimeError, match="device"):
        torch.ones(2, device=GPU) + torch.ones(2)


@pytest.mark.parametrize("model", MODELS, ids=str)
def test_a_training_step(data, model, monkeypatch):
    """A backward pass needs a real GPU, so test_train.py runs that on the meta device."""
    monkeypatch.setattr(torch.Tensor, "backward", lambda loss: None)
    spec = TrainingSpec(find(*model), Recipe(), (Step(find("shift"), 2),))
    trainer = Trainer(built_on_gpu(spec.model, data), spec, data, 0, GPU, Ranks())
    assert trainer.step(torch.arange(8, device=GPU), torch.Generator()).device == GPU


# An attack needs a backward pass, so test_train.py has those too.
@pytest.mark.parametrize("name", [n for n in BUILTINS["perturbation"] if not find(n).sees_model])
def test_a_perturbation(data, name):
    shown = View().chunk(data, 0)
    augment = Augmentation([Step(find(name), 1)])
    batch = augment(shown.images.to(GPU), shown.targets.to(GPU), torch.Generator())
    assert (batch.images.device, batch.targets.device) == (GPU, GPU)


# A fake GPU can't run an attack, which needs a backward pass and a generator there.
@pytest.mark.parametrize("name", [name for name, m in all_measures().items() if not m.needs_attack])
def test_a_measure(data, name):
    with torch.no_grad():
        evaluation = Evaluation(built_on_gpu(find("capsnet"), data), data, view_for(name), GPU)
        reading = all_measures()[name].take(evaluation)
    assert reading.values or reading.details or reading.picture or reading.inspection

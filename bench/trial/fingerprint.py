"""Describe what user code computes, in a few numbers that can be stored and compared.

A plug-in's source does not decide its behaviour alone: it may read a config file, an environment
variable or a folder, or call a package that was upgraded. Its fingerprint shows such a change.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from bench.data.dataset import Dataset
from bench.data.views import Augmentation, Step, View
from bench.refs.ref import Ref
from bench.store.facts import DatasetInfo
from bench.store.records import digest
from bench.trial.evaluation import Evaluation
from bench.trial.isolation import isolated, seed_everything
from bench.trial.measure import Measure
from bench.trial.model import Objective, TrialError, initial_model, predict
from bench_models.contract import Batch, Output, RoutingShape
from bench_models.votes import Votes

# A few numbers for each named part. A part has none if it failed, or doesn't repeat.
Fingerprint = dict[str, list[float]]
TOLERANCE = 1e-4  # relative: above the rounding of float32 on another processor
# Rounding can flip a ReLU, and batch normalisation over a few images magnifies it.
LOOSER = {"gradients": 1e-2, "loss": 1e-3}
MODEL_IMAGES, IMAGES = 6, 32
_CPU = torch.device("cpu")


def matches(first: Fingerprint, second: Fingerprint) -> bool:
    """Say whether two fingerprints are equal apart from rounding."""
    return first.keys() == second.keys() and all(
        _close(first[k], second[k], LOOSER.get(k, TOLERANCE)) for k in first
    )


def repeatable(take: Callable[[], Fingerprint]) -> Fingerprint:
    """Take a fingerprint twice, and blank the parts that differ, as unseeded randomness does."""
    first, second = take(), take()
    return {k: values if _close(values, second.get(k, [])) else [] for k, values in first.items()}


def probe_batch(info: DatasetInfo) -> Batch:
    """Make a fixed batch of noise images, from dark to bright, of the dataset's shape."""
    pixels = np.random.RandomState(0).rand(MODEL_IMAGES, *info.image_shape)
    pixels **= np.geomspace(0.3, 5, MODEL_IMAGES).reshape(-1, 1, 1, 1)
    targets = nn.functional.one_hot(
        torch.arange(MODEL_IMAGES) % len(info.classes), len(info.classes)
    )
    return Batch(torch.tensor(pixels).float(), targets.float(), progress=torch.tensor(0.5))


def fresh_model(ref: Ref, info: DatasetInfo) -> nn.Module:
    """Build the model from a fixed seed, in eval mode, and give lazy layers their shapes.

    Weights that start at zero get random values, since they would hide the layers before them.
    """
    model = initial_model(ref, info, 0)
    model.eval()
    with torch.no_grad():
        predict(model, probe_batch(info).images, len(info.classes))
        for weight in model.parameters():
            if weight.is_floating_point() and not weight.any():
                weight.normal_(std=0.1)
    return model


def of_model(ref: Ref, info: DatasetInfo) -> Fingerprint:
    """Describe a fresh model: its layout, initial weights, scores, gradients and training loss."""
    model, batch, classes = fresh_model(ref, info), probe_batch(info), len(info.classes)
    state = [value for value in model.state_dict().values() if isinstance(value, Tensor)]
    layout = [(name, weight.requires_grad) for name, weight in model.named_parameters()]
    found = {
        f"layout {digest(layout, [list(value.shape) for value in state])}": [],
        "weights": _summary(value.flatten()[:64] for value in state),
    }
    found["initial"] = _part(lambda: [predict(model, batch.images.clone(), classes).scores])
    _redraw(model)
    found["scores"] = _part(lambda: [_centred(predict(model, batch.images.clone(), classes))])
    found["gradients"] = _part(lambda: _gradients(model, probe_batch(info)))
    found["loss"] = _part(lambda: [Objective(model).train()(batch)])
    found["buffers"] = _summary(buffer.flatten()[:64] for buffer in model.buffers())
    return found


@torch.no_grad()
def _redraw(model: nn.Module) -> None:
    """Give matrices and filters a scale that keeps the signal's size, as trained ones have.

    Behind small initial weights, a change of the routing or of an activation would be rounded away.
    """
    for module in model.modules():
        for weight in module.parameters(recurse=False):
            if weight.dim() > 1 and weight.is_floating_point():
                inputs = weight[0].numel() if hasattr(module, "kernel_size") else weight.shape[-1]
                weight.normal_(std=(2 / inputs) ** 0.5)


def _centred(output: Output) -> Tensor:
    """Return the log scores without their mean, which would outweigh their differences."""
    return output.log_scores - output.log_scores.mean(dim=1, keepdim=True)


@torch.enable_grad()
def _gradients(model: nn.Module, batch: Batch) -> list[Tensor]:
    """Return the size of each weight's gradient, in eval mode, where dropout adds no noise."""
    Objective(model).eval()(batch).backward()
    return [weight.grad.norm() for weight in model.parameters() if weight.grad is not None]


def require_same_model(expected: Fingerprint, ref: Ref, info: DatasetInfo) -> None:
    """Raise TrialError if this process builds another model than the driver did.

    It is lenient, and leaves out what dropout touches: a worker may have another processor.
    """
    try:
        found = of_model(ref, info)
    except Exception:  # on a node with a GPU, a plug-in may refuse the CPU
        return
    for name in expected.keys() - {"gradients", "loss", "buffers", "augmentation"}:
        if name not in found or (expected[name] and not _close(expected[name], found[name], 0.01)):
            raise TrialError(
                f"{ref.use} builds another model here than where the run started. Give every node "
                "the files, environment variables and packages that it reads, and don't change "
                "them during a run"
            )


def augmented(steps: tuple[Step, ...], data: Dataset, model: nn.Module | None) -> list[Any]:
    """Return the images, targets and masks that a regime makes of the first training images."""
    clean = View().chunk(data, 0, data.train[:IMAGES])
    assert clean.targets is not None
    with isolated(model):
        augment = Augmentation(steps, data.train.background, model)
        batch = augment(clean.images, clean.targets, torch.Generator().manual_seed(0))
    return [batch.images, batch.targets, batch.masks]


def of_augmentation(steps: tuple[Step, ...], data: Dataset, model: nn.Module | None) -> Fingerprint:
    """Describe what a regime's steps do to the first training images."""
    return {"augmentation": _part(lambda: augmented(steps, data, model))}


def of_view(view: View, data: Dataset, model: nn.Module | None) -> Fingerprint:
    """Describe what a perturbation, or an attack on `model`, does to the first test images."""

    def draw() -> list[Tensor | None]:
        with isolated(model):
            victim = None if model is None else (model, _CPU)
            shown = view.chunk(data.testing_on(IMAGES), 0, victim=victim)
        parts = shown.images, shown.targets, shown.control, shown.masks, shown.valid
        return [*parts, *shown.pose.values()]

    return {"view": _part(draw)}


def of_routing(ref: Ref) -> Fingerprint:
    """Describe what a condition's routing makes of fixed votes."""

    def route() -> list[Tensor | None]:
        votes = Votes(0.3 * torch.randn(MODEL_IMAGES, 24, 8), 0.5 * torch.randn(24, 8, 10, 16))
        routing = ref.bind()(RoutingShape(24, 10, 8, 16, (2, 3)))
        routing.eval()
        for weight in routing.parameters():  # at zero they would hide what is done with them
            weight.normal_(std=0.5)
        routed = routing(votes)
        return [routed.poses, routed.activations, routed.couplings]

    return {"routing": _part(route)}


def of_metric(metric: Measure, view: View, data: Dataset, model: nn.Module) -> Fingerprint:
    """Describe a metric's values on the first test images."""

    def read() -> list[Tensor]:
        shown = View() if view.sees_model else view
        with model.register_forward_hook(_from_unsure_to_sure):
            reading = metric.read(Evaluation(model, data.testing_on(IMAGES), shown, _CPU))
        return [torch.tensor(values) for values in reading.values.values()]

    return {"metric": _part(read)}


def _from_unsure_to_sure(model: nn.Module, inputs: Any, result: Tensor | Output) -> Tensor | Output:
    """Spread the scores. An untrained model is never sure, which would hide a threshold."""
    logits = Output.of(result).log_scores
    logits = (logits - logits.mean(1, keepdim=True)) / (logits.std(1, keepdim=True) + 1e-6)
    log_scores = (logits * torch.linspace(0, 5, len(logits))[:, None]).log_softmax(1)
    if isinstance(result, Output):
        return replace(result, scores=log_scores.exp(), log_scores=log_scores)
    return log_scores


def _part(compute: Callable[[], Iterable[Tensor | None]]) -> list[float]:
    """Summarise what `compute` gives. If it fails, a trial will report that in its own place."""
    seed_everything("fingerprint")
    try:
        with torch.no_grad():
            return _summary(compute())
    except (Exception, SystemExit):
        return []


def _summary(tensors: Iterable[Tensor | None]) -> list[float]:
    """Project all the values onto four fixed directions."""
    parts = [t.detach().flatten().cpu().double() for t in tensors if t is not None]
    values = torch.cat([torch.zeros(0).double(), *parts]).nan_to_num(-1, 1e30, -1e30)
    places = torch.arange(1, len(values) + 1).double()
    return [float(values @ (places * places * step).cos()) for step in (0.7, 1.1, 1.9, 2.3)]


def _close(first: list[float], second: list[float], tolerance: float = TOLERANCE) -> bool:
    if len(first) != len(second):
        return False
    return bool(np.linalg.norm(np.subtract(first, second)) <= tolerance * np.linalg.norm(first))

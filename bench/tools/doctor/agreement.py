"""Compare each built-in on a device with plain PyTorch on the CPU."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from bench.data.perturbations.contract import Perturbation, levels_of
from bench.data.views import View
from bench.refs.ref import Ref
from bench.tools.doctor.trials import trained_model
from bench.tools.plugins.check import find
from bench.tools.plugins.outcomes import require
from bench.tools.plugins.sample_data import sample_data
from bench.trial.evaluation import Evaluation
from bench.trial.isolation import seed_everything
from bench.trial.measure import all_measures
from bench.trial.model import Objective, TrialError, build, predict
from bench.trial.run import placed
from bench_models import Batch, plain_path

OUTPUTS, GRADIENTS = 1e-4, 1e-3  # relative errors. A gradient adds up those of many layers
READINGS = 0.01  # the error allowed in a metric's mean, as one near tie may go the other way
IMAGES = 19  # a number that fills no kernel's vectors or tiles exactly
ATTACKED = 48  # images
_CPU = torch.device("cpu")


def model(ref: Ref, device: torch.device) -> str:
    """Compare a model's outputs and gradients with those in float64.

    Rounding can flip a ReLU or a maximum, so a fault must show on three random inputs in a row.
    """
    for draw in range(2):
        with suppress(TrialError):
            return _model(ref, device, draw)
    return _model(ref, device, 2)


def _model(ref: Ref, device: torch.device, draw: int) -> str:
    paper = ref.options.get("size") == "paper"
    data = sample_data("1x28x28") if paper else sample_data()
    shown = View().chunk(data, 0, data.train[: 3 if paper else IMAGES])
    exact = build(ref, data, seed=draw)
    assert shown.targets is not None
    # Noise, so that no two positions tie for a maximum.
    images, targets = 0.9 * shown.images + 0.1 * torch.rand_like(shown.images), shown.targets
    ours = _step(placed(deepcopy(exact), ref, device), Batch(images.to(device), targets.to(device)))
    with plain_path():
        theirs = _step(exact.double(), Batch(images.double(), targets.double()))
    errors = _within(ours[0], theirs[0], OUTPUTS), _within(ours[1], theirs[1], GRADIENTS)
    return "outputs within {:.0e}, gradients within {:.0e}".format(*errors)


def _step(model: nn.Module, batch: Batch) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    output = predict(model.eval(), batch.images, batch.targets.shape[1])
    outputs = {f"layer '{name}'": layer for name, layer in output.layers.items()}
    if (loss := Objective(model).train()(batch)).requires_grad:
        loss.backward()
    weights = model.named_parameters()
    gradients = {f"the gradient of {name}": w.grad for name, w in weights if w.grad is not None}
    return outputs | {"the scores": output.scores}, gradients


def perturbation(ref: Ref, device: torch.device) -> None:
    """Compare a perturbation's images with those in float64, in tests and in training."""
    if ref.sees_model:
        return _attack(ref, device)
    clean, rule = View().chunk(sample_data(), 0), levels_of(ref.target)
    perturb = Perturbation(ref.bind())
    level = torch.full((len(clean.images),), float(rule.default or 3))

    def shown(*where: Any, training: bool) -> dict[str, Tensor]:
        assert clean.targets is not None
        images, targets, levels = (t.to(*where) for t in (clean.images, clean.targets, level))
        with DrawnOnTheCpu():
            found = perturb(images, targets, levels, torch.Generator(), training=training)
        return {f"its {k}": v for k, v in vars(found).items() if isinstance(v, Tensor)}

    for training in (False, True):
        exact = shown(torch.float64, training=training)
        _within(shown(device, training=training), exact, OUTPUTS)


def _attack(ref: Ref, device: torch.device) -> None:
    """Compare an attack by its effect, since its random start and its rounding differ on a GPU."""

    def true_score(where: torch.device) -> float:
        model, data = trained_model(where), sample_data().testing_on(ATTACKED)
        with torch.no_grad():
            seen = Evaluation(model, data, View(0.05, ref), where).seen
        return float((seen["scores"] * seen["targets"]).sum(axis=1).mean())

    ours = true_score(device)
    with plain_path():
        theirs = true_score(_CPU)
    problem = f"the true class then scores {ours:.3f}, and on the plain path {theirs:.3f}"
    require(abs(ours - theirs) < READINGS, problem)


class DrawnOnTheCpu(TorchFunctionMode):
    """Draws all random numbers on the CPU, so that every device gets the same ones."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if not kwargs or kwargs.get("generator") is None:
            return func(*args, **kwargs or {})
        drawn = func(*args, **kwargs | {"device": "cpu", "dtype": None})
        return drawn.to(kwargs.get("device"), kwargs.get("dtype"))


def view_for(measure: str) -> View:
    """Find a perturbation under which the measure can be taken."""
    data, levels = sample_data(), {"affine": 1, "part-swap": 1, "overlap": 1, "rotate": 90}
    routing = find("uniform") if all_measures()[measure].compares_routings else None
    views = (View(level, find(name), routing=routing) for name, level in levels.items())
    return next(v for v in views if not all_measures()[measure].unfit(v.sample(data), data.info))


def measure(name: str, device: torch.device) -> None:
    """Compare the mean of each of a measure's metrics with that on the plain path."""

    def read(where: torch.device) -> dict[str, float]:
        evaluation = Evaluation(trained_model(where), sample_data(), view_for(name), where)
        seed_everything("doctor")
        with torch.no_grad():
            reading = all_measures()[name].take(evaluation)
        arrays = reading.values | reading.details
        return {key: float(np.nanmean(values)) for key, values in arrays.items()}

    ours = read(device)
    with plain_path():
        for metric, mean in read(_CPU).items():
            close = np.isclose(ours[metric], mean, READINGS, READINGS, equal_nan=True)
            require(close, f"{metric} is {ours[metric]:.4g}, and on the plain path {mean:.4g}")


def _within(ours: Mapping[str, Tensor], theirs: Mapping[str, Tensor], tolerance: float) -> float:
    """Return the largest relative error, and fail if it is above the tolerance.

    The error of a tensor that is nearly zero is taken relative to the size of the others.
    """
    sizes = {name: float(tensor.detach().double().norm()) for name, tensor in theirs.items()}
    worst, floor = 0.0, 1e-3 * max(sizes.values(), default=0) or 1
    for name, exact in theirs.items():
        gap = ours[name].detach().cpu().double() - exact.detach().double()
        error = float(gap.norm()) / max(sizes[name], floor)
        require(error <= tolerance, f"the error in {name} is {error:.1e}, above {tolerance:.0e}")
        worst = max(worst, error)
    return worst

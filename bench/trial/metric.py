"""Turn a user's own metric into a measure."""

import inspect
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from bench.data.perturbations.contract import Function, Perturbed
from bench.errors import BadInput, NotApplicable
from bench.refs.ref import Ref
from bench.store.metrics import MetricInfo
from bench.trial.evaluation import Evaluation, only
from bench.trial.measure import Measure, Reading
from bench_models.contract import Batch, Output


@dataclass(frozen=True)
class Metric:
    """Decorates `name(output, batch, *, ...)`, which gives one number for each image."""

    label: str
    higher_is_better: bool = True
    percent: bool = False  # its values are shares, to be shown as percentages

    def __post_init__(self) -> None:
        if not isinstance(self.label, str) or not self.label.strip():
            raise TypeError('give the metric a label, as in @bench.Metric("Dead capsules")')

    def __call__(self, function: Function) -> Function:
        function.metric = self  # type: ignore[attr-defined]
        return function


def as_measure(name: str, ref: Ref) -> Measure:
    """Make a measure of the metric. The first line of its docstring explains it in a report."""
    told = getattr(ref.target, "metric", None)
    if not isinstance(told, Metric):
        raise BadInput(
            f"{ref.use} doesn't say which way is better. Put "
            '@bench.Metric("Its label", higher_is_better=True) above it.'
        )
    options = ", ".join(f"{option}: {value}" for option, value in ref.changed.items())
    info = MetricInfo(
        name=name,
        label=f"{told.label.strip()} ({options})" if options else told.label.strip(),
        meaning=(inspect.getdoc(ref.target) or "").partition("\n")[0],
        higher_is_better=bool(told.higher_is_better),
        percent=bool(told.percent),
    )
    return Measure(partial(_take, name, ref), (info,))


def _take(name: str, ref: Ref, evaluation: Evaluation) -> Reading:
    function = partial(ref.bind(), **({"model": evaluation.model} if ref.sees_model else {}))

    def read(shown: Perturbed, output: Output, labels: Tensor) -> dict[str, Tensor]:
        assert shown.targets is not None
        parts = shown.images, shown.targets, shown.masks
        batch = Batch(*(p if p is None else p.to(labels.device, copy=True) for p in parts))  # type: ignore[arg-type]
        try:
            values = function(output, batch)
        except (AttributeError, KeyError, TypeError) as error:
            if "NoneType" in str(error) or _asked_for_a_layer(error, output):
                raise NotApplicable(f"more than the model gives ({error!r})") from None
            raise
        if values is None:
            raise NotApplicable("what it looks for")
        if not isinstance(values, Tensor | np.ndarray) or values.shape != labels.shape:
            found = list(values.shape) if hasattr(values, "shape") else type(values).__name__
            raise BadInput(
                f"the metric {ref.use} must return one number for each image, of shape "
                f"[{len(labels)}], not {found}."
            )
        return {"values": torch.as_tensor(values).detach().double()}

    found = evaluation.collect(read)
    kept = found["valid"]
    if np.isinf(found["values"][kept].astype(np.float32)).any():
        raise BadInput(f"the metric {ref.use} gave an infinite value. NaN leaves an image out.")
    return Reading({name: only(kept, found["values"][kept])})


def _asked_for_a_layer(error: Exception, output: Output) -> bool:
    """Say whether the error is of a layer or an attribute that this model doesn't have."""
    missing = isinstance(error, KeyError) and not any(key in output.layers for key in error.args)
    return missing or isinstance(getattr(error, "obj", None), torch.nn.Module)

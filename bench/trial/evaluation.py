"""One trained model in front of one view of the test set."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from bench.analysis.crossed import Values
from bench.data.dataset import Dataset
from bench.data.options import CHUNK, Rows
from bench.data.perturbations.contract import Perturbed
from bench.data.views import View
from bench.errors import NotApplicable
from bench.store.records import digest
from bench.trial.model import TrialError, predict
from bench_models.contract import Output

Arrays = dict[str, NDArray[Any]]
REMEMBERED_PIXELS = 50_000_000  # 200 MB, and as much again for control images
_remembered: dict[str, list[Perturbed]] = {}


@dataclass(frozen=True)
class Evaluation:
    model: nn.Module
    data: Dataset
    view: View
    device: torch.device
    surrogate: nn.Module | None = None  # what an attack sees in place of the model
    within: "tuple[Evaluation, Rows] | None" = None  # one that sees these very images, and more

    def ask(self, images: Tensor) -> Output:
        # A copy, since the images may be remembered, and a model may write to its input.
        return predict(self.model, images.to(self.device, copy=True), len(self.data.info.classes))

    def collect(self, take: Callable[[Perturbed, Output, Tensor], Mapping[str, Tensor]]) -> Arrays:
        """Join what `take(shown, output, labels)` picks from each chunk, and add `valid`."""
        parts = []
        labels = torch.tensor(self.data.test.labels, device=self.device).split(CHUNK)
        chunks = self._attacked if self.view.sees_model else _test_chunks(self.view, self.data)
        for shown, part in zip(chunks, labels, strict=True):
            parts.append({**take(shown, self.ask(shown.images), part), "valid": shown.counted})
        return {name: as_array(torch.cat([part[name] for part in parts])) for name in parts[0]}

    @cached_property
    def _attacked(self) -> list[Perturbed]:
        if self.view.transfer and self.surrogate is None:
            raise NotApplicable("a recipe to train another seed from")
        victim = self.model if self.surrogate is None else self.surrogate
        return list(self.view.chunks(self.data, victim=(victim, self.device)))

    @cached_property
    def seen(self) -> Arrays:
        """`scores`, `log_scores` and `targets` `[N, K]`, and `control` log scores if it has one."""
        if self.within:
            whole, rows = self.within
            return {name: values[rows] for name, values in whole.seen.items()}

        def take(shown: Perturbed, output: Output, labels: Tensor) -> dict[str, Tensor]:
            assert shown.targets is not None
            found = {"scores": output.scores, "log_scores": output.log_scores}
            if shown.control is not None:
                found["control"] = self.ask(shown.control).log_scores
            return found | {"targets": shown.targets}

        seen = self.collect(take)
        if any(np.isnan(values).any() for values in seen.values()):
            raise TrialError("the model's scores are NaN on test images")
        return seen


def _test_chunks(view: View, data: Dataset) -> Iterable[Perturbed]:
    """A worker's trials all take the same tests, so it remembers the first few views it draws."""
    key = digest(view.identity, data.test.digest, len(data.info.classes))
    if key not in _remembered:
        held = sum(chunk.images.numel() for chunks in _remembered.values() for chunk in chunks)
        if held + data.test.images.size > REMEMBERED_PIXELS:
            return view.chunks(data)
        _remembered[key] = list(view.chunks(data))
    return _remembered[key]


def as_array(tensor: Tensor) -> NDArray[Any]:
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy(force=True)


def only(kept: NDArray[np.bool_], values: NDArray[Any]) -> Values:
    """`values` for the kept examples, spread out to `[N]` with NaN for the others."""
    full = np.full(len(kept), np.nan)
    full[kept] = values
    return full

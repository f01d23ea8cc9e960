"""Run one trained model on one view of the test set."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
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
from bench.data.views import Victim, View
from bench.errors import NotApplicable
from bench.store.records import digest
from bench.trial.isolation import isolated, seed_everything
from bench.trial.model import TrialError, predict_traced
from bench.trial.rerouting import reroute
from bench_models.contract import Output

Arrays = dict[str, NDArray[Any]]
REMEMBERED_PIXELS = 50_000_000  # 200 MB, and as much again for control images
_remembered: dict[str, list[Perturbed]] = {}


@dataclass(frozen=True)
class Evaluation:
    """A trained model and a view. Each chunk finds the model, and the random state, as new."""

    model: nn.Module
    data: Dataset
    view: View
    device: torch.device
    surrogate: nn.Module | None = None  # what an attack sees in place of the model
    within: "tuple[Evaluation, Rows] | None" = None  # one that sees these same images, and more
    seed: int = 0  # the trial's, for a model or a metric that draws random numbers
    drawn_as: object = None  # the fingerprint of the view's plug-in, if it has one

    @contextmanager
    def rerouted(self) -> Iterator[None]:
        """Give the model any routing that the view has, and afterwards undo all changes to it."""
        with isolated(self.model):
            reroute(self.model, self.view.routing, self.seed)
            yield

    def ask(self, images: Tensor) -> Output:
        """Return the model's output for these images."""
        with isolated(self.model):
            return self._predict(images, "asked")

    def collect(self, take: Callable[[Perturbed, Output, Tensor], Mapping[str, Tensor]]) -> Arrays:
        """Join what `take(shown, output, labels)` picks from each chunk, and add `valid`."""
        parts = []
        labels = torch.tensor(self.data.test.labels, device=self.device).split(CHUNK)
        chunks = self.attacked if self.view.sees_model else self._perturbed()
        for index, (shown, part) in enumerate(zip(chunks, labels, strict=True)):
            with isolated(self.model):
                taken = take(shown, self._predict(shown.images, index), part)
                # Copies, since a value may be one of the model's buffers.
                parts.append({k: v.clone() for k, v in {**taken, "valid": shown.counted}.items()})
        return {name: as_array(torch.cat([part[name] for part in parts])) for name in parts[0]}

    def _predict(self, images: Tensor, chunk: object) -> Output:
        seed_everything("test", self.seed, chunk)
        # A copy, since the images may be remembered, and a model may write to its input.
        images = images.to(self.device, copy=True)
        return predict_traced(self.model, images, len(self.data.info.classes))

    @cached_property
    def attacked(self) -> list[Perturbed]:
        """The chunks of a view that is an attack."""
        if self.view.transfer and self.surrogate is None:
            raise NotApplicable("a recipe to train another seed from")
        if self.surrogate is None:
            return list(self._draw((self.model, self.device)))
        with replace(self, model=self.surrogate).rerouted():
            return list(self._draw((self.surrogate, self.device)))

    def _perturbed(self) -> Iterable[Perturbed]:
        """Draw the view. All of a worker's trials take the same tests, so it remembers a few."""
        test, classes = self.data.test, len(self.data.info.classes)
        key = digest(self.view.identity, self.drawn_as, test.digest, test.background, classes)
        if key not in _remembered:
            held = sum(chunk.images.numel() for chunks in _remembered.values() for chunk in chunks)
            if held + test.images.size > REMEMBERED_PIXELS:
                return self._draw()
            _remembered[key] = list(self._draw())
        return _remembered[key]

    def _draw(self, victim: Victim | None = None) -> Iterator[Perturbed]:
        for index in range(-(-len(self.data.test) // CHUNK)):
            with isolated(victim[0] if victim else None):
                seed_everything("view", index)
                shown = self.view.chunk(self.data, index, victim=victim)
            yield _copy_of(shown)

    @cached_property
    def seen(self) -> Arrays:
        """`scores`, `log_scores` and `targets` `[N, K]`, and the log scores of any `control`."""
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


def _copy_of(shown: Perturbed) -> Perturbed:
    """Copy its tensors. A plug-in may have kept them, and write to them again on its next call."""
    parts: dict[str, Any] = {k: v.clone() for k, v in vars(shown).items() if isinstance(v, Tensor)}
    return replace(shown, **parts, pose={k: v.detach().clone() for k, v in shown.pose.items()})


def as_array(tensor: Tensor) -> NDArray[Any]:
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy(force=True)


def only(kept: NDArray[np.bool_], values: NDArray[Any]) -> Values:
    """Spread the values of the kept examples out to `[N]`, with NaN for the others."""
    full = np.full(len(kept), np.nan)
    full[kept] = values
    return full

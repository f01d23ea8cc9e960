"""One trained model in front of one view of the test set."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from bench.analysis.crossed import Values
from bench.data.dataset import Dataset, Split
from bench.data.perturbed import Perturbed
from bench.data.views import CHUNK, View
from bench.trial.answer import TrialError, answer
from bench_models.contract import Output

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Sitting:
    model: nn.Module
    data: Dataset
    view: View
    device: torch.device

    def ask(self, images: Tensor) -> Output:
        return answer(self.model, images.to(self.device), len(self.data.info.classes))

    def collect(
        self,
        take: Callable[[Perturbed, Output, Tensor], Mapping[str, Tensor]],
        split: Split | None = None,
    ) -> Arrays:
        """Join what `take(shown, output, labels)` picks from each chunk, and add `valid`."""
        parts = []
        labels = torch.tensor((split or self.data.test).labels, device=self.device).split(CHUNK)
        for shown, part in zip(self.view.chunks(self.data, split), labels, strict=True):
            parts.append({**take(shown, self.ask(shown.images), part), "valid": shown.counted})
        return {name: as_array(torch.cat([part[name] for part in parts])) for name in parts[0]}

    @cached_property
    def seen(self) -> Arrays:
        """`scores`, `log_scores` and `targets` `[N, K]`, and `control` log scores if it has one."""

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


def as_array(tensor: Tensor) -> NDArray[Any]:
    return (tensor.double() if tensor.is_floating_point() else tensor).numpy(force=True)


def only(kept: NDArray[np.bool_], values: NDArray[Any]) -> Values:
    """`values` for the kept examples, spread out to `[N]` with NaN for the others."""
    full = np.full(len(kept), np.nan)
    full[kept] = values
    return full

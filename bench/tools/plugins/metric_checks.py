"""Check a metric against its contract."""

from functools import cached_property

import numpy as np
import torch
from torch import nn

from bench.analysis.crossed import Values
from bench.data.dataset import Dataset
from bench.data.views import View
from bench.refs.ref import Ref
from bench.tools.plugins.outcomes import Check, Unusual, require
from bench.tools.plugins.sample_data import sample_models
from bench.trial.evaluation import Evaluation
from bench.trial.measure import Reading
from bench.trial.metric import as_measure

IMAGES = 13  # unlike any other size here, so that a swapped axis can't pass


class MetricChecks:
    def __init__(self, ref: Ref, data: Dataset) -> None:
        self.ref, self.data = ref, data

    def all(self) -> list[Check]:
        return [
            ("one number for each image", self.shapes),
            ("same value alone and in a batch", self.independent),
            ("same result from the same seed", self.repeatable),
        ]

    def read(self, model: nn.Module, count: int = IMAGES) -> Reading:
        evaluation = Evaluation(model, self.data.testing_on(count), View(), torch.device("cpu"))
        return as_measure(self.ref.name, self.ref).read(evaluation)

    @cached_property
    def readings(self) -> dict[str, Reading]:
        return {name: self.read(model) for name, model in sample_models(self.data).items()}

    def values(self, count: int = IMAGES) -> Values:
        return self.read(self.model(), count).values[self.ref.name]

    def model(self) -> nn.Module:
        served = next((name for name, reading in self.readings.items() if reading.values), None)
        if served is None:
            raise Unusual("not tried, as it applies to no built-in model")
        return sample_models(self.data)[served]

    def shapes(self) -> str:
        if not any(reading.values for reading in self.readings.values()):
            lack = self.readings["capsnet"].not_applicable
            raise Unusual(f"it applies to no built-in model: it needs {lack}")
        require(np.isfinite(self.values()).any(), "every value is NaN, so no image would count")
        return ", ".join(
            f"{name} {np.nanmean(r.values[self.ref.name]):.3g}" if r.values else f"not for {name}"
            for name, r in self.readings.items()
        )

    def independent(self) -> None:
        same = np.allclose(self.values(3), self.values()[:3], 1e-3, 1e-5, equal_nan=True)
        require(same, "an image's value depends on the others, so no interval for it would hold")

    def repeatable(self) -> None:
        same = np.array_equal(self.values(), self.values(), equal_nan=True)
        require(same, "two calls differ: draw only from the global generators")

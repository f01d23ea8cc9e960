"""The types of a measure and its reading. Each file of `bench.trial.measures` defines one."""

import importlib
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from bench.analysis.crossed import Values
from bench.data.dataset import Dataset
from bench.data.perturbations.contract import Perturbed
from bench.errors import NotApplicable
from bench.store.facts import DatasetInfo
from bench.store.inspection import Inspection
from bench.store.metrics import MetricInfo
from bench.store.records import Record
from bench.store.samples import Png, to_png
from bench.trial import measures
from bench.trial.evaluation import Arrays, Evaluation
from bench.trial.isolation import isolated
from bench_models.contract import Output


@dataclass(frozen=True)
class Reading:
    """One measure of one trained model on one view. A metric is the mean of its `values`."""

    values: dict[str, Values] = field(default_factory=dict)  # [N], with NaN where left out
    chance: dict[str, float] = field(default_factory=dict)
    details: Arrays = field(default_factory=dict)
    picture: dict[str, Any] | None = None
    not_applicable: str | None = None  # what the model lacks
    blind: dict[str, float] = field(default_factory=dict)  # the best score of one fixed answer
    warning: str | None = None  # what the trial did that makes it doubtful: "gave..."
    inspection: Inspection | None = None

    def to_record(self) -> Record:
        info = {
            "metrics": list(self.values),
            "chance": self.chance,
            "picture": self.picture,
            "not_applicable": self.not_applicable,
            "blind": self.blind,
            "warning": self.warning,
        }
        if self.inspection:
            info["inspection"] = self.inspection.model_dump_json()  # which keeps the scores' order
        values = {name: values.astype(np.float32) for name, values in self.values.items()}
        return Record(info, values | self.details)

    @staticmethod
    def from_record(record: Record) -> "Reading":
        info, details = record.info, dict(record.arrays)
        values = {name: details.pop(name).astype(np.float64) for name in info["metrics"]}
        return Reading(
            values,
            info["chance"],
            details,
            info["picture"],
            info["not_applicable"],
            info.get("blind", {}),
            info.get("warning"),
            Inspection.model_validate_json(info["inspection"]) if info.get("inspection") else None,
        )


@dataclass(frozen=True)
class Measure:
    """A way to measure a trained model, with the metrics that it gives and what it needs."""

    take: Callable[[Evaluation], Reading]
    metrics: tuple[MetricInfo, ...] = ()
    always: bool = False  # taken under every condition that it fits, unasked
    # What the condition, or the model, would need for it: None if nothing is missing.
    unfit: Callable[[Perturbed, DatasetInfo], str | None] = lambda shown, info: None
    lacks: Callable[[nn.Module, Output], str | None] | None = None
    # The layers of one of its metrics, if they are called `name/layer`.
    layers: Callable[[Output, str], Sequence[str]] | None = None
    attributes: tuple[str, ...] = ()  # it reads those of these that the dataset has, and needs one
    compares_routings: bool = False  # it needs a view with a routing, and applies that itself
    needs_attack: bool = False  # it needs a view that sees the model

    def need(self, shown: Perturbed, data: Dataset) -> str | None:
        """Say what a condition lacks for this measure, or return None if it lacks nothing."""
        if self.attributes and not data.numbers(self.attributes):
            return f"training and test images with a numeric {' or '.join(self.attributes)}"
        return self.unfit(shown, data.info)

    @torch.no_grad()
    def read(self, evaluation: Evaluation) -> Reading:
        """Take the reading, and leave the model as it was."""
        try:
            with isolated(evaluation.model) if self.compares_routings else evaluation.rerouted():
                if self.lacks:
                    sample = evaluation.ask(torch.zeros(2, *evaluation.data.info.image_shape))
                    if lack := self.lacks(evaluation.model, sample):
                        return Reading(not_applicable=lack)
                return self.take(evaluation)
        except NotApplicable as need:
            return Reading(not_applicable=str(need) or "what it looks for")

    @property
    def shown(self) -> bool:
        """Whether it has no metric and only feeds a figure. Then only the first seed takes it."""
        return not self.metrics


def picture(
    title: str, caption: str, rows: list[str], columns: list[str], images: Tensor
) -> dict[str, Any]:
    """Encode a labelled grid of `[rows, columns, C, H, W]` images."""
    grid = [[png(image) for image in row] for row in images]
    return {"title": title, "caption": caption, "rows": rows, "columns": columns, "images": grid}


def png(image: Tensor) -> Png:
    return to_png((255 * image.clamp(0, 1)).round().byte().numpy(force=True))


def module_of(measure: str) -> ModuleType:
    return importlib.import_module(f"{measures.__name__}.{measure}")


@cache
def all_measures() -> dict[str, Measure]:
    names = (module.name for module in pkgutil.iter_modules(measures.__path__))
    return {name: module_of(name).MEASURE for name in names}


@cache
def all_metrics() -> dict[str, tuple[str, MetricInfo]]:
    """Return each built-in metric, with the name of the measure that gives it."""
    return {m.name: (name, m) for name, measure in all_measures().items() for m in measure.metrics}

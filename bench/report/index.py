"""A run, arranged for look-up by arm, condition, level and metric."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean
from typing import NamedTuple, Protocol

from bench.report import wording
from bench.report.ranges import metric_of, within_range
from bench.report.wording import distinct, plural
from bench.store.facts import ConditionInfo
from bench.store.metrics import MetricInfo
from bench.store.run_folder import COLUMNS, Run
from bench.store.summary import Cell, TrialInfo

CLEAN = "clean"


class ArmKey(NamedTuple):
    model: str
    regime: str


class OfAnArm(Protocol):
    @property
    def model(self) -> str: ...
    @property
    def regime(self) -> str: ...


def arm_of(record: OfAnArm) -> ArmKey:
    return ArmKey(record.model, record.regime)


def layer_of(metric: str) -> str:
    return metric.partition("/")[2]


@dataclass(frozen=True)
class Measurement:
    """Every cell of one metric under one condition."""

    condition: ConditionInfo
    metric: MetricInfo
    cells: list[Cell]
    arms: list[ArmKey]
    levels: list[float]
    names: list[str]  # the metric's name, or its name at each layer in order

    @property
    def layered(self) -> bool:
        return any(map(layer_of, self.names))

    @property
    def single(self) -> bool:
        """Whether an arm has just one value of it."""
        return len(self.levels) == 1 and not self.layered


class Index:
    def __init__(self, run: Run) -> None:
        self.run = run = within_range(run)
        self.summary = summary = run.summary
        self.primary = max(summary.metrics, key=lambda metric: metric.primary)
        self.regimes = {regime.name: regime for regime in summary.regimes}
        self.models = {model.name: model for model in summary.models}
        self.trials: dict[ArmKey, list[TrialInfo]] = defaultdict(list)
        for trial in summary.trials:
            self.trials[arm_of(trial)].append(trial)
        self.arms = self._in_order([*summary.trials, *summary.failures, *summary.cells])
        nouns = distinct(regime.dataset.noun for regime in summary.regimes)
        self.noun = nouns[0] if len(nouns) == 1 else "image"
        self.nouns = plural(self.noun)
        self._cells = {_key(c, c.condition, c.level, c.metric): c for c in summary.cells}
        self._seeds: dict[tuple[str, ...], dict[int, float]] = defaultdict(dict)
        rows = run.metrics[COLUMNS].itertuples(index=False, name=None)
        for model, regime, seed, condition, level, metric, value in rows:
            self._seeds[_key(ArmKey(model, regime), condition, level, metric)][seed] = value
        self.measurements = self._measurements()

    def metric(self, name: str) -> MetricInfo:
        return metric_of(self.summary, name)

    def condition(self, name: str) -> ConditionInfo:
        known = (condition for condition in self.summary.conditions if condition.name == name)
        return next(known, ConditionInfo(name=name, level_label="", levels=[0]))

    def cell(self, arm: ArmKey, condition: str, level: float, metric: str) -> Cell | None:
        return self._cells.get(_key(arm, condition, level, metric))

    def clean(self, arm: ArmKey, metric: str = "") -> Cell | None:
        return self.cell(arm, CLEAN, 0, metric or self.primary.name)

    def unchanged(self, arm: ArmKey, condition: str, metric: str = "") -> Cell | None:
        """On a condition's own examples before it changed them, where the run has that."""
        same = condition != CLEAN and not self.condition(condition).own_examples
        return self.clean(arm, metric) if same else None

    def level(self, condition: str, level: float) -> str:
        names = self.condition(condition).names
        return names[int(level)] if names else wording.level(level)

    def seeds(self, cell: Cell) -> dict[int, float]:
        """Each seed's own value behind a cell."""
        return self._seeds.get(_key(cell, cell.condition, cell.level, cell.metric), {})

    def seed_means(self, cells: list[Cell]) -> dict[int, float]:
        """Each seed's mean over several cells of one arm."""
        tables = [self.seeds(cell) for cell in cells]
        seeds = distinct(seed for table in tables for seed in table)
        return {seed: fmean(t[seed] for t in tables if seed in t) for seed in seeds}

    def trained(self, arm: ArmKey) -> bool:
        """False for a floor, such as raw pixels or an untrained network."""
        imported = self.trials[arm] and self.models[arm.model].weights
        return bool(imported) or any(trial.training.history for trial in self.trials[arm])

    def label(self, record: OfAnArm) -> str:
        """As a suite spells it: a bare model is trained in the first regime."""
        first = record.regime == next(iter(self.regimes), record.regime)
        return record.model if first else f"{record.model}@{record.regime}"

    def metric_name(self, name: str) -> str:
        layer = layer_of(name)
        return self.metric(name).label + (f" ({wording.layer(layer)})" if layer else "")

    def under(self, condition: str, levels: Sequence[float] = ()) -> str:
        """`on rotated digits` for a name that reads as an adjective, else `under noise`."""
        info = self.condition(condition)
        adjective = condition == CLEAN or condition.split("-")[0].endswith("ed")
        adjective |= info.called.startswith(f"{condition} ")
        words = f"on {condition} {self.nouns}" if adjective else f"under {condition}"
        if info.own_examples and info.called:
            words = f"on {info.called}"
        if info.own_examples and len(levels) == len(info.levels):
            return words
        if len(info.levels) > 1:
            return words + (f", {wording.levels(levels)}" if levels else "")
        return words + (f" ({wording.levels(info.levels)})" if self.graded(condition) else "")

    def graded(self, condition: str) -> bool:
        """Whether its levels say anything: a lone 0 or 1 only means that the condition applies."""
        return self.condition(condition).levels not in ([0], [1])

    def by_condition(self) -> list[list[Measurement]]:
        return [list(group) for _, group in groupby(self.measurements, lambda m: m.condition.name)]

    def by_regime(self, arms: Iterable[ArmKey]) -> list[tuple[str, list[ArmKey]]]:
        """Arms under a heading for each regime, which is empty where the run has only one."""
        groups: dict[str, list[ArmKey]] = defaultdict(list)
        for arm in arms:
            groups[f"Training: {arm.regime}" if len(self.regimes) > 1 else ""].append(arm)
        return list(groups.items())

    def _in_order(self, records: Iterable[OfAnArm]) -> list[ArmKey]:
        present = set(map(arm_of, records))
        arms = (ArmKey(model, regime) for regime in self.regimes for model in self.models)
        return [arm for arm in arms if arm in present]

    def _measurements(self) -> list[Measurement]:
        groups: dict[tuple[str, str], list[Cell]] = defaultdict(list)
        for cell in self.summary.cells:
            groups[cell.condition, self.metric(cell.metric).name].append(cell)
        conditions = distinct(
            [CLEAN, *(c.name for c in self.summary.conditions), *(c for c, _ in groups)]
        )
        metrics = distinct([*(m.name for m in self.summary.metrics), *(m for _, m in groups)])
        return [
            Measurement(
                self.condition(condition),
                self.metric(metric),
                cells,
                self._in_order(cells),
                sorted({cell.level for cell in cells}),
                _merged_layers(cells),
            )
            for condition in conditions
            for metric in metrics
            if (cells := groups.get((condition, metric)))
        ]


def _key(arm: OfAnArm, condition: str, level: float, metric: str) -> tuple[str, ...]:
    # metrics.csv keeps ten figures of a level, and run.json all of them.
    return arm.model, arm.regime, condition, f"{level:.10g}", metric


def _merged_layers(cells: list[Cell]) -> list[str]:
    """One order of layers that keeps each arm's own, though arms lack some."""
    merged: list[str] = []
    for arm in distinct(map(arm_of, cells)):
        place = len(merged)
        for name in reversed(distinct(c.metric for c in cells if arm_of(c) == arm)):
            if name in merged:
                place = merged.index(name)
            else:
                merged.insert(place, name)
    return merged

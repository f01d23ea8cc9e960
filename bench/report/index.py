"""A run, arranged for look-up by arm, condition, level and metric.

An arm is one model under one regime, and a cell is an arm's mean of one metric at one level.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product
from statistics import fmean
from typing import get_args

from bench.report import wording
from bench.report.escape import file_stems
from bench.report.figures.palette import pens
from bench.report.sentences import with_sizes
from bench.report.wording import distinct, plural
from bench.store.answers import Answer, Comparison, Role
from bench.store.facts import ConditionInfo, DatasetInfo
from bench.store.metrics import MetricInfo
from bench.store.metrics_file import COLUMNS
from bench.store.run_folder import Run
from bench.store.stored import ArmKey
from bench.store.summary import Cell, TrialInfo

CLEAN = "clean"


def layer_of(metric: str) -> str:
    """Return the layer in a name such as `probe/capsule`, or an empty text."""
    return metric.partition("/")[2]


@dataclass(frozen=True)
class Measurement:
    """Every cell of one metric under one condition."""

    condition: ConditionInfo
    metric: MetricInfo
    cells: dict[ArmKey, list[Cell]]
    levels: list[float]
    names: list[str]  # the metric's name, or its name at each layer in order

    @property
    def layered(self) -> bool:
        """Whether the metric is taken from layers."""
        return any(map(layer_of, self.names))

    @property
    def single(self) -> bool:
        """Whether an arm has just one value of it."""
        return len(self.levels) == 1 and not self.layered


class Index:
    """The look-ups that every table, figure and sentence shares."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.summary = summary = run.summary
        self.primary = max(summary.metrics, key=lambda metric: metric.primary)
        self.regimes = {regime.name: regime for regime in summary.regimes}
        self.models = {model.name: model for model in summary.models}
        references = summary.provenance.references if summary.provenance else ()
        self.referenced_models = {name for reference in references for name in reference.models}
        self.conditions = {condition.name: condition for condition in summary.conditions}
        self.pens = pens(self.models)
        self.trained_trials = [trial for trial in summary.trials if trial.training.history]
        self.trials: dict[ArmKey, list[TrialInfo]] = defaultdict(list)
        for trial in summary.trials:
            self.trials[trial.arm].append(trial)
        present = {*self.trials, *(failure.arm for failure in summary.failures)}
        possible = (ArmKey(model, regime) for regime in self.regimes for model in self.models)
        self.arms = [arm for arm in possible if arm in present]
        nouns = distinct(regime.dataset.noun for regime in summary.regimes)
        self.noun = nouns[0] if len(nouns) == 1 else "image"
        self.nouns = plural(self.noun)
        self._cells: dict[tuple[ArmKey, str, str], dict[float, Cell]] = defaultdict(dict)
        for cell in summary.cells:
            self._cells[cell.arm, cell.condition, cell.metric][cell.level] = cell
        self._seeds: dict[tuple[object, ...], dict[int, float]] = defaultdict(dict)
        for model, regime, seed, *test, value in run.metrics[COLUMNS].to_numpy():
            self._seeds[model, regime, *test][seed] = value

    def metric(self, name: str) -> MetricInfo:
        """Look up a metric, whose name may include a layer."""
        base = name.partition("/")[0]
        known = (metric for metric in self.summary.metrics if metric.name == base)
        return next(known, None) or MetricInfo(name=base, label=base, meaning="")

    def cells(self, arm: ArmKey, condition: str, metric: str) -> list[Cell]:
        """Look up an arm's mean at each level of a condition."""
        return [*self._cells[arm, condition, metric].values()]

    def cell(self, arm: ArmKey, condition: str, level: float, metric: str) -> Cell | None:
        """Look up one mean."""
        return self._cells[arm, condition, metric].get(level)

    def clean(self, arm: ArmKey, metric: str = "") -> Cell | None:
        """Look up a mean on the clean test images, by default of the primary metric."""
        return self.cell(arm, CLEAN, 0, metric or self.primary.name)

    def unchanged(self, arm: ArmKey, condition: str, metric: str) -> Cell | None:
        """Look up the mean on a condition's examples before it changed them, if there is one."""
        info = self.conditions[condition]
        same = condition != CLEAN and not info.own_examples
        same &= not (info.routing and info.perturbation)  # clean images had another routing too
        return self.clean(arm, metric) if same else None

    def seeds(self, *cells: Cell) -> dict[int, float]:
        """Return each seed's value behind a cell, or its mean over several cells of one arm."""
        levels = [self._seeds[*c.arm, c.condition, c.level, c.metric] for c in cells]
        seeds = distinct(seed for values in levels for seed in values)
        return {seed: fmean(values[seed] for values in levels if seed in values) for seed in seeds}

    def trained(self, arm: ArmKey) -> bool:
        """Return False for a floor, such as raw pixels or an untrained network."""
        imported = self.trials[arm] and self.models[arm.model].weights
        return bool(imported) or any(trial.training.history for trial in self.trials[arm])

    def label(self, arm: ArmKey) -> str:
        """Name an arm as a suite does: a bare model name means the first regime."""
        return arm.model if arm.regime == next(iter(self.regimes)) else f"{arm.model}@{arm.regime}"

    def metric_name(self, name: str) -> str:
        """Name a metric, with its layer."""
        layer = layer_of(name)
        return self.metric(name).label + (f" ({wording.layer(name)})" if layer else "")

    def level(self, condition: str, level: float) -> str:
        """Print a level, by its name if it has one."""
        names = self.conditions[condition].names
        return names[int(level)] if names else wording.level(level)

    def levels(self, condition: str, levels: Sequence[float]) -> str:
        """Print `level 30`, or say which levels are averaged."""
        shown = [self.level(condition, level) for level in sorted(levels)]
        if len(shown) > 3 and not self.conditions[condition].names:
            return f"mean of {len(shown)} levels from {shown[0]} to {shown[-1]}"
        return f"{'level' if len(shown) == 1 else 'mean of levels'} {wording.listed(shown, 6)}"

    def under(self, condition: str, levels: Sequence[float] = ()) -> str:
        """Print `on rotated digits` if the suite names a condition's images, or else its name."""
        info = self.conditions[condition]
        called = f"clean {self.nouns}" if condition == CLEAN else info.called
        words = f"on {called}" if called else f"under the condition {condition}"
        if info.own_examples and len(levels) == len(info.levels):
            return words
        if len(info.levels) == 1 and self.graded(condition):
            levels = info.levels
        shown = levels and self.graded(condition)
        return f"{words}, {self.levels(condition, levels)}" if shown else words

    def graded(self, condition: str) -> bool:
        """Return whether its levels say anything. A lone 0 or 1 only means that it applies."""
        return self.conditions[condition].levels not in ([0], [1])

    def heading(self, arm: ArmKey) -> str:
        """Return the heading of an arm's regime. With one regime, it is empty."""
        return f"Training: {arm.regime}" if len(self.regimes) > 1 else ""

    def by_regime(self, arms: Iterable[ArmKey]) -> list[tuple[str, list[ArmKey]]]:
        """Group arms under their headings. They must come in the order of `arms`."""
        return [(heading, list(own)) for heading, own in groupby(arms, self.heading)]

    @cached_property
    def claims(self) -> list[Answer]:
        """Each claim with its rivals, gates and controls. Release 0.1 leaves `answer` empty."""
        answers, found = {answer.id: answer for answer in self.run.answers}, []
        by_role = sorted(self.run.verdicts, key=lambda c: get_args(Role).index(c.role))
        for name, says in {c.claim: c.says for c in self.run.verdicts}.items():
            claim = answers.get(name) or Answer(id=name, says=says, answer="")
            own = [self._in_range(c) for c in by_role if c.claim == name]
            found.append(with_sizes(claim.updated(comparisons=own)))
        return found

    def _in_range(self, c: Comparison) -> Comparison:
        """Clip an interval to the differences that its metric can have. Release 0.1 did not."""
        if c.low is None or c.high is None:
            return c
        clip = self.metric(c.metric).clip_difference
        return c.updated(low=clip(c.low), high=clip(c.high))

    @cached_property
    def answers(self) -> list[Answer]:
        """The claims that have an answer."""
        return [claim for claim in self.claims if claim.answer]

    @cached_property
    def anchors(self) -> dict[str, str]:
        """The anchor of each answer in the report, by its id."""
        ids = [answer.id for answer in self.answers]
        return dict(zip(ids, file_stems([f"claim {name}" for name in ids]), strict=True))

    @cached_property
    def claimed(self) -> set[tuple[str, str]]:
        """Each condition and metric that a claim is about."""
        return {(side.condition, side.metric) for c in self.run.verdicts for side in c.sides}

    @cached_property
    def datasets(self) -> list[DatasetInfo]:
        """One entry for each test set, with the most training data that any regime had."""
        every = sorted((r.dataset for r in self.summary.regimes), key=lambda data: data.train)
        return [*{(d.name, *d.classes, d.image_shape, d.test): d for d in every}.values()]

    @cached_property
    def measurements(self) -> dict[str, list[Measurement]]:
        """Everything that was measured, by condition, in the suite's order."""
        groups: dict[tuple[str, str], dict[ArmKey, list[Cell]]] = defaultdict(dict)
        for cell in sorted(self.summary.cells, key=lambda cell: self.arms.index(cell.arm)):
            group = groups[cell.condition, cell.metric.partition("/")[0]]
            group.setdefault(cell.arm, []).append(cell)
        found: dict[str, list[Measurement]] = defaultdict(list)
        for condition, metric in product(self.summary.conditions, self.summary.metrics):
            if cells := groups.get((condition.name, metric.name)):
                levels = sorted({cell.level for own in cells.values() for cell in own})
                names = _merged_layers(cells.values())
                found[condition.name].append(Measurement(condition, metric, cells, levels, names))
        return dict(found)


def _merged_layers(arms: Iterable[list[Cell]]) -> list[str]:
    """Find one order of layers that keeps each arm's own order, though some arms lack layers."""
    merged: list[str] = []
    for cells in arms:
        place = len(merged)
        for name in reversed(distinct(cell.metric for cell in cells)):
            if name in merged:
                place = merged.index(name)
            else:
                merged.insert(place, name)
    return merged

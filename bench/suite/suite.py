"""The result of reading a suite: frozen values that the plan and the runner work from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.data.dataset import Subset
from bench.data.options import LoadOptions
from bench.data.views import Step, View
from bench.data.where import EVERYWHERE, Where
from bench.errors import BadInput
from bench.names import plural
from bench.refs.ref import Ref
from bench.store.answers import Role
from bench.store.metrics import MetricInfo
from bench.store.summary import Published
from bench.suite.command import Command
from bench.suite.node import Node, Origin
from bench.suite.problems import Problems
from bench.suite.schema import Map
from bench.trial.measure import Measure
from bench.trial.recipe import Recipe, Resources
from bench.trial.sizing import Quantity, Sizes

CLEAN = "clean"
SEED = "{seed}"


@dataclass(frozen=True)
class Data:
    """A dataset function with its options, and the options of loading it."""

    ref: Ref
    options: LoadOptions


@dataclass(frozen=True)
class TuningObjective:
    """A validation value that `bench tune` optimised in place of clean accuracy."""

    metric: str  # with its layer, as in `probe_r2_pose/top`
    condition: str
    levels: list[float]
    regime: str
    higher_is_better: bool = True


@dataclass(frozen=True)
class Match:
    """The model whose size a baseline is to have."""

    model: str
    by: Quantity
    points: tuple[str, ...] = ()  # that model alone, or the points of its grid that may differ


@dataclass(frozen=True)
class Model:
    """One model of the suite, or one point of a model's grid."""

    ref: Ref
    family: str  # its name in the suite, which the points of a grid share
    resources: Resources
    about: str = ""
    called: str = ""
    point: Map = field(default_factory=dict)  # of a grid from which nothing has been chosen
    chosen: Map = field(default_factory=dict)  # by `bench tune`
    tuned_on: str = ""  # the digest of its images, if that was for this very model and recipe
    tuned_for: tuple[TuningObjective, ...] = ()  # what `chosen` optimised; empty for accuracy
    weights: Path | None = None  # of a network trained elsewhere; it may hold SEED
    most_seeds: int | None = None  # whatever the suite or a claim asks for
    match: Match | None = None  # the plan then adds a size to the options of `ref`
    tuned_at: Sizes = field(default_factory=dict)  # the size that `match` gave when it was tuned


@dataclass(frozen=True)
class Condition:
    """What models are tested on: a perturbation at some levels, a subset, or other images."""

    levels: tuple[float, ...] = (0.0,)
    label: str = "Level"
    perturbation: Ref | None = None
    twin: Map | None = None  # dataset options that redraw the test examples
    measures: tuple[str, ...] = ()  # beyond those that are always taken
    about: str = ""
    called: str = ""
    transfer: bool = False
    dataset: Map | None = None  # changes to the suite's, which give another test set
    where: Where = EVERYWHERE
    by: str | None = None  # its levels are then that attribute's values, once the data is read
    names: tuple[str, ...] = ()  # those values, where they are text; a level is a place among them
    strength: float = 0.0  # the level of its perturbation, where `by` has the levels
    routing: Ref | None = None  # in place of the one that a model was trained with

    def view(self, level: float, twin: str | None = None) -> View:
        level = 0.0 if not (self.perturbation or twin) else self.strength if self.by else level
        return View(level, self.perturbation, twin, self.one_way, self.transfer, self.routing)

    def levels_among(self, wanted: Sequence[float]) -> tuple[float, ...]:
        """Return the wanted levels in order, or all levels if none is wanted.

        With `by` the levels may be unknown until the data is read, and any level passes until then.
        """
        if self.levels and (missing := sorted(set(wanted) - set(self.levels))):
            has = ", ".join(f"{level:g}" for level in self.levels)
            raise BadInput(f"the condition has no level {missing[0]:g}. It has {has}.")
        return tuple(sorted(set(wanted or self.levels)))

    def subset(self, level: float, source: str | None = None) -> Subset:
        if not self.by:
            return Subset(source, self.where)
        value = self.names[int(level)] if self.names else level
        return Subset(source, self.where.with_value(self.by, value))

    @property
    def own_examples(self) -> bool:
        return bool(self.dataset or self.where.rules or self.by)

    @property
    def one_way(self) -> bool:
        """Whether each level has one direction, as it does if some level is negative."""
        return (self.strength if self.by else min(self.levels)) < 0

    def phrase(self, noun: str) -> str:
        """Return `called` with the dataset's word in place of "images": `rotated digits`."""
        return re.sub(r"\bimages\b", lambda _: plural(noun), self.called)


@dataclass(frozen=True)
class Regime:
    """What models are trained on, and how."""

    recipes: dict[str, Recipe]  # for each model that it trains
    augment: tuple[Step, ...]
    data: Data
    twins: dict[str, Data]  # by condition
    called: str = ""
    others: dict[str, Data] = field(default_factory=dict)  # other test sets, by condition


@dataclass(frozen=True)
class Side:
    """One model in one regime, tested under one condition."""

    label: str
    model: str
    regime: str
    condition: str
    levels: tuple[float, ...]
    layer: str | None

    @property
    def arm(self) -> tuple[str, str]:
        return self.model, self.regime

    def with_layer(self, metric: str) -> str:
        """Return the name under which this side's reading holds the metric."""
        return f"{metric}/{self.layer}" if self.layer else metric


@dataclass(frozen=True)
class Opponent:
    """A side that a claim compares its model with."""

    id: str  # of its verdict
    role: Role
    side: Side


@dataclass(frozen=True)
class Check:
    """A model whose result is known beforehand. Its mean must lie from `min` to `max`."""

    side: Side
    metric: str
    min: float | None
    max: float | None
    minus: Side | None = None  # if given, its mean is subtracted from that of `side`


@dataclass(frozen=True)
class Claim:
    """The statement that one side beats all its rivals in one metric."""

    id: str
    says: str
    metric: str
    margin: float
    looks: tuple[int, ...]  # the seeds at each
    model: Side
    baselines: tuple[Opponent, ...]  # controls last
    setting: str = ""
    limit: str = ""
    tries: int = 1  # the points of a grid for each of which the suite makes this claim
    checks: tuple[Check, ...] = ()
    family: str = ""  # its name in the suite, which those points share

    @property
    def counted(self) -> list[Opponent]:
        return [baseline for baseline in self.baselines if baseline.role != "control"]

    @property
    def sides(self) -> list[Side]:
        return [self.model, *(baseline.side for baseline in self.baselines)]

    @property
    def measured(self) -> list[tuple[Side, str]]:
        """Each side and each check, with the metric that is read from it."""
        checked = [(s, c.metric) for c in self.checks for s in (c.side, c.minus) if s]
        return [(side, self.metric) for side in self.sides] + checked

    @property
    def arms(self) -> list[tuple[str, str]]:
        """The arms that the first look needs: those of the sides and of the checks."""
        return [side.arm for side, _ in self.measured]

    @property
    def deciding_arms(self) -> list[tuple[str, str]]:
        """The arms to which further looks add seeds."""
        return [self.model.arm, *(baseline.side.arm for baseline in self.counted)]

    def metric_of(self, side: Side) -> str:
        return side.with_layer(self.metric)


@dataclass(frozen=True)
class Metrics:
    """What a suite can measure. A plug-in is a measure with one metric of the same name."""

    measures: dict[str, Measure]
    known: dict[str, tuple[str, MetricInfo]]  # each metric, with the name of its measure
    plugins: dict[str, Ref]

    def info(self, metric: str) -> MetricInfo:
        return self.known[metric.partition("/")[0]][1]

    def source(self, metric: str) -> str:
        """Return the name of the measure that gives this metric."""
        return self.known[metric.partition("/")[0]][0]


@dataclass(frozen=True)
class Suite:
    """An experiment, with every name checked and every reference resolved."""

    name: str
    profile: str
    profiles: tuple[str, ...]
    command: Command
    about: str
    seeds: int  # of every arm; the further looks of a claim add to its own
    first_seed: int
    models: Mapping[str, Model]
    running: frozenset[str]  # the models that get trials: all, or those that `only` names
    regimes: Mapping[str, Regime]
    conditions: Mapping[str, Condition]
    claims: tuple[Claim, ...]
    # Those that need a model which is not running. The models that do run are still measured for
    # them, so that the parts of a suite can be pooled.
    unanswered: tuple[Claim, ...]
    rank: tuple[tuple[str, str], ...]  # condition and metric
    published: tuple[Published, ...]
    showcase: Mapping[str, float]  # condition and level
    metrics: Metrics
    notes: tuple[str, ...]  # about inherited keys that were left out
    origins: Node  # where each key was written, for problems that only a run can reveal
    starts: Mapping[Origin, Path]  # the folder from which each path was found
    left_out: frozenset[Origin]  # inherited options and checks that don't apply

    @property
    def has_more_data(self) -> bool:
        """Whether this is one of the small profiles of a suite that has a `full` one."""
        return self.profile in ("smoke", "quick") and "full" in self.profiles

    @property
    def all_claims(self) -> tuple[Claim, ...]:
        return self.claims + self.unanswered

    def first_seeds(self, arm: tuple[str, str]) -> int:
        """Return how many seeds a model needs in a regime before any claim can be looked at."""
        return max([self.seeds, *(c.looks[0] for c in self.all_claims if arm in c.arms)])

    def whole(self) -> "Suite":
        """Return the suite as it would be without `only`."""
        return replace(self, running=frozenset(self.models), claims=self.all_claims, unanswered=())

    def refs(self) -> Iterator[Ref]:
        """Yield each model, perturbation, metric and dataset that the suite names."""
        yield from (model.ref for model in self.models.values())
        yield from (c.perturbation for c in self.conditions.values() if c.perturbation)
        yield from (c.routing for c in self.conditions.values() if c.routing)
        yield from self.metrics.plugins.values()
        for regime in self.regimes.values():
            yield from (step.perturbation for step in regime.augment)
            datasets = regime.data, *regime.twins.values(), *regime.others.values()
            yield from (data.ref for data in datasets)

    def with_conditions(self, conditions: dict[str, Condition]) -> "Suite":
        """Return the suite with the conditions whose levels the data has settled."""
        problems = Problems(self.origins)

        def settled(side: Side, claim: Claim) -> Side:
            with problems.blaming(("claims", claim.id, "levels")):
                side = replace(side, levels=conditions[side.condition].levels_among(side.levels))
            return side

        claims = [
            replace(
                claim,
                model=settled(claim.model, claim),
                baselines=tuple(replace(b, side=settled(b.side, claim)) for b in claim.baselines),
                checks=tuple(
                    replace(
                        c, side=settled(c.side, claim), minus=c.minus and settled(c.minus, claim)
                    )
                    for c in claim.checks
                ),
            )
            for claim in self.claims
        ]
        for name, level in self.showcase.items():
            with problems.blaming(("showcase", name)):
                conditions[name].levels_among([level])
        problems.raise_if_any()
        return replace(self, conditions=conditions, claims=tuple(claims))

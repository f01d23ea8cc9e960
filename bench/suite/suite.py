"""A suite with every name checked and every reference resolved."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.data.dataset import Subset
from bench.data.options import LoadOptions
from bench.data.views import Step, View
from bench.data.where import EVERYWHERE, Where
from bench.names import plural
from bench.refs.ref import Ref
from bench.store.answers import Role
from bench.store.summary import Published
from bench.suite.command import Command
from bench.suite.document import Document
from bench.suite.metrics import Metrics
from bench.suite.schema import Map
from bench.trial.recipe import Recipe, Resources

CLEAN = "clean"
SEED = "{seed}"


@dataclass(frozen=True)
class Data:
    ref: Ref
    cut: LoadOptions


@dataclass(frozen=True)
class Model:
    ref: Ref
    family: str  # its name in the suite, which the points of a grid share
    train: Map  # its own changes to the recipe, as typed
    resources: Resources
    about: str = ""
    called: str = ""
    point: Map = field(default_factory=dict)  # of a grid from which nothing has been chosen
    chosen: Map = field(default_factory=dict)  # by `bench tune`
    tuned_on: str = ""  # the digest of its images, if that was for this very model and recipe
    weights: Path | None = None  # of a network trained elsewhere; it may hold SEED


@dataclass(frozen=True)
class Condition:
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

    def view(self, level: float, twin: str | None = None) -> View:
        level = 0.0 if not (self.perturbation or twin) else self.strength if self.by else level
        return View(level, self.perturbation, twin, self.one_way, self.transfer)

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
        """A level below zero shows that the suite gives each direction a level of its own."""
        return (self.strength if self.by else min(self.levels)) < 0

    def phrase(self, noun: str) -> str:
        """`called`, with the dataset's word in place of "images": `turned digits`."""
        return re.sub(r"\bimages\b", lambda _: plural(noun), self.called)


@dataclass(frozen=True)
class Regime:
    recipes: dict[str, Recipe]  # for each model that it trains
    augment: tuple[Step, ...]
    data: Data
    twins: dict[str, Data]  # by condition
    called: str = ""
    others: dict[str, Data] = field(default_factory=dict)  # other test sets, by condition


@dataclass(frozen=True)
class Side:
    label: str
    model: str
    regime: str
    condition: str
    levels: tuple[float, ...]
    layer: str | None

    @property
    def arm(self) -> tuple[str, str]:
        return self.model, self.regime


@dataclass(frozen=True)
class Opponent:
    """What a claim sets its model against."""

    id: str  # of its verdict
    role: Role
    side: Side


@dataclass(frozen=True)
class Claim:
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

    @property
    def chances(self) -> int:
        """How often it may be put to the test."""
        return len(self.looks) * self.tries

    @property
    def counted(self) -> list[Opponent]:
        return [baseline for baseline in self.baselines if baseline.role != "control"]

    @property
    def sides(self) -> list[Side]:
        return [self.model, *(baseline.side for baseline in self.baselines)]

    @property
    def arms(self) -> list[tuple[str, str]]:
        return [side.arm for side in self.sides]

    @property
    def deciding_arms(self) -> list[tuple[str, str]]:
        """Those that further looks add seeds to."""
        return [self.model.arm, *(baseline.side.arm for baseline in self.counted)]

    def metric_of(self, side: Side) -> str:
        return f"{self.metric}/{side.layer}" if side.layer else self.metric


@dataclass(frozen=True)
class Suite:
    name: str
    profile: str
    profiles: list[str]
    command: Command
    about: str
    seeds: int  # of every arm; the further looks of a claim add to its own
    first_seed: int
    models: dict[str, Model]
    regimes: dict[str, Regime]
    conditions: dict[str, Condition]
    claims: list[Claim]
    rank: list[tuple[str, str]]  # condition and metric
    published: list[Published]
    showcase: dict[str, float]  # condition and level
    metrics: Metrics
    notes: list[str]  # of what may not be meant
    document: Document  # for complaints that only the data can reveal

    @property
    def has_more_data(self) -> bool:
        """Whether this is one of the small profiles of a suite that has a `full` one."""
        return self.profile in ("smoke", "quick") and "full" in self.profiles

    @property
    def resolved(self) -> dict[str, Any]:
        """The suite as written, after its profile and overrides."""
        return {"name": self.name, **self.document.value}

"""A suite with every name checked and every reference resolved."""

from dataclasses import dataclass
from typing import Any

from bench.data.dataset import Cut
from bench.data.views import Step
from bench.refs.ref import Ref
from bench.store.summary import Published
from bench.suite.document import Document
from bench.suite.schema import Map, Recipe, Resources

CLEAN = "clean"


@dataclass(frozen=True)
class Data:
    ref: Ref
    cut: Cut


@dataclass(frozen=True)
class Model:
    ref: Ref
    tuned: bool
    train: Map  # its own changes to the recipe
    resources: Resources
    about: str = ""


@dataclass(frozen=True)
class Condition:
    levels: tuple[float, ...] = (0.0,)
    label: str = "Level"
    perturbation: Ref | None = None
    twin: Map | None = None  # dataset options that redraw the test examples
    measures: tuple[str, ...] = ()  # beyond those that are always taken
    about: str = ""


@dataclass(frozen=True)
class Regime:
    recipes: dict[str, Recipe]  # for each model that it trains
    augment: tuple[Step, ...]
    data: Data
    twins: dict[str, Data]  # by condition


@dataclass(frozen=True)
class Side:
    label: str
    model: str
    regime: str
    condition: str
    levels: tuple[float, ...]
    layer: str | None


@dataclass(frozen=True)
class Claim:
    id: str
    key: str
    says: str
    metric: str
    margin: float
    sides: tuple[Side, Side]

    def metric_of(self, side: Side) -> str:
        return f"{self.metric}/{side.layer}" if side.layer else self.metric


@dataclass(frozen=True)
class Suite:
    name: str
    profile: str
    about: str
    seeds: int
    models: dict[str, Model]
    regimes: dict[str, Regime]
    conditions: dict[str, Condition]
    claims: list[Claim]
    rank: list[tuple[str, str]]  # condition and metric
    published: list[Published]
    showcase: dict[str, float]  # condition and level
    document: Document  # for complaints that only the data can reveal

    @property
    def resolved(self) -> dict[str, Any]:
        """The suite as written, after its profile and overrides."""
        return {"name": self.name, **self.document.value}

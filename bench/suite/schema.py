"""The keys of a suite, and the function that validates one entry against them.

A class named `...Keys` holds the keys that may stand beside `use`. All other keys there are options
of the callable that `use` names.
"""

import reprlib
from itertools import pairwise
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationError
from pydantic_core import ErrorDetails

from bench.data.where import EVERYWHERE, Where
from bench.errors import unknown
from bench.fields import Amount, Count, Entry, Fraction, Real, Whole, listed, lower
from bench.suite.node import Node
from bench.suite.problems import Faulty, Problems

MOST_TRIALS = 100_000
MOST_LEVELS = 1000
MOST_LOOKS = 20


def _rising(seeds: list[int]) -> list[int]:
    if any(later <= earlier for earlier, later in pairwise(seeds)):
        raise ValueError("each look needs more seeds than the one before")
    return seeds


LevelList = Annotated[
    list[Real], Field(min_length=1, max_length=MOST_LEVELS), BeforeValidator(listed)
]
SeedCounts = Annotated[
    list[Annotated[Count, Field(le=MOST_TRIALS)]],
    Field(min_length=1, max_length=MOST_LOOKS),
    BeforeValidator(listed),
    AfterValidator(_rising),
]
Map = dict[str, Any]
Rules = Annotated[Where, PlainValidator(Where.parse)]
Text = Annotated[str, Field(min_length=1)]


class NoKeys(Entry):
    """For a routing, a backbone or a metric, where everything beside `use` is an option."""


class ModelKeys(Entry):
    about: str = ""
    called: str = ""
    train: Map = Field(default_factory=dict)
    resources: Map = Field(default_factory=dict)
    grid: Any = None
    weights: Text | None = None
    seeds: Count | None = None
    match: Any = None


class MatchEntry(Entry):
    model: Text
    by: Annotated[Literal["parameters", "flops"], BeforeValidator(lower)] = "parameters"


class StepKeys(Entry):
    level: Amount | None = None


class ConditionKeys(Entry):
    about: str = ""
    called: str = ""
    levels: LevelList | None = None
    twin: Map | None = None
    measure: Any = None
    transfer: bool = False
    routing: Any = None
    where: Rules = EVERYWHERE
    by: Text | None = None
    dataset: Annotated[Map, Field(min_length=1)] | None = None


class RegimeEntry(Entry):
    models: Annotated[list[str], BeforeValidator(listed)] | None = None
    augment: Any = None
    train: Map | None = None
    recipes: dict[str, Map | None] | None = None
    dataset: Map | None = None
    where: Rules = EVERYWHERE
    called: str = ""


class SideEntry(Entry):
    model: str
    under: str | None = None
    levels: LevelList | None = None
    layer: str | None = None


class CheckEntry(SideEntry):
    minus: str | None = None
    metric: Any = None
    min: Fraction | None = None
    max: Fraction | None = None


class ClaimEntry(SideEntry):
    model: Any
    beats: Annotated[list[Any], BeforeValidator(listed), Field(min_length=1)]
    gates: Any = None
    also: Any = None
    checks: Any = None
    seeds: SeedCounts | None = None
    says: str = ""
    metric: Any = None
    margin: Annotated[Fraction, Field(ge=0)] = 0.01
    setting: str = ""
    limit: str = ""


class RankEntry(Entry):
    under: str = "clean"
    metric: Any = None


class PublishedEntry(RankEntry):
    label: str
    value: Fraction
    source: str


class SuiteEntry(Entry):
    name: str = ""
    about: str = ""
    dataset: Any = None
    reference: Any = None
    seeds: SeedCounts = Field(default_factory=lambda: [5])
    first_seed: Annotated[Whole, Field(ge=0, le=10**9)] = 0
    train: Map | None = None
    resources: Map | None = None
    models: Annotated[Map, Field(min_length=1)]
    only: Annotated[list[str], Field(min_length=1), BeforeValidator(listed)] | None = None
    regimes: Map | None = None
    conditions: Map | None = None
    claims: Map | None = None
    rank: Any = None
    published: Any = None
    showcase: dict[str, Real | None] = Field(default_factory=dict)


E = TypeVar("E", bound=Entry)


def check(kind: type[E], node: Node, problems: Problems) -> E:
    """Validate one entry and record every fault. Raise Faulty only if a required key is faulty.

    Any other faulty key falls back to its default, so that the faults behind it are found too.
    """
    if not isinstance(node.value, dict | None):
        problems.refuse(node, f"expected a map of keys, found {_shown(node.plain())}.")
    given = (node.plain() or {}).items()
    fields = {name: x for name, x in given if x is not None or name not in kind.model_fields}
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        faults = error.errors()
    for fault in faults:
        problems.add(_blamed(node, fault), _explain(fault, kind))
    faulty = {fault["loc"][0] for fault in faults}
    if any(info.is_required() and name in faulty for name, info in kind.model_fields.items()):
        raise Faulty(*problems.messages)
    return kind.model_validate({name: fields[name] for name in fields.keys() - faulty})


def _blamed(node: Node, fault: ErrorDetails) -> Node:
    for step in fault["loc"]:
        if isinstance(step, str):
            node = node.at(step)
        elif step < len(node.items):
            node = node.items[step]
    return node


def _explain(fault: ErrorDetails, kind: type[Entry]) -> str:
    if fault["type"] == "extra_forbidden":
        return unknown("key", fault["loc"][-1], kind.model_fields)
    if fault["loc"][0] == "levels" and fault["type"] == "float_parsing":
        return f"{explain_value(fault)} To choose images by a name, use a condition with `where`."
    return "this key is required." if fault["type"] == "missing" else explain_value(fault)


def explain_value(fault: ErrorDetails) -> str:
    if fault["type"] == "too_short" and not fault["input"]:
        return "it can't be empty."
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return f"{message.replace('a valid dictionary', 'a map')}; found {_shown(fault['input'])}."


def _shown(value: object) -> str:
    text = reprlib.repr(value) if isinstance(value, list | dict) else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."

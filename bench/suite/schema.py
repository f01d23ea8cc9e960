"""The keys of a suite, and how one entry is checked against them."""

import reprlib
from itertools import pairwise
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import ErrorDetails

from bench.data.background import Background
from bench.data.datasets.splits import VALIDATION_NAMES
from bench.data.prepare.depth import Range
from bench.data.prepare.pixels import Channels, Sides, Size
from bench.data.where import EVERYWHERE, Where
from bench.errors import unknown
from bench.fields import Amount, Count, Entry, Fraction, Real, Whole, listed, lower
from bench.names import matcher
from bench.suite.document import Document, Key

MOST_TRIALS = 100_000
MOST_LEVELS = 1000
MOST_LOOKS = 20


def _count_or_split(value: Any) -> Any:
    named = isinstance(value, str) and value.strip().lower() in VALIDATION_NAMES
    if named:
        return value.strip().lower()
    try:
        return TypeAdapter(Count).validate_python(value)
    except ValidationError:
        raise ValueError("expected a number of images, or `val` for a split of its own") from None


def _use(value: Any) -> Any:
    return {"use": value} if isinstance(value, str) else value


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
Names = Annotated[list[str], BeforeValidator(listed)]
Items = Annotated[list[Any], BeforeValidator(listed)]
Map = dict[str, Any]
Rules = Annotated[Where, PlainValidator(Where.parse)]
Attribute = Annotated[str, Field(min_length=1)]


class Using(Entry):
    """An entry whose other keys are options of the callable that it names."""

    model_config = ConfigDict(extra="allow")
    use: str


class Yielding(Entry):
    """Keys beside `use` that stay a plug-in's options where its signature takes them.

    A key that is new since the first release belongs here, so that no plug-in loses an option.
    """


class Wording(Yielding):
    called: str = ""


class ModelKeys(Wording):
    grid: Any = None
    weights: Annotated[str, Field(min_length=1)] | None = None


class ConditionKeys(Wording):
    transfer: bool = False
    where: Rules = EVERYWHERE
    by: Attribute | None = None
    dataset: Annotated[Map, BeforeValidator(_use), Field(min_length=1)] | None = None


class Preparation(Yielding):
    resize: Size | None = None
    background: Annotated[Background, PlainValidator(Background.parse)] | None = None
    channels: Annotated[Channels, BeforeValidator(lower)] | None = None
    shape: Sides | None = None
    range: Range | None = None
    group: Attribute | None = None


class DatasetEntry(Using):
    canvas: Size | None = None
    validation: Annotated[int | str, PlainValidator(_count_or_split)] | None = None
    train_size: Count | None = None
    test_size: Count | None = None


class ModelEntry(Using):
    about: str = ""
    train: Map = {}
    resources: Map = {}
    tuned: bool = False  # accepted, and never read: only a saved choice counts as tuning


class StepEntry(Using):
    level: Amount | None = None


class RegimeEntry(Entry):
    models: Names | None = None
    augment: Items = []
    train: Map = {}
    dataset: Map = {}
    where: Rules = EVERYWHERE
    called: str = ""


class ConditionEntry(Using):
    use: str = ""
    about: str = ""
    levels: LevelList | None = None
    level: Real | None = None
    twin: Map = {}
    measure: Items = []


class SideEntry(Entry):
    model: str
    under: str | None = None
    levels: LevelList | None = None
    layer: str | None = None


class CheckEntry(SideEntry):
    metric: Any = None
    minus: Any = None
    min: Fraction | None = None
    max: Fraction | None = None


class ClaimEntry(SideEntry):
    model: Any
    beats: Annotated[Items, Field(min_length=1)]
    gates: Items = []
    also: Items = []
    checks: Items = []
    seeds: SeedCounts | None = None
    says: str = ""
    metric: Any = "accuracy"
    margin: Annotated[Fraction, Field(ge=0)] = 0.01
    setting: str = ""
    limit: str = ""


class RankEntry(Entry):
    under: str = "clean"
    metric: Any = "accuracy"


class PublishedEntry(RankEntry):
    label: str
    value: Fraction
    source: str


class SuiteEntry(Entry):
    name: str = ""
    about: str = ""
    dataset: Any = "mnist-5k"
    seeds: SeedCounts = [5]
    first_seed: Annotated[Whole, Field(ge=0, le=10**9)] = 0
    train: Map = {}
    resources: Map = {}
    models: Annotated[Map, Field(min_length=1)]
    regimes: Map = {}
    conditions: Map = {}
    claims: Map = {}
    rank: Items = []
    published: Items = []
    showcase: dict[str, Real] = {}
    anchors: Any = None  # never read: a place to define YAML anchors
    # These two are applied and removed before this check.
    extends: None = None
    profiles: None = None


E = TypeVar("E", bound=Entry)
R = TypeVar("R", bound=RankEntry)


def check(kind: type[E], value: Any, key: Key, document: Document) -> E | None:
    """Validate one entry, complaining of every fault. A faulty key falls back to its default."""
    first = next(iter(kind.model_fields), None)
    if isinstance(value, str) and first in ("use", "model"):
        value = {first: value}
    if not isinstance(value, dict | None):
        document.complain(key, f"expected a map of keys, found {_shown(value)}.")
        return None
    fields: Map = {}
    find = matcher(kind.model_fields)
    for name, item in (value or {}).items():
        known = find(name) or name
        if known in fields:
            document.complain((*key, name), duplicate(known))
        if item is not None or known not in kind.model_fields:
            fields[known] = item
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        faults = error.errors()
    for fault in faults:
        alone = not isinstance(fields.get(str(fault["loc"][0])), list | dict)  # in place of a list
        document.complain((*key, *fault["loc"][: 1 if alone else None]), _explain(fault, kind))
    faulty = {fault["loc"][0] for fault in faults}
    if any(info.is_required() and name in faulty for name, info in kind.model_fields.items()):
        return None
    return kind.model_validate({name: fields[name] for name in fields.keys() - faulty})


def changes_to(kind: type[Entry], value: Map, key: Key, document: Document) -> Map:
    """The keys that an entry sets, checked."""
    entry = check(kind, value, key, document)
    return entry.model_dump(exclude_unset=True) if entry else {}


def duplicate(name: str) -> str:
    return f"duplicate key '{name}'. Remove one."


def _explain(fault: ErrorDetails, kind: type[Entry]) -> str:
    if fault["type"] == "extra_forbidden":
        return unknown("key", fault["loc"][-1], kind.model_fields)
    return "this key is required." if fault["type"] == "missing" else explain_value(fault)


def explain_value(fault: ErrorDetails) -> str:
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return f"{message.replace('a valid dictionary', 'a map')}; found {_shown(fault['input'])}."


def _shown(value: object) -> str:
    text = reprlib.repr(value) if isinstance(value, list | dict) else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."

"""The keys of a suite, and how one entry is checked against them."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from bench.errors import unknown
from bench.suite.document import Document, Key, match

MOST_TRIALS = 100_000
MOST_LEVELS = 1000
MOST_CANVAS = 4096


def _not_a_truth(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


def _square(value: Any) -> Any:
    return value if isinstance(value, list) else [value, value]


Whole = Annotated[int, BeforeValidator(_not_a_truth)]
Real = Annotated[float, BeforeValidator(_not_a_truth), Field(allow_inf_nan=False)]
Count = Annotated[Whole, Field(ge=1)]
Positive = Annotated[Real, Field(gt=0)]
Share = Annotated[Real, Field(gt=0, le=1)]
Level = Annotated[Real, Field(ge=0)]
LevelList = Annotated[
    list[Level], Field(min_length=1, max_length=MOST_LEVELS), BeforeValidator(_listed)
]
Names = Annotated[list[str], BeforeValidator(_listed)]
Items = Annotated[list[Any], BeforeValidator(_listed)]
Extent = Annotated[Count, Field(le=MOST_CANVAS)]
Map = dict[str, Any]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Using(Entry):
    """An entry whose other keys are options of the callable that it names."""

    model_config = ConfigDict(extra="allow")
    use: str


class Recipe(Entry):
    epochs: Annotated[Whole, Field(ge=0)] = 6
    batch_size: Count = 64
    lr: Positive = 3e-3
    weight_decay: Level = 0.0
    precision: Annotated[Literal["fp32", "bf16"], BeforeValidator(_lower)] = "fp32"
    fraction: Share = 1.0
    stop_at: Share | None = None
    workers: Count = 1


class Resources(Entry):
    cpus: Positive | None = None
    gpus: Annotated[Real, Field(ge=0)] | None = None
    time_limit: Positive | None = None
    retries: Annotated[Whole, Field(ge=0)] = 3


class DatasetEntry(Using):
    canvas: Annotated[tuple[Extent, Extent], BeforeValidator(_square)] | None = None
    validation: Count | None = None
    train_size: Count | None = None
    test_size: Count | None = None


class ModelEntry(Using):
    about: str = ""
    train: Map = {}
    resources: Map = {}
    tuned: bool = False


class StepEntry(Using):
    level: Level | None = None


class RegimeEntry(Entry):
    models: Names | None = None
    augment: Items = []
    train: Map = {}
    dataset: Map = {}


class ConditionEntry(Using):
    use: str = ""
    about: str = ""
    levels: LevelList | None = None
    level: Level | None = None
    twin: Map = {}
    measure: Names = []


class SideEntry(Entry):
    model: str
    under: str | None = None
    levels: LevelList | None = None
    layer: str | None = None


class ClaimEntry(SideEntry):
    model: Any
    beats: Annotated[Items, Field(min_length=1)]
    says: str = ""
    metric: str = "accuracy"
    margin: Level = 0.01


class RankEntry(Entry):
    under: str = "clean"
    metric: str = "accuracy"


class PublishedEntry(RankEntry):
    label: str
    value: Real
    source: str


class SuiteEntry(Entry):
    name: str = ""
    about: str = ""
    dataset: Any = "mnist-5k"
    seeds: Count = 5
    train: Map = {}
    resources: Map = {}
    models: Annotated[Map, Field(min_length=1)]
    regimes: Map = {}
    conditions: Map = {}
    claims: Map = {}
    rank: Items = []
    published: Items = []
    showcase: dict[str, Level] = {}
    anchors: Any = None  # never read: a place to define YAML anchors
    profiles: None = None  # applied and removed before this check


E = TypeVar("E", bound=Entry)
R = TypeVar("R", bound=RankEntry)


def check(kind: type[E], value: Any, key: Key, document: Document) -> E | None:
    """Validate one entry, complaining of every fault. A faulty key falls back to its default."""
    first = next(iter(kind.model_fields))
    if isinstance(value, str) and first in ("use", "model"):
        value = {first: value}
    if not isinstance(value, dict | None):
        document.complain(key, f"expected a map of keys, found {_shown(value)}.")
        return None
    fields: Map = {}
    for name, item in (value or {}).items():
        known = match(name, kind.model_fields) or name
        if known in fields:
            document.complain((*key, name), f"duplicate key '{known}'. Remove one.")
        if item is not None or known not in kind.model_fields:
            fields[known] = item
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        faults = error.errors()
    for fault in faults:
        document.complain((*key, *fault["loc"]), _explain(fault, kind))
    faulty = {fault["loc"][0] for fault in faults}
    if any(info.is_required() and name in faulty for name, info in kind.model_fields.items()):
        return None
    return kind.model_validate({name: fields[name] for name in fields.keys() - faulty})


def _explain(fault: ErrorDetails, kind: type[Entry]) -> str:
    if fault["type"] == "extra_forbidden":
        return unknown("key", fault["loc"][-1], kind.model_fields)
    return "this key is required." if fault["type"] == "missing" else explain_value(fault)


def explain_value(fault: ErrorDetails) -> str:
    message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return f"{message.replace('a valid dictionary', 'a map')}; found {_shown(fault['input'])}."


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."

"""Turn a suite that is a Python dict into the values that YAML would give, and objects."""

import inspect
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from types import MappingProxyType
from typing import Any, NoReturn

import numpy as np
import torch

from bench.data.options import DatasetKeys
from bench.errors import BadInput
from bench.names import fold
from bench.refs.contents import Contents, NotCopyable, installed_as
from bench.refs.objects import PREFIX, PythonObject
from bench.refs.snapshot import hold, name_of, take_snapshot
from bench.suite.node import Key
from bench.suite.parse import MOST_DEPTH, MOST_VALUES
from bench.suite.schema import ConditionKeys, ModelKeys

_SPLITS = ("train", "test", "val", "validation")  # each is one object, even if it is a tuple
_NUMBER_LISTS = ("levels", "level", "seeds", "grid")  # where an array stands for a list
_OURS = {"level", *ModelKeys.model_fields, *ConditionKeys.model_fields, *DatasetKeys.model_fields}
_WAY_OUT = (
    "Trials run on a copy of an object and of all that it uses. Open files and locks inside "
    "the class, and import your modules outside it; or name it by its file, as in file.py:Name."
)


def from_python(entry: Mapping[str, Any], source: str, *, is_dataset: bool = False) -> Any:
    """Return a suite, or one entry, as plain values with a `PythonObject` for every other.

    The caller's dict is left as it is. A BadInput starts with `source`.
    """
    reader = _Reader(source, ("dataset",) if is_dataset else ())
    plain = reader.read(entry, ())
    try:
        take_snapshot([pair for (_, is_data), pair in reader.held.items() if not is_data])
    except NotCopyable as error:
        raise BadInput(f"{source}: {error}. {_WAY_OUT}") from None
    return plain


@dataclass
class _Reader:
    source: str
    start: Key  # where in a suite the entry would stand
    held: dict[tuple[int, bool], tuple[PythonObject, Contents]] = field(default_factory=dict)
    values: int = 0

    def refuse(self, key: Key, problem: str) -> NoReturn:
        place = ".".join(map(str, key))
        raise BadInput(": ".join(filter(None, [self.source, place, problem]))) from None

    def read(self, value: Any, key: Key) -> Any:
        self.values += 1
        if len(key) > MOST_DEPTH:
            self.refuse(key[:4], f"nested deeper than the limit of {MOST_DEPTH} levels.")
        if self.values > MOST_VALUES:
            self.refuse(key[:-1], f"past the limit of {MOST_VALUES:,} values. Pass an array.")
        names = [fold(name) for name in (*self.start, *key)]
        if isinstance(value, np.generic):
            value = float(str(value)) if isinstance(value, np.floating) else value.item()
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if value is None or type(value) in (bool, int, float, str):
            return self.text(value, key) if isinstance(value, str) else value
        in_dataset = _inside_dataset(names)
        if in_dataset and len(in_dataset) == 1 and in_dataset[0] in _SPLITS:
            return self.hold(value, key, is_data=True)
        is_array = isinstance(value, np.ndarray | torch.Tensor)
        if is_array and value.ndim < 2 and any(name in _NUMBER_LISTS for name in names[-2:]):
            value = value.detach().cpu().numpy() if isinstance(value, torch.Tensor) else value
            return self.read(list(value) if value.ndim else value[()], key)
        if isinstance(value, Mapping) and not _is_of_users_class(value, key):
            return self.mapping(value, key, is_dataset=in_dataset == [])
        if type(value) in (list, tuple, range):
            return [self.read(item, (*key, number)) for number, item in enumerate(value)]
        return self.hold(value, key, is_data=in_dataset is not None)

    def text(self, text: str, key: Key) -> str:
        if any("\ud800" <= character <= "\udfff" for character in text):
            self.refuse(key, f"{text[:40]!a} holds half of a character. Type the character itself.")
        return text

    def mapping(self, value: Mapping[Any, Any], key: Key, *, is_dataset: bool) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        options = _options_of(value.get("use"))
        for typed, item in value.items():
            if not isinstance(typed, str | int | float | np.generic):
                self.refuse(key, f"a key must be a name, not a {type(typed).__name__}.")
            if (name := self.text(str(typed), key)) in entries:
                self.refuse(key, f"duplicate key '{name}'. Remove or rename one.")
            if name in options and _is_altered_as_yaml(item):
                entries[name] = self.hold(item, (*key, name), is_data=is_dataset)
            else:
                entries[name] = self.read(item, (*key, name))
        if is_dataset and isinstance(entries.get("validation"), PythonObject):
            if "val" in entries:
                self.refuse(key, "both `val` and `validation` hold images. Remove one.")
            entries |= {"val": entries["validation"], "validation": "val"}
        return entries

    def hold(self, value: Any, key: Key, *, is_data: bool) -> PythonObject:
        """Return the object's text, which no other object of the suite has."""
        if (id(value), is_data) not in self.held:
            name = name_of(value) or next(str(x) for x in reversed(key) if isinstance(x, str))
            name = type(value).__name__ if name == "use" else name
            taken = {held for held, _ in self.held.values()}
            shown = PREFIX + (f"partial({name})" if isinstance(value, partial) else name)
            texts = (shown if n == 1 else f"{shown}#{n}" for n in count(1))
            text = next(text for text in texts if text not in taken)
            try:
                self.held[id(value), is_data] = hold(text, name, value, is_data=is_data)
            except NotCopyable as error:
                self.refuse(key, f"{error}. {_WAY_OUT}")
        return self.held[id(value), is_data][0]


def _options_of(use: object) -> set[str]:
    """Return the options that go straight to the user's own class or function."""
    if not callable(use) or installed_as(use):
        return set()
    try:
        return inspect.signature(use).parameters.keys() - _OURS
    except (TypeError, ValueError):
        return set()


def _is_altered_as_yaml(value: object, depth: int = 0) -> bool:
    """Say whether a value holds a tuple, which would become a list, or a key that is not text."""
    if type(value) is dict:
        value = list(value.values()) if all(isinstance(key, str) for key in value) else ()
    if type(value) is list and depth < 3:
        return any(_is_altered_as_yaml(item, depth + 1) for item in value)
    return type(value) is tuple


def _is_of_users_class(value: object, key: Key) -> bool:
    """Say whether a mapping inside the suite is the user's own kind, which a dict can't replace."""
    return bool(key) and not installed_as(type(value)) and not isinstance(value, MappingProxyType)


def _inside_dataset(names: list[str]) -> list[str] | None:
    """Return the keys below the dataset entry that these keys lead into, if there is one."""
    match names:
        case ["profiles", _, *rest]:
            return _inside_dataset(rest)
        case ["dataset", *rest] | ["regimes" | "conditions", _, "dataset" | "twin", *rest]:
            return rest
    return None

"""Digest a Python object by its code and by every value that this code can reach.

The user's own classes, functions and modules count by their contents, and those of an installed
package by their names. A pickle would not do: its bytes differ from one process to the next.
"""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar

import cloudpickle
import numpy as np
import torch

from bench.refs import bytecode, sources
from bench.refs.syntax import OWN
from bench.store.records import digest

_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_NEVER_THE_USERS = (*OWN, "torch", "numpy")  # even when they are installed from a checkout
_GLOBAL_GENERATORS = ("random", "numpy.random")  # their functions are methods of a hidden object
_IMMUTABLE = 1 << 8  # among the flags of a type, it marks one that was not written in Python
# What Python and torch note on a class. Some of it appears only once the class has been used.
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__"),
    *("__annotations__", "__annotate_func__", "__annotations_cache__", "_abc_impl"),
    "_backward_cls",  # torch numbers each autograd.Function there
}


class NotCopyable(Exception):
    """An object holds something that can't be sent to another process. The message says what."""


def is_users(module: ModuleType) -> bool:
    """Say whether a module is a script, a notebook or a Python file outside any installation."""
    top = module.__name__.partition(".")[0]
    if top in _NEVER_THE_USERS:
        return False
    if file := vars(module).get("__file__"):
        return top == "__main__" or (file.endswith(".py") and sources.is_users(Path(file)))
    if folders := vars(module).get("__path__"):
        return any(sources.is_users(Path(folder)) for folder in folders)
    return top == "__main__" or (top == module.__name__ and module.__spec__ is None)


def installed_as(thing: object) -> str | None:
    """Return `module:name` for a class or function of an installed package."""
    if not callable(thing):
        return None
    homes = getattr(thing, "__module__", None), *_GLOBAL_GENERATORS
    for module in filter(None, (sys.modules.get(str(home)) for home in homes)):
        for name in (getattr(thing, "__qualname__", ""), getattr(thing, "__name__", "")):
            with suppress(AttributeError):
                if attrgetter(name)(module) is thing and not is_users(module):
                    return f"{module.__name__}:{name}"
    return None


def without_cache(thing: Any) -> tuple[Any, ...] | None:
    """Say, as `__reduce__` would, how to build a cached function or property again."""
    if type(thing) is cached_property:
        return cached_property, (thing.func,), {"attrname": thing.attrname}
    if type(thing).__name__ == "_lru_cache_wrapper":
        return _cached, (thing.__wrapped__, thing.cache_parameters())
    return None


def _cached(function: Callable[..., Any], parameters: Mapping[str, Any]) -> Callable[..., Any]:
    cached: Callable[..., Any] = lru_cache(**parameters)(function)
    return cached


@dataclass
class Contents:
    """Digests objects, and notes what it meets on the way."""

    borrowed: set[str] = field(default_factory=set)  # names from our own packages
    definitions: list[Any] = field(default_factory=list)  # the user's, each after what it uses
    scopes: dict[FunctionType, dict[str, Any]] = field(default_factory=dict)  # the globals used
    _known: dict[int, tuple[object, str]] = field(default_factory=dict)  # holding keeps an id taken
    _trail: list[str] = field(default_factory=list)  # the names that led to the present object

    def digest(self, thing: Any) -> str:
        """Return the same text for equal objects in any process, or raise NotCopyable."""
        if type(thing) in _PLAIN:
            return repr(thing)
        if id(thing) not in self._known:
            self._known[id(thing)] = thing, f"a cycle to depth {len(self._trail)}"
            try:
                self._known[id(thing)] = thing, digest(*self._parts(thing))
            except NotCopyable:
                raise
            except Exception as error:  # each type refuses to be pickled in its own way
                raise self._refusal(f"a {type(thing).__name__} can't be copied ({error})") from None
        return self._known[id(thing)][1]

    def _refusal(self, problem: str) -> NotCopyable:
        names = [name for name in self._trail[:12] if name.isidentifier()]
        return NotCopyable(f"in {' -> '.join(names)}, {problem}" if names else problem)

    def _named(self, values: Mapping[str, Any]) -> dict[str, str]:
        digests = {}
        for name, value in values.items():
            self._trail.append(name)
            digests[name] = self.digest(value)
            self._trail.pop()
        return digests

    def _parts(self, thing: Any) -> list[object]:
        if name := installed_as(thing):
            if name.partition(".")[0] in OWN:  # its revision counts, and not where it lies
                self.borrowed.add(name := name.partition(":")[2])
            return ["installed", name]
        if isinstance(thing, ModuleType | type | FunctionType):
            return self._definition(thing)
        if isinstance(thing, CodeType):
            return ["code", self.digest(bytecode.steps(thing))]
        if isinstance(thing, TypeVar):
            return ["type variable", thing.__name__]
        if isinstance(thing, torch.Tensor):
            flat = thing.detach().cpu().to_dense().flatten().contiguous().view(torch.uint8)
            kind = type(thing).__name__, str(thing.dtype), thing.requires_grad
            return [kind, thing.shape, hashlib.sha256(flat.numpy().data).hexdigest()]
        if type(thing) in (np.ndarray, np.memmap) and not thing.dtype.hasobject:
            raw = np.ascontiguousarray(thing).reshape(-1).view(np.uint8)
            return [str(thing.dtype), thing.shape, hashlib.sha256(raw.data).hexdigest()]
        if type(thing) in (set, frozenset):
            return ["set", sorted(map(self.digest, thing))]
        if type(thing) in (list, tuple, dict):
            items = thing.items() if isinstance(thing, dict) else thing
            return [type(thing).__name__, *map(self.digest, items)]
        return self._instance(thing)

    def _instance(self, thing: Any) -> list[object]:
        """Describe any other object by the parts from which pickle would build it again."""
        reducer = cloudpickle.Pickler.dispatch_table.get(type(thing))
        parts = without_cache(thing) or (reducer(thing) if reducer else thing.__reduce_ex__(4))
        if not isinstance(parts, str):
            return [self.digest([*part] if isinstance(part, Iterator) else part) for part in parts]
        if (home := sys.modules.get(getattr(thing, "__module__", ""))) and is_users(home):
            raise self._refusal(f"a {type(thing).__name__} can't be copied")
        return ["global", parts]

    def _definition(self, thing: ModuleType | type | FunctionType) -> list[object]:
        parts: list[object]
        if isinstance(thing, ModuleType):
            if not is_users(thing):
                return ["module", thing.__name__]
            parts = [self._named({k: v for k, v in vars(thing).items() if k[:2] != "__"})]
        elif isinstance(thing, type):
            if thing.__flags__ & _IMMUTABLE:
                return ["compiled type", thing.__qualname__]
            own = {k: v for k, v in sorted(vars(thing).items()) if k not in _BOOKKEEPING}
            parts = [thing.__name__, self.digest((type(thing), *thing.__bases__)), self._named(own)]
        else:
            parts = self._function(thing)
        self.definitions.append(thing)
        return parts

    def _function(self, function: FunctionType) -> list[object]:
        code, scope = function.__code__, function.__globals__
        enclosed = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it has no value yet
                enclosed[name] = cell.cell_contents
        defaults = function.__defaults__, function.__kwdefaults__
        parts: list[object] = [self._named(enclosed | vars(function)), self.digest(defaults)]
        home = sys.modules.get(scope.get("__name__", ""))
        if home and vars(home) is scope and not is_users(home):  # such as a decorator's wrapper
            return [*parts, home.__name__, code.co_qualname]

        used = {name: scope[name] for name in bytecode.global_names(code) if name in scope}
        self.scopes.setdefault(function, {}).update(used)
        modules = [x.__name__ for x in (used | enclosed).values() if inspect.ismodule(x)]
        for name in bytecode.imports(code):
            top = name.partition(".")[0]
            if not top or ((found := sources.of_module(top)) and found.user_sources):
                raise self._refusal(f"your module {name} is imported inside {code.co_name}")
            modules.append(top)
        if any(name.partition(".")[0] in OWN for name in modules):
            self.borrowed |= bytecode.all_names(code)
        return [*parts, self.digest(code), self._named(used)]

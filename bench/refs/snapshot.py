"""Copy a suite's Python objects, so that every trial, here or on a worker, runs the same code."""

import copy
import inspect
import marshal
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import partial
from io import BytesIO
from pkgutil import resolve_name
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from bench.refs.contents import Contents, NotCopyable, installed_as, is_users, without_cache
from bench.refs.listing import listing
from bench.refs.objects import PythonObject, Snapshot
from bench.refs.syntax import Syntax


def name_of(thing: object) -> str | None:
    """Return the name of a class, a function or a `partial` of one."""
    inner = thing.func if isinstance(thing, partial) else thing
    name = getattr(inner, "__name__", None) if callable(inner) else None
    return name.strip("<>") if isinstance(name, str) else None


def hold(text: str, name: str, thing: object, *, is_data: bool) -> tuple[PythonObject, Contents]:
    """Attach an object to its text. Return it with what it uses, or raise NotCopyable.

    A dataset is known by its images, so nothing that it uses is followed.
    """
    held, contents = PythonObject(text), Contents()
    held.name, held.original = name, thing
    if (reference := installed_as(thing)) and reference.endswith(f":{name}"):
        held.reference = reference
    held.syntax = Syntax(
        text if is_data else contents.digest(thing), (), frozenset(contents.borrowed)
    )
    if is_data:
        contents.definitions += [thing] if name_of(thing) and not reference else []
    else:
        _add_annotations(thing, contents)
    held.listing = listing(contents)
    return held, contents


def _add_annotations(thing: Any, contents: Contents) -> None:
    """Add the names in annotations that are text, since options are checked against those."""
    inner = thing.func if isinstance(thing, partial) else thing
    function = inspect.getattr_static(inner, "__init__") if inspect.isclass(inner) else inner
    if isinstance(function, FunctionType) and function in contents.scopes:
        texts = " ".join(x for x in function.__annotations__.values() if isinstance(x, str))
        for name in re.findall(r"(?<![.\w])\w+", texts):
            with suppress(KeyError):
                contents.digest(function.__globals__[name])
                contents.scopes[function][name] = function.__globals__[name]


def take_snapshot(objects: Sequence[tuple[PythonObject, Contents]]) -> None:
    """Make each object stand for a copy of itself as it is now, or raise NotCopyable."""
    originals = {str(held): held.original for held, _ in objects}
    scopes = [pair for _, contents in objects for pair in contents.scopes.items()]
    met = (thing for _, contents in objects for thing in contents.definitions)
    names = {x.__name__ if isinstance(x, ModuleType) else x.__module__ for x in met}
    with ExitStack() as stack:
        for name in names - cloudpickle.list_registry_pickle_by_value():
            if (module := sys.modules.get(name)) and module.__name__ == name and is_users(module):
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            _Pickler(file := BytesIO()).dump((originals, scopes))
            snapshot = Snapshot(file.getvalue())
            assert snapshot.copies.keys() == originals.keys()  # it loads them, which can fail too
        except Exception as error:
            raise NotCopyable(f"{', '.join(originals)} can't be copied ({error!r})") from None
    for held, _ in objects:
        held.snapshot, held.in_place = snapshot, False


def is_outdated(held: PythonObject) -> bool:
    """Say whether its name now means other code, as after an edit of a notebook's cell."""
    thing = held.original
    if not isinstance(thing, type | FunctionType) or thing.__module__ != "__main__":
        return False
    newer = vars(sys.modules["__main__"]).get(thing.__qualname__, thing)
    if newer is thing or not isinstance(newer, type | FunctionType) or not held.snapshot:
        return False
    with suppress(NotCopyable):
        return Contents().digest(newer) != held.syntax.digest
    return True


def originals_if_unchanged(objects: Sequence[PythonObject]) -> list[PythonObject]:
    """Return objects that stand for the user's own, unless one has changed since the snapshot."""
    try:
        same = all(Contents().digest(held.original) == held.syntax.digest for held in objects)
    except NotCopyable:
        same = False
    found = [copy.copy(held) for held in objects]
    for twin, held in zip(found, objects, strict=True):
        twin.original, twin.in_place = held.original, same
    return found


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]  # cloudpickle has no types
    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType):  # with the name of its file, for tracebacks
            return marshal.loads, (marshal.dumps(thing),)
        if inspect.isroutine(thing) and thing is not resolve_name and (name := installed_as(thing)):
            return resolve_name, (name,)  # or `random.random` would take a generator of its own
        parts = without_cache(thing) or super().reducer_override(thing)
        if isinstance(thing, type) and parts is not NotImplemented and parts[2:]:
            # With its tracking id, loading a class here would overwrite the user's own methods.
            build, (*arguments, _, extra), *rest = parts
            return build, (*arguments, None, extra), *rest
        return parts

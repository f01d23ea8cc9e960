"""The Python objects in a suite that is a dict: classes, functions, arrays and option values."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bench.refs.syntax import Syntax

PREFIX = "python:"
LISTING = "python-objects.py"  # the file among a run folder's sources that shows their code
LISTED_UNDER = "python_objects"  # the key of a run folder's suite.yaml that names them


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A suite's objects as they were when the run started. It is never written to a file."""

    pickled: bytes

    @cached_property
    def copies(self) -> dict[str, Any]:
        """A copy of each object, by its text. What they shared, their copies share."""
        copies, scopes = pickle.loads(self.pickled)
        for function, values in scopes:
            function.__globals__.update(values)
        return dict(copies)

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot, (self.pickled,)


class PythonObject(str):
    """The text that stands for an object, such as `python:Net`, with that object attached.

    Because it is text, a suite that holds it is merged, checked and reported like any other.
    """

    name: str  # of the class or function, or else the key that it stands under
    syntax: Syntax  # its digest, and the built-ins that it uses
    reference: str = ""  # the `use:` that names it, if it belongs to an installed package
    listing: tuple[str, ...] = ()  # the source of what it uses, for reading
    original: Any = None  # only the process that made the suite has it
    snapshot: Snapshot | None = None  # a dataset has none, since only the driver reads it
    in_place: bool = True  # whether `value` is the original, and not its copy

    @property
    def value(self) -> Any:
        return self.snapshot.copies[self] if self.snapshot and not self.in_place else self.original

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"original": None, "listing": (), "in_place": False}


def objects_in(value: Any) -> Iterator[PythonObject]:
    """Yield the objects in a value of a suite, at any depth."""
    if isinstance(value, PythonObject):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects_in(item)


def unwrapped(value: Any, take: Callable[[PythonObject], Any] = lambda held: held.value) -> Any:
    """Return a value of a suite with each object, or what `take` gives of it, for its text."""
    if isinstance(value, dict):
        return {name: unwrapped(item, take) for name, item in value.items()}
    if isinstance(value, list):
        return [unwrapped(item, take) for item in value]
    return take(value) if isinstance(value, PythonObject) else value

"""A checked `use:` reference. It holds plain values only, so it travels to any worker."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bench.refs.builtins import Kind
from bench.refs.importer import import_code
from bench.refs.options import Option, options_of
from bench.refs.sources import OWN, Code


@dataclass(frozen=True)
class Ref:
    kind: Kind
    use: str  # the built-in's name, or the reference as typed
    name: str
    code: Code
    options: dict[str, Any] = field(default_factory=dict)  # YAML values, and Refs for routings
    changed: dict[str, Any] = field(default_factory=dict)  # those that differ from the defaults

    @property
    def target(self) -> Callable[..., Any]:
        found: Callable[..., Any] = getattr(import_code(self.code), self.name)
        return found

    def bind(self) -> Callable[..., Any]:
        """The callable, with its options filled in."""
        target = self.target
        known = options_of(target, self.kind)
        values = {
            name: v.bind() if isinstance(v, Ref) else known.get(name, Option(name)).convert(v)
            for name, v in self.options.items()
        }
        return partial(target, **values)

    @property
    def identity(self) -> object:
        """What decides its behaviour. The defaults are in the source, so only changes count."""
        return self.name, self.code.digest, self.changed

    @property
    def is_builtin(self) -> bool:
        return self.code.module.partition(".")[0] in OWN

    def walk(self) -> Iterator["Ref"]:
        yield self
        for value in self.options.values():
            if isinstance(value, Ref):
                yield from value.walk()

    def __str__(self) -> str:
        options = ", ".join(f"{name}: {_shown(value)}" for name, value in self.options.items())
        return f"{self.use} ({options})" if options else self.use


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(getattr(value, "name", value) if hasattr(value, "is_absolute") else value)

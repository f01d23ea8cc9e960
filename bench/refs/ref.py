"""A checked `use:` reference. It holds plain values only, so it travels to any worker."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from bench.refs.builtins import Kind
from bench.refs.importer import import_code
from bench.refs.objects import PythonObject, objects_in
from bench.refs.options import Option, is_the_model, options_of
from bench.refs.revisions import revisions, undoing
from bench.refs.sources import Code
from bench.refs.syntax import OWN
from bench.store.records import digest


@dataclass(frozen=True)
class Ref:
    kind: Kind
    use: str  # the built-in's name, or the reference as typed
    name: str
    code: Code
    options: dict[str, Any] = field(default_factory=dict)  # YAML values, and Refs for routings
    changed: dict[str, Any] = field(default_factory=dict)  # those that differ from the defaults
    files: dict[str, str] = field(default_factory=dict)  # digests of options' files and objects

    @property
    def target(self) -> Callable[..., Any]:
        found: Callable[..., Any] = getattr(import_code(self.code), self.name)
        return found

    def bind(self) -> Callable[..., Any]:
        """Return the callable, with its options filled in."""
        target = self.target
        known = options_of(target, self.kind)
        values = {
            name: v.bind() if isinstance(v, Ref) else known.get(name, Option(name)).convert(v)
            for name, v in self.options.items()
        }
        return partial(target, **values)

    @property
    def sees_model(self) -> bool:
        option = options_of(self.target, self.kind).get("model")
        return (
            option is not None and is_the_model(option, self.kind) and "model" not in self.options
        )

    @property
    def identity(self) -> object:
        """Its name, code and options. With its revisions, this goes into keys."""
        changed = {
            name: v.identity if isinstance(v, Ref) else v for name, v in self.changed.items()
        }
        return self.name, None if self.is_builtin else self.code.digest, changed | self.files

    def revisions(self, classes: int, *, training: bool) -> dict[str, int]:
        """Return the revisions of the built-ins that it is or uses, where they are above 1."""
        found: dict[str, int] = {}
        for ref in self.walk():
            used_code = [*ref.code.syntax.values(), *(held.syntax for held in ref._own_objects)]
            borrowed = {name for syntax in used_code for name in syntax.borrowed}
            of = partial(revisions, training=training, beside={*self.changed, *borrowed})
            if ref.is_builtin:
                found |= of([ref.name], ref.changed, classes)
            used = of(borrowed, None, classes)
            found |= {f"{ref.name}/{name}": number for name, number in used.items()}
        return found

    def at(self, stored: Mapping[str, int], classes: int, beside: Collection[str] = ()) -> "Ref":
        """Return it with the options that restore the revisions which a trial was stored at."""
        inner = {name: value for name, value in self.changed.items() if isinstance(value, Ref)}
        back = {name: ref.at(stored, classes, beside=self.changed) for name, ref in inner.items()}
        if self.is_builtin:
            back |= undoing(self.name, self.changed, classes, stored.get(self.name, 1), beside)
        return self.with_options(back)

    def with_options(self, more: Mapping[str, Any]) -> "Ref":
        """Return it with further options, none of which has its default value."""
        return replace(self, options={**self.options, **more}, changed={**self.changed, **more})

    @property
    def plugin_digest(self) -> str:
        """The digest of the user's code and files behind it. It is empty for a built-in."""
        own = [(ref.code.digest, ref.files) for ref in self.walk() if not ref.is_builtin]
        return digest(own) if own else ""

    @property
    def is_builtin(self) -> bool:
        return self.code.module.partition(".")[0] in OWN

    @property
    def has_plugin(self) -> bool:
        """Whether it, or a routing or backbone inside it, is not built in."""
        return any(not ref.is_builtin for ref in self.walk())

    @property
    def objects(self) -> list[PythonObject]:
        """The Python objects behind it and its parts. A suite's file can name none."""
        return [*dict.fromkeys(held for ref in self.walk() for held in ref._own_objects)]

    @property
    def _own_objects(self) -> Iterator[PythonObject]:
        return objects_in([self.code.held, self.options])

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

"""Turn `use:` and its options into a Ref, or into complaints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from bench.errors import unknown
from bench.names import match
from bench.refs import sources
from bench.refs.builtins import ARGUMENTS, BUILTINS, Kind, builtin_name
from bench.refs.importer import import_code, users_traceback
from bench.refs.options import (
    REQUIRED,
    Option,
    is_the_model,
    options_of,
    takes_any_option,
    takes_arguments,
)
from bench.refs.ref import Ref
from bench.store.records import digest_file
from bench.suite.document import Document, Key, folded
from bench.suite.merge import remove
from bench.suite.schema import Map, Using, Yielding, check, duplicate, explain_value
from bench_models.contract import Backbone

Y = TypeVar("Y", bound=Yielding)
# Keys whose loss to a ** would change a result unseen.
_NEW = ("weights", "grid", "transfer", "group", "where", "by", "dataset")


@dataclass(frozen=True)
class Resolver:
    document: Document
    folders: Sequence[Path]  # where relative paths start, in order of preference
    declined: list[Key] = field(default_factory=list)  # options from a "*" that did not apply
    notes: list[str] = field(default_factory=list)

    def resolve(self, kind: Kind, entry: Using | None, key: Key) -> Ref | None:
        return self.resolve_beside(Yielding, kind, entry, key)[0]

    def resolve_beside(
        self, keys: type[Y], kind: Kind, entry: Using | None, key: Key
    ) -> tuple[Ref | None, Y]:
        """Also read those of `keys` that the callable doesn't take as options of its own."""
        ref = self.find(kind, entry.use, (*key, "use")) if entry else None
        if entry is None or ref is None:
            return None, keys()
        if not takes_arguments(ref.target, kind):
            arguments = ", ".join(ARGUMENTS[kind])
            self.document.complain(key, f"a {kind} is called as {ref.name}({arguments}, *, ...).")
            return None, keys()
        ours, named = self.yielded(keys, ref, entry, key), options_of(ref.target, kind)
        given = {typed: v for typed, v in (entry.model_extra or {}).items() if typed not in ours}
        for typed in [typed for typed in given if not match(typed, named)]:
            if folded((*key, typed)) in self.document.optional:
                self.declined.append((*key, typed))
                del given[typed]
        for typed in (t for t in given if match(t, _NEW) and match(t, keys.model_fields)):
            if not match(typed, named):
                self.notes.append(
                    f"{ref.use} takes any option, so `{typed}` is passed to it, and has no other "
                    "effect. For its usual one, remove the ** from the signature."
                )
        choices = [*type(entry).model_fields, *keys.model_fields]
        found = check(keys, ours, key, self.document) or keys()
        return self._with_options(ref, given, choices, key), found

    def yielded(self, keys: type[Yielding], ref: Ref, entry: Using, key: Key) -> Map:
        """The entry's values for those of `keys` that the callable leaves to us."""
        named, takes_all = options_of(ref.target, ref.kind), takes_any_option(ref.target)
        return {
            typed: value
            for typed, value in (entry.model_extra or {}).items()
            if match(typed, keys.model_fields) and not match(typed, named)
            if not takes_all or folded((*key, typed)) in self.document.optional
        }

    def find(self, kind: Kind, use: str, key: Key) -> Ref | None:
        """Import what `use` names, whatever its signature."""
        builtin = match(use, BUILTINS[kind])
        place, _, name = (BUILTINS[kind][builtin] if builtin else use.strip()).rpartition(":")
        if not place or not name.isidentifier():
            self.document.complain(
                key, f"{unknown(kind, use, BUILTINS[kind])} Or name your own, as file.py:Name."
            )
            return None
        code = self._code(place, key)
        if code is None:
            return None
        try:
            import_code(code)
            code = self._code(place, key) or code  # it may have added a folder to sys.path
            module = import_code(code)
        except (Exception, SystemExit) as error:
            self.document.complain(key, f"{place} failed to import:\n{users_traceback(error)}")
            return None
        if not callable(getattr(module, name, None)):
            own = [
                n for n, v in vars(module).items() if getattr(v, "__module__", 0) == module.__name__
            ]
            self.document.complain(key, f"in {place}, {unknown('name', name, own)}")
            return None
        return Ref(kind, builtin or use, name, code)

    def _code(self, place: str, key: Key) -> sources.Code | None:
        if place.lower().endswith(".py"):
            path = self.existing(place, key)
            return sources.of_file(path, self.starts(key)) if path else None
        code = sources.of_module(place, [*self.starts(key), Path.cwd()])
        if code is None:
            self.document.complain(key, f"no module named '{place}'. For a file, write {place}.py.")
        return code

    def starts(self, key: Key) -> Sequence[Path]:
        """What a parent suite names is looked for beside that parent."""
        own = self.document.origin(key).folder
        return self.folders if own is None or own in self.folders[:1] else [own]

    def existing(self, relative: object, key: Key) -> Path | None:
        typed = Path(str(relative)).expanduser()
        paths = [(folder / typed).resolve() for folder in self.starts(key)]
        found = next((path for path in paths if path.exists()), None)
        if found is None:
            self.document.complain(key, f"{paths[0]} does not exist. Paths start at the suite.")
        return found

    def _with_options(self, ref: Ref, given: Map, keys: list[str], key: Key) -> Ref | None:
        known, before = options_of(ref.target, ref.kind), len(self.document.problems)
        options: dict[str, Any] = {}
        changed: dict[str, Any] = {}
        for typed, value in given.items():
            name = match(typed, known) or typed
            if name not in known and not takes_any_option(ref.target):
                self._decline(ref, (*key, typed), [*known, *keys])
                continue
            if name in options:
                self.document.complain((*key, typed), duplicate(name))
            option = known.get(name, Option(name))
            read = partial(self._part, kind) if (kind := _kind_of(option, ref)) else self._value
            options[name], change = read(option, value, (*key, typed))
            if change is not REQUIRED:
                changed[name] = change
        for name, option in known.items():
            if option.default is REQUIRED and not (
                name in options or is_the_model(option, ref.kind)
            ):
                self.document.complain(key, f"{ref.use} needs the option '{name}'.")
        if len(self.document.problems) > before:
            return None
        # A dataset is known by its images, so its files need not be read for this.
        paths = {} if ref.kind == "dataset" else {n: o for n, o in known.items() if o.is_path}
        named = {name: options.get(name, option.default) for name, option in paths.items()}
        files = {n: digest_file(p) for n, p in named.items() if isinstance(p, Path) and p.is_file()}
        return replace(ref, options=options, changed=changed, files=files)

    def _decline(self, ref: Ref, key: Key, known: list[str]) -> None:
        """An option that `ref` doesn't take is a fault, unless it was meant for a former `use`."""
        if former := self.document.left_over.get(folded(key)):
            self.notes.append(f"{ref.use} takes no `{key[-1]}`, so that of {former} is left out.")
            remove(self.document, key)
        else:
            self.document.complain(key, unknown(f"{ref.use} option", key[-1], known))

    # Each returns the value to keep, and what it adds to a key: REQUIRED where it is the default.
    def _part(self, kind: Kind, option: Option, value: Any, key: Key) -> tuple[Any, Any]:
        if value is None and option.default is None and kind == "backbone":
            return None, REQUIRED
        plain = isinstance(option.default, str | int | float) or isinstance(value, int | float)
        if plain or option.annotation is str or option.choices:
            return self._value(option, value, key)
        if isinstance(value, dict) and not match("use", value):
            usual = builtin_name(option.default) or ("resnet" if kind == "backbone" else None)
            value = {"use": usual, **value} if usual else value
        ref = self.resolve(kind, check(Using, value, key, self.document), key)
        is_default = ref is None or (ref.target is option.default and not ref.changed)
        return ref, REQUIRED if is_default else ref

    def _value(self, option: Option, value: Any, key: Key) -> tuple[Any, Any]:
        try:
            converted = _plain(option.convert(value))
        except ValidationError as error:
            self.document.complain(key, explain_value(error.errors()[0]))
            return value, REQUIRED
        if option.is_path and value is not None:
            value = self.existing(value, key)
        return value, REQUIRED if converted == _plain(option.default) else converted


def _kind_of(option: Option, of: Ref) -> Kind | None:
    """Where a model's option is itself a `use:` entry. A plug-in's `backbone` is what it says."""
    if of.kind != "model":
        return None
    if option.name == "backbone" and Backbone in (option.annotation, *get_args(option.annotation)):
        return "backbone"
    return "routing" if option.name == "routing" else None


def _plain(value: Any) -> Any:
    describe: Callable[[Any], str] = repr
    return to_jsonable_python(value, fallback=describe)

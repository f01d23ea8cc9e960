"""Turn `use:` and its options into a Ref, or into complaints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from bench.errors import unknown
from bench.refs import sources
from bench.refs.builtins import ARGUMENTS, BUILTINS, Kind
from bench.refs.importer import import_code, users_traceback
from bench.refs.options import REQUIRED, Option, options_of, takes_any_option, takes_arguments
from bench.refs.ref import Ref
from bench.suite.document import Document, Key, match
from bench.suite.schema import Using, check, explain_value


@dataclass(frozen=True)
class Resolver:
    document: Document
    folders: Sequence[Path]  # where relative paths start, in order of preference

    def resolve(self, kind: Kind, entry: Using | None, key: Key) -> Ref | None:
        ref = self.find(kind, entry.use, (*key, "use")) if entry else None
        if entry is None or ref is None:
            return None
        if not takes_arguments(ref.target, kind):
            arguments = ", ".join(ARGUMENTS[kind])
            self.document.complain(key, f"a {kind} is called as {ref.name}({arguments}, *, ...).")
            return None
        return self._with_options(ref, entry, key)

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
            path = self._existing(place, key)
            return sources.of_file(path, self.folders) if path else None
        code = sources.of_module(place, [*self.folders, Path.cwd()])
        if code is None:
            self.document.complain(key, f"no module named '{place}'. For a file, write {place}.py.")
        return code

    def _existing(self, relative: object, key: Key) -> Path | None:
        paths = [(folder / Path(str(relative)).expanduser()).resolve() for folder in self.folders]
        found = next((path for path in paths if path.exists()), None)
        if found is None:
            self.document.complain(key, f"{paths[0]} does not exist. Paths start at the suite.")
        return found

    def _with_options(self, ref: Ref, entry: Using, key: Key) -> Ref | None:
        known, before = options_of(ref.target, ref.kind), len(self.document.problems)
        options: dict[str, Any] = {}
        changed: dict[str, Any] = {}
        for typed, value in (entry.model_extra or {}).items():
            name = match(typed, known) or typed
            if name not in known and not takes_any_option(ref.target):
                names = [*known, *type(entry).model_fields]
                self.document.complain((*key, typed), unknown(f"{ref.use} option", typed, names))
                continue
            option = known.get(name, Option(name))
            read = self._routing if name == "routing" and ref.kind == "model" else self._value
            options[name], identity = read(option, value, (*key, typed))
            if identity is not REQUIRED:
                changed[name] = identity
        for name, option in known.items():
            if option.default is REQUIRED and name not in options:
                self.document.complain(key, f"{ref.use} needs the option '{name}'.")
        sound = len(self.document.problems) == before
        return replace(ref, options=options, changed=changed) if sound else None

    # Each returns the value to keep, and what it adds to a key: REQUIRED where it is the default.
    def _routing(self, option: Option, value: Any, key: Key) -> tuple[Any, Any]:
        plain = isinstance(option.default, str | int | float) or isinstance(value, int | float)
        if plain or option.annotation is str or option.choices:
            return self._value(option, value, key)
        ref = self.resolve("routing", check(Using, value, key, self.document), key)
        is_default = ref is None or (ref.target is option.default and not ref.changed)
        return ref, REQUIRED if is_default or ref is None else ref.identity

    def _value(self, option: Option, value: Any, key: Key) -> tuple[Any, Any]:
        try:
            converted = _plain(option.convert(value))
        except ValidationError as error:
            self.document.complain(key, explain_value(error.errors()[0]))
            return value, REQUIRED
        if option.is_path and value is not None:
            value = self._existing(value, key)
        return value, REQUIRED if converted == _plain(option.default) else converted


def _plain(value: Any) -> Any:
    describe: Callable[[Any], str] = repr
    return to_jsonable_python(value, fallback=describe)

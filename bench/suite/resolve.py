"""Import what `use:` names, and check the options beside it against its signature."""

from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import to_jsonable_python
from torch import nn

from bench.data.options import RESERVED_KEYS
from bench.errors import unknown
from bench.fields import divided
from bench.names import fold, match
from bench.refs import sources
from bench.refs.builtins import ARGUMENTS, BUILTINS, Kind, builtin_name
from bench.refs.importer import import_code, users_traceback
from bench.refs.objects import PythonObject, objects_in, unwrapped
from bench.refs.options import (
    REQUIRED,
    Option,
    is_the_model,
    options_of,
    takes_any_option,
    takes_arguments,
)
from bench.refs.ref import Ref
from bench.refs.snapshot import is_outdated
from bench.store.records import digest, digest_file
from bench.suite.node import Node, Origin
from bench.suite.problems import Problems, attempt
from bench.suite.schema import E, NoKeys, check, explain_value
from bench_models.contract import Backbone

# Keys of ours that read like a plug-in's option. If it has one of that name, either could be meant.
_CLASHING = {
    "called",
    "routing",
    "grid",
    "weights",
    "seeds",
    "match",
    "transfer",
    "where",
    "by",
    "dataset",
    "group",
}
_UNCHANGED: Any = object()  # stands for an option's default value, which adds nothing to a key


@dataclass(frozen=True)
class Resolver:
    """Turns entries into `Ref`s."""

    problems: Problems
    notes: list[str] = field(default_factory=list)
    starts: dict[Origin, Path] = field(default_factory=dict)  # where each path was found from
    left_out: set[Origin] = field(default_factory=set)  # inherited keys that don't apply

    def resolve(self, kind: Kind, node: Node, keys: type[E]) -> tuple[Ref, E]:
        """Return the callable with its options, and our own keys that stand beside them."""
        ref, problems = self.find(kind, node), self.problems
        if not takes_arguments(ref.target, kind):
            arguments = ", ".join(ARGUMENTS[kind])
            problems.refuse(node, f"a {kind} is called as {ref.name}({arguments}, *, ...).")
        ours = [name for name in node.entries if name in keys.model_fields]
        for name in [name for name in ours if match(name, options_of(ref.target, kind))]:
            if name in _CLASHING and node.at(name).value is not None:
                problems.refuse(
                    node.at(name),
                    f"`{name}` is a key of the suite, and also an option of "
                    f"{node.at('use').value}. Rename the option in the plug-in.",
                )
            if kind == "dataset" and name not in RESERVED_KEYS:  # it prepares the images itself
                ours.remove(name)
        with problems.together():
            entry = check(keys, node.only(ours), problems)
            return self._with_options(ref, node.without("use", *ours), keys), entry

    def find(self, kind: Kind, entry: Node) -> Ref:
        """Import what the entry's `use` names, whatever its signature."""
        node, problems = entry.at("use"), self.problems
        if not isinstance(node.value, str):
            problems.refuse(node, f"expected the name of a {kind}, or file.py:Name.")
        use = node.value
        if isinstance(use, PythonObject):
            if not use.reference:
                return self._object(kind, use, node)
            use = {full: n for n, full in BUILTINS[kind].items()}.get(use.reference, use.reference)
        builtin = match(use, BUILTINS[kind])
        place, _, name = BUILTINS[kind].get(builtin or "", use.strip()).rpartition(":")
        if not place or not name.isidentifier():
            problem = unknown(kind, node.value, BUILTINS[kind])
            problems.refuse(node, f"{problem} Or name your own, as file.py:Name.")
        code = self._code(place, node, builtin=bool(builtin))
        try:
            import_code(code)
            if not builtin:  # importing it may have added a folder to sys.path
                code = self._code(place, node, builtin=False)
            module = import_code(code)
        except (Exception, SystemExit) as error:
            problems.refuse(node, f"{place} failed to import:\n{users_traceback(error)}")
        if not callable(getattr(module, name, None)):
            own = [
                n for n, v in vars(module).items() if getattr(v, "__module__", 0) == module.__name__
            ]
            problems.refuse(node, f"in {place}, {unknown('name', name, own)}")
        return Ref(kind, builtin or use, name, code)

    def _object(self, kind: Kind, held: PythonObject, node: Node) -> Ref:
        found = f"expected a class or a function, found a {type(held.value).__name__}."
        if isinstance(held.value, nn.Module):
            way_out = "Each seed builds its own: pass the class, or a function that builds it."
            self.problems.refuse(node, f"{found} It is already built. {way_out}")
        if not callable(held.value):
            way_out = ' For images, write {"use": "arrays", "train": ..., "test": ...}.'
            self.problems.refuse(node, found + (way_out if kind == "dataset" else ""))
        if is_outdated(held):
            self.notes.append(
                f"{held.name} has been defined again, but the suite holds its earlier code. To use "
                "the new code, make the dict again."
            )
        return Ref(kind, held, held.name, sources.of_object(held))

    def _code(self, place: str, node: Node, *, builtin: bool) -> sources.Code:
        folders = node.origin.folders
        if place.lower().endswith(".py"):
            return sources.of_file(self.existing(place, node), folders)
        if (code := sources.of_module(place, [*folders, Path.cwd()])) is None:
            self.problems.refuse(node, f"no module named '{place}'. For a file, write {place}.py.")
        if folders and not builtin:
            self.starts[node.origin] = folders[0]
        return code

    def existing(self, typed: str, node: Node) -> Path:
        """Find a file or folder. A relative path starts beside the file that wrote `node`."""
        paths = [(start / Path(typed).expanduser()).resolve() for start in node.origin.folders]
        for start, path in zip(node.origin.folders, paths, strict=True):
            if path.exists():
                self.starts[node.origin] = start
                return path
        self.problems.refuse(node, f"{paths[0]} does not exist. Paths start at the suite.")

    def _with_options(self, ref: Ref, given: Node, keys: type[E]) -> Ref:
        known = options_of(ref.target, ref.kind)
        options: dict[str, Any] = {}
        changed: dict[str, Any] = {}
        for typed, node in given.entries.items():
            name = match(typed, known) or typed
            option = known.get(name, Option(name))
            if name in options:
                self.problems.add(node, f"duplicate key '{name}'. Remove one.")
            if name not in known and not self._takes_unnamed(ref, name, node, keys):
                continue
            if node.value is None and not _accepts(option, None):  # the default holds
                continue
            kind = _kind_of_part(option, ref, node)
            if ref.is_builtin and not kind and ref.use != "arrays" and _has_objects(node.plain()):
                self.problems.add(node, f"{ref.use} takes plain values here, not a Python object.")
            read = partial(self._part, kind) if kind else self._value
            options[name], change = attempt(read, option, node) or (None, _UNCHANGED)
            if change is not _UNCHANGED:
                changed[name] = change
        for name, option in known.items():
            if option.default is REQUIRED and not (
                name in options or is_the_model(option, ref.kind)
            ):
                self.problems.add(given, f"{ref.use} needs the option '{name}'.")
        # A dataset is known by its images, so its files need not be read for this.
        paths = {} if ref.kind == "dataset" else {n: o for n, o in known.items() if o.is_path}
        named = {name: options.get(name, option.default) for name, option in paths.items()}
        files = {n: digest_file(p) for n, p in named.items() if isinstance(p, Path) and p.is_file()}
        for name, value in changed.items():
            if _has_objects(value):
                files[name] = digest(unwrapped(value, lambda held: held.syntax.digest))
        return replace(ref, options=options, changed=changed, files=files)

    def _takes_unnamed(self, ref: Ref, name: str, node: Node, keys: type[E]) -> bool:
        """Say whether an option that the signature doesn't name goes to its `**kwargs`.

        If not, it is a fault, unless it was written for every model or for another `use`. A
        null may be meant for another profile's `use`, so it is a fault only if it looks mistyped.
        """
        origin, known = node.origin, [*options_of(ref.target, ref.kind), *keys.model_fields]
        if ref.kind == "model" and fold(name) == "tuned":
            self.problems.add(
                node, "only a choice that `bench tune` saved counts. Remove this key."
            )
        elif ref.kind == "model" and origin.starred:
            self.left_out.add(origin)
        elif takes_any_option(ref.target):
            return True
        elif origin.former_use and node.value is not None:
            self.notes.append(
                f"{ref.use} has no option `{name}`, so the one for {origin.former_use} is left out."
            )
            self.left_out.add(origin)
        elif node.value is not None or get_close_matches(fold(name), known, cutoff=0.75):
            self.problems.add(node, unknown(f"{ref.use} option", name, known))
        return False

    # The next two return the value to pass, and what it adds to the key of a trial.
    def _part(self, kind: Kind, option: Option, node: Node) -> tuple[Any, Any]:
        usual = builtin_name(option.default) or ("resnet" if kind == "backbone" else None)
        if node.at("use").value is None and isinstance(node.value, dict):
            node = node.updated({"use": Node(usual, node.origin)})
        ref = self.resolve(kind, node, NoKeys)[0]
        is_default = ref.target is option.default and not ref.changed
        return ref, _UNCHANGED if is_default else ref

    def _value(self, option: Option, node: Node) -> tuple[Any, Any]:
        if option.name in ("routing", "backbone") and node.entries.keys() == {"use"}:
            node = node.at("use")  # a plug-in's plain option, which `normalise` took for a part
        value = node.plain() if _accepts(option, node.plain()) else divided(node.plain())
        try:
            converted = option.convert(value)
        except ValidationError as error:
            self.problems.refuse(node, explain_value(error.errors()[0]))
        if _has_objects(value):
            return value, _UNCHANGED if converted is option.default else value
        converted = _as_json(converted)
        if option.is_path and value is not None:
            value = self.existing(str(value), node)
        return value, _UNCHANGED if converted == _as_json(option.default) else converted


def _has_objects(value: Any) -> bool:
    return any(objects_in(value))


def _accepts(option: Option, value: object) -> bool:
    try:
        option.convert(value)
    except ValidationError:
        return False
    return True


def _kind_of_part(option: Option, of: Ref, node: Node) -> Kind | None:
    """Return the kind of a model's option that is itself a `use:` entry, and else None."""
    is_plain = isinstance(option.default, str | int | float) or option.annotation is str
    if (
        of.kind != "model"
        or is_plain
        or option.choices
        or isinstance(node.value, int | float | None)
    ):
        return None
    if option.name == "backbone" and Backbone in (option.annotation, *get_args(option.annotation)):
        return "backbone"
    return "routing" if option.name == "routing" else None


def _as_json(value: Any) -> Any:
    return to_jsonable_python(value, fallback=repr)

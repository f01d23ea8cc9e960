"""Find the source files that define a model or plug-in, by following its imports."""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from bench.refs.objects import PythonObject
from bench.refs.syntax import OWN, Syntax, syntax_of
from bench.store.records import digest

ENTRY = "_entry"  # the module name of a plug-in given as a file


@dataclass(frozen=True)
class SourceFile:
    path: str
    text: bytes

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.replace(b"\r\n", b"\n")).hexdigest()

    @property
    def is_package(self) -> bool:
        return Path(self.path).name == "__init__.py"


@dataclass(frozen=True)
class Code:
    """A module, and what it imports of the user's code. Our own code has revisions instead."""

    module: str
    user_sources: dict[str, SourceFile]  # the user's own modules, which go to workers as text
    installed: dict[str, str]  # digests of the plug-in's modules that every node has for itself
    syntax: dict[str, Syntax]  # of both
    held: PythonObject | None = None  # a class or function that was passed in place of a file

    @property
    def digest(self) -> str:
        return digest({name: syntax.digest for name, syntax in self.syntax.items()})

    @property
    def text_digest(self) -> str:
        return digest(
            {name: file.digest for name, file in self.user_sources.items()}, self.installed
        )


def of_file(path: Path, folders: Sequence[Path] = ()) -> Code:
    return _Closure([path.parent, *folders]).follow(ENTRY, _source(path))


def of_module(module: str, folders: Sequence[Path] = ()) -> Code | None:
    """Find a module's code in `folders` or on Python's path. Return None if it is in neither."""
    closure = _Closure(folders, module.partition(".")[0])
    source = closure.locate(module)
    return closure.follow(module, source) if source else None


def of_object(held: PythonObject) -> Code:
    return Code("_object", {}, {}, {"_object": held.syntax}, held)


def is_users(path: Path) -> bool:
    """Say whether a file lies outside Python's own library and its installed packages."""
    libraries = {"site-packages", "dist-packages"} & set(path.parts)
    return not libraries and not path.is_relative_to(Path(ast.__file__).parent)


def installed_digest(module: str) -> str | None:
    source = _Closure([]).locate(module)
    return source.digest if source else None


def own_digest() -> str:
    """Digest all of this project's code, to tell whether two machines run the same."""
    roots = [Path(str(importlib.import_module(name).__file__)).parent for name in OWN]
    return digest(
        {
            file.relative_to(root.parent).as_posix(): _source(file).digest
            for root in roots
            for file in root.rglob("*.py")
        }
    )


def _source(path: Path) -> SourceFile:
    return SourceFile(str(path), path.read_bytes())


class _Closure:
    def __init__(self, folders: Sequence[Path], followed: str = "") -> None:
        self.folders = [str(folder) for folder in folders]
        self.followed = followed  # an installed package whose source counts too
        self.user_sources: dict[str, SourceFile] = {}
        self.installed: dict[str, str] = {}
        self.syntax: dict[str, Syntax] = {}
        importlib.invalidate_caches()

    def follow(self, module: str, source: SourceFile) -> Code:
        self.add(module, source)
        return Code(module, self.user_sources, self.installed, self.syntax)

    def add(self, module: str, source: SourceFile) -> None:
        top, parent = module.partition(".")[0], module.rpartition(".")[0]
        if top in OWN:
            return
        if module == ENTRY or is_users(Path(source.path)):
            self.user_sources[module] = source
        elif top == self.followed:
            self.installed[module] = source.digest
        else:
            return
        self.syntax[module] = syntax_of(source.text, module if source.is_package else parent)
        for name in [*filter(None, [parent]), *self.syntax[module].imports]:
            if (
                name not in self.syntax
                and (found := self.locate(name))
                and found.path != source.path
            ):
                self.add(name, found)

    def locate(self, module: str) -> SourceFile | None:
        """Find a module's text without running any of it."""
        top, *rest = module.split(".")
        spec = self.top_spec(top) if top.isidentifier() else None
        for part in rest:
            inside = spec and spec.submodule_search_locations
            spec = PathFinder.find_spec(part, _folders(inside)) if inside else None
        if spec and spec.origin and spec.origin.endswith(".py"):
            return _source(Path(spec.origin))
        if spec and spec.submodule_search_locations:  # a folder with no __init__.py
            return SourceFile(
                str(Path(_folders(spec.submodule_search_locations)[0], "__init__.py")), b""
            )
        return None

    def top_spec(self, top: str) -> ModuleSpec | None:
        reserved = top in OWN or top in sys.builtin_module_names
        beside = None if reserved else PathFinder.find_spec(top, self.folders)
        if beside and beside.origin:
            return beside
        elsewhere = None if top == "__main__" else importlib.util.find_spec(top)
        return elsewhere if elsewhere and (elsewhere.origin or not beside) else beside


def _folders(locations: Sequence[str]) -> list[str]:
    # Iterating over a namespace package's path would search sys.path again.
    return list(getattr(locations, "_path", locations))

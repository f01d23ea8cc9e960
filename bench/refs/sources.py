"""Find the source files that define a model or plug-in, by following its imports."""

import ast
import hashlib
import importlib.util
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from bench.store.records import digest

OWN = ("bench", "bench_models")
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
    module: str
    travelling: dict[str, SourceFile]  # the user's own modules, which go to workers as text
    installed: dict[str, str]  # digests of the modules that every node has for itself

    @property
    def digest(self) -> str:
        return digest({name: file.digest for name, file in self.travelling.items()}, self.installed)


def of_file(path: Path, folders: Sequence[Path] = ()) -> Code:
    return _Closure([path.parent, *folders], ("bench_models",)).follow(ENTRY, _source(path))


def of_module(module: str, folders: Sequence[Path] = ()) -> Code | None:
    """None if there is no such module, in `folders` or on Python's path."""
    closure = _Closure(folders, ("bench_models", module.partition(".")[0]))
    source = closure.locate(module)
    return closure.follow(module, source) if source else None


def installed_digest(module: str) -> str | None:
    source = _Closure([], ()).locate(module)
    return source.digest if source else None


def own_digest() -> str:
    """Of all of this project's code, to tell whether two machines run the same."""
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
    def __init__(self, folders: Sequence[Path], followed: Sequence[str]) -> None:
        self.folders = [str(folder) for folder in folders]
        self.followed = followed  # installed packages whose source counts too
        self.travelling: dict[str, SourceFile] = {}
        self.installed: dict[str, str] = {}
        importlib.invalidate_caches()

    def follow(self, module: str, source: SourceFile) -> Code:
        self.add(module, source)
        return Code(module, self.travelling, self.installed)

    def add(self, module: str, source: SourceFile) -> None:
        top, parent = module.partition(".")[0], module.rpartition(".")[0]
        if top not in OWN and (module == ENTRY or self.is_users(source)):
            self.travelling[module] = source
        elif top in self.followed:
            self.installed[module] = source.digest
        else:
            return
        # Our own packages' __init__ files only re-export, and would tie each model to all others.
        needed = [parent] if parent and top not in OWN else []
        for name in [*needed, *_imports(source.text, module if source.is_package else parent)]:
            known = name in self.travelling or name in self.installed
            if not known and (found := self.locate(name)) and found.path != source.path:
                self.add(name, found)

    def is_users(self, source: SourceFile) -> bool:
        path = Path(source.path)
        libraries = {"site-packages", "dist-packages"} & set(path.parts)
        return not libraries and not path.is_relative_to(Path(ast.__file__).parent)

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


@cache
def _imports(text: bytes, package: str) -> tuple[str, ...]:
    try:
        return tuple(_imported_names(ast.parse(text), package))
    except (SyntaxError, ValueError):  # importing it will show the user the fault
        return ()


def _imported_names(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = package.split(".") if package and node.level else []
            parts = [*parents[: len(parents) - node.level + 1], *filter(None, [node.module])]
            yield ".".join(parts)
            yield from (".".join([*parts, alias.name]) for alias in node.names)

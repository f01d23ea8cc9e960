"""Find the source of a Python object and of what it uses, for the reader of a run folder."""

import ast
import inspect
import linecache
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from bench.refs.contents import Contents, installed_as


def listing(contents: Contents) -> tuple[str, ...]:
    """Return the imports and global values that the code uses, and then its definitions."""
    used = [pair for scope in contents.scopes.values() for pair in scope.items()]
    lines = sorted({line for name, value in used if (line := _binding(name, value))})
    lines.sort(key=lambda line: not line.startswith(("import ", "from ")))
    texts = dict.fromkeys(filter(None, map(_source, contents.definitions)))
    outermost = (text for text in texts if not any(text in x and text != x for x in texts))
    return *lines, *map(textwrap.dedent, outermost)


def _binding(name: str, value: object) -> str:
    """Show a global. Only numbers are spelled out: text may be a path or a password."""
    if isinstance(value, ModuleType):
        return f"import {value.__name__}" + ("" if value.__name__ == name else f" as {name}")
    if installed := installed_as(value):
        module, _, own = installed.partition(":")
        return f"from {module} import {own}" + ("" if own == name else f" as {name}")
    if isinstance(value, type | FunctionType):
        return ""
    items = value if isinstance(value, tuple | list) and len(value) <= 100 else [value]
    if all(item is None or type(item) in (bool, int, float) for item in items):
        return f"{name} = {value!r}"
    return f"# {name} is a {type(value).__name__}, which is not shown."


def _source(thing: Any) -> str:
    """Return the lines that define a class or function, where Python still has them."""
    is_class = isinstance(thing, type)
    for code in _code_of(thing):
        lines = linecache.getlines(code.co_filename)  # IPython keeps its cells there too
        for first, last, node in _definitions("".join(lines)):
            if isinstance(node, ast.ClassDef) != is_class:
                continue
            if getattr(node, "name", "<lambda>") != (thing.__name__ if is_class else code.co_name):
                continue
            if first == code.co_firstlineno or (is_class and first < code.co_firstlineno <= last):
                whole = "".join(lines[first - 1 : last]).rstrip() + "\n"
                return f"{ast.unparse(node)}\n" if isinstance(node, ast.Lambda) else whole
    if not is_class:
        return ""
    with suppress(OSError, TypeError, SyntaxError):
        return inspect.getsource(thing)
    return f"# The source of class {thing.__name__} was not available.\n"


def _code_of(thing: Any) -> Iterator[CodeType]:
    """Yield a function's code, or that of a class's methods: a class doesn't know its cell."""
    for part in vars(thing).values() if isinstance(thing, type) else [thing]:
        if isinstance(part, FunctionType) and isinstance(own := inspect.unwrap(part), FunctionType):
            yield own.__code__


@lru_cache(maxsize=8)
def _definitions(text: str) -> list[tuple[int, int, ast.AST]]:
    """Return each definition in a text, with its first line, decorators included, and its last."""
    try:
        nodes = ast.walk(ast.parse(text))
    except (SyntaxError, ValueError):
        return []
    return [
        (min(x.lineno for x in [n, *getattr(n, "decorator_list", [])]), n.end_lineno or 0, n)
        for n in nodes
        if isinstance(n, ast.ClassDef | ast.FunctionDef | ast.Lambda)
    ]

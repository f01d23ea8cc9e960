"""Digest a Python file and list what it imports, without running it."""

import ast
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

OWN = ("bench", "bench_models")


@dataclass(frozen=True)
class Syntax:
    digest: str  # of the syntax tree, in which comments, docstrings and layout don't count
    imports: tuple[str, ...] = ()  # each may be a module, or a name inside one
    borrowed: frozenset[str] = frozenset()  # the names that it takes from our own packages


@cache
def syntax_of(text: bytes, package: str) -> Syntax:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):  # importing it will show the user the fault
        return Syntax(hashlib.sha256(text).hexdigest())
    digest = hashlib.sha256("\n".join(_flattened(tree)).encode()).hexdigest()
    return Syntax(digest, tuple(_imports(tree, package)), frozenset(_borrowed(tree)))


def _flattened(tree: ast.AST) -> Iterator[str]:
    """Yield a line for each node. Empty fields are left out, since new Pythons add some."""
    for node in ast.walk(tree):
        _drop_idle(node)
    for node in ast.walk(tree):
        fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
        yield ascii([type(node).__name__, *((name, _outline(value)) for name, value in fields)])


def _drop_idle(node: ast.AST) -> None:
    """Remove docstrings, wherever they stand, and the `pass` that one may replace."""
    for name in ("body", "orelse", "finalbody"):
        if isinstance(block := getattr(node, name, None), list):
            setattr(node, name, [line for line in block if not _is_idle(line)])


def _is_idle(line: ast.AST) -> bool:
    constant = isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
    return constant or isinstance(line, ast.Pass)


def _outline(value: object) -> object:
    if isinstance(value, list):
        return [_outline(item) for item in value]
    return () if isinstance(value, ast.AST) else value  # the walk gets to the node itself


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = package.split(".") if package and node.level else []
            parts = [*parents[: len(parents) - node.level + 1], *filter(None, [node.module])]
            yield ".".join(parts)
            yield from (".".join([*parts, alias.name]) for alias in node.names)


def _borrowed(tree: ast.AST) -> Iterator[str]:
    ours = [
        alias
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
        if (getattr(node, "module", None) or alias.name).partition(".")[0] in OWN
    ]
    bound = {alias.asname or alias.name.partition(".")[0] for alias in ours}
    yield from (alias.name for alias in ours)
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and _root(node) in bound:
            yield node.attr
        elif isinstance(node, ast.Name) and "*" in bound:
            yield node.id


def _root(node: ast.expr) -> str | None:
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None

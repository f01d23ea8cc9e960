"""`extends`: a suite's file, and the files that it builds on."""

import os
from pathlib import Path

from bench.errors import BadInput, unknown
from bench.names import match
from bench.suite.document import Document, read_document
from bench.suite.shipped import shipped_parents

MOST_PARENTS = 16


def lineage(path: Path, source: str) -> dict[Path, Document]:
    """The furthest parent first, and the suite itself last. Only that one keeps its name."""
    chain: dict[Path, Document] = {}
    while True:
        document = chain[path.resolve()] = read_document(path, source)
        if not isinstance(document.value, dict):
            raise BadInput(f"{source}: a suite is a map with keys such as `models:` and `claims:`.")
        if len(chain) > 1:
            document.value.pop(match("name", document.value), None)
        parent = document.value.pop(match("extends", document.value), None)
        if parent is None:
            return dict(reversed(chain.items()))
        path, source = _locate(parent, path.resolve().parent, document)
        if path.resolve() in chain:
            circle = " extends ".join([*(known.source for known in chain.values()), source])
            document.complain(("extends",), f"a cycle: {circle}. Remove one `extends`.")
        elif len(chain) > MOST_PARENTS:
            document.complain(("extends",), f"past the limit of {MOST_PARENTS} parents.")
        if ("extends",) in document.faulty:
            document.raise_problems()


def _locate(typed: object, folder: Path, child: Document) -> tuple[Path, str]:
    shipped, problem = shipped_parents(), "expected one shipped name, or one path."
    if isinstance(typed, str) and typed.isprintable():
        path, stem = folder / os.path.expanduser(typed), typed.removesuffix(".yaml")  # noqa: PTH111
        if os.path.isfile(path):  # noqa: PTH113  (which, unlike Path's, takes any text)
            return path, typed
        if name := match(stem.removeprefix("suites/"), shipped):
            return shipped[name], shipped[name].name
        if os.path.isfile(f"{path}.yaml"):  # noqa: PTH113
            return Path(f"{path}.yaml"), f"{typed}.yaml"
        problem = f"{path} does not exist, and {unknown('shipped suite', stem, shipped)}"
    child.complain(("extends",), problem)
    raise BadInput(*child.problems)

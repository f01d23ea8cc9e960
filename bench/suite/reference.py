"""Resolve one `use:` reference that stands in no suite, as `bench check` and `bench predict` do."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bench.refs.builtins import Kind
from bench.refs.ref import Ref
from bench.suite.document import Document
from bench.suite.overrides import apply_sets
from bench.suite.resolve import Resolver
from bench.suite.schema import Using


def find_reference(kind: Kind, use: str, folders: Sequence[Path], source: str) -> Ref:
    """Import what `use` names, whatever its signature. A BadInput starts with `source`."""
    document = Document(source)
    ref = Resolver(document, folders).find(kind, use, ())
    document.raise_problems()
    assert ref is not None
    return ref


def resolve_reference(
    kind: Kind,
    entry: Mapping[str, Any],
    folders: Sequence[Path],
    source: str,
    sets: Sequence[str] = (),
) -> Ref:
    """Import `entry["use"]` and check the options beside it, after `--set` has changed them."""
    document = Document(source, dict(entry))
    apply_sets(document, sets)
    ref = Resolver(document, folders).resolve(kind, Using(**document.value), ())
    document.raise_problems()
    assert ref is not None
    return ref

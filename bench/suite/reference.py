"""Resolve one `use:` reference that stands in no suite, as `bench check` and `bench predict` do."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bench.refs.builtins import Kind
from bench.refs.ref import Ref
from bench.suite.layers import read_set
from bench.suite.merge import overlay
from bench.suite.node import Node, Origin
from bench.suite.problems import Problems
from bench.suite.resolve import Resolver
from bench.suite.schema import NoKeys
from bench.suite.spelling import normalise


def find_reference(kind: Kind, use: str, folders: Sequence[Path], source: str) -> Ref:
    """Import what `use` names, whatever its signature. A BadInput starts with `source`."""
    node = Node.of({"use": use}, Origin(source, folders=tuple(folders)))
    return Resolver(Problems(node)).find(kind, node)


def resolve_reference(
    kind: Kind,
    entry: Mapping[str, Any],
    folders: Sequence[Path],
    source: str,
    sets: Sequence[str] = (),
) -> Ref:
    """Import `entry["use"]` and check the options beside it, after `--set` has changed them."""
    node = Node.of(entry, Origin(source, folders=tuple(folders)))
    problems = Problems(node)
    with problems.together():
        node = normalise(node, NoKeys, problems)
        for setting in sets:
            node = overlay(node, read_set(setting, NoKeys, problems.tree.origin, problems))
        return Resolver(problems).resolve(kind, node, NoKeys)[0]

"""A tree of YAML values in which every value remembers where it was written."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Key = tuple[str | int, ...]  # ("models", "cnn", "train", "lr")


@dataclass(frozen=True)
class Origin:
    """Where one value was written."""

    place: str  # "suite.yaml:12", or "suite.yaml, --set"
    key: Key = ()  # as the user typed it
    folders: tuple[Path, ...] = ()  # where a relative path starts, in order of preference
    rank: int = 0  # 1 for `--set`, 0 for the suite's own file, -1 for its parent, and so on
    starred: bool = False  # whether it was written under "*"
    former_use: str = ""  # the `use` that it was written for, if a later layer changed that

    @property
    def in_profile(self) -> bool:
        return self.key[:1] == ("profiles",)

    def below(self, *names: str | int) -> "Origin":
        return replace(self, key=(*self.key, *names))


@dataclass(frozen=True)
class Node:
    """A scalar, a list of nodes or a map of nodes. No method changes it."""

    value: Any
    origin: Origin

    @staticmethod
    def of(value: Any, origin: Origin) -> "Node":
        """Make a node of plain values that all have one origin."""
        if isinstance(value, Mapping):
            value = {name: Node.of(item, origin.below(name)) for name, item in value.items()}
        elif isinstance(value, list):
            value = [Node.of(item, origin.below(n)) for n, item in enumerate(value)]
        return Node(value, origin)

    @property
    def entries(self) -> dict[str, "Node"]:
        """The entries of a map. Anything else has none."""
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list["Node"]:
        """The items of a list. A single value counts as a list of one, and null as empty."""
        if isinstance(self.value, list):
            return self.value
        return [] if self.value is None else [self]

    def at(self, *names: str) -> "Node":
        """Return the node under these keys, or a null node if there is none."""
        node = self
        for name in names:
            node = node.entries.get(name) or Node(None, node.origin.below(name))
        return node

    def only(self, names: Container[str]) -> "Node":
        kept = {name: node for name, node in self.entries.items() if name in names}
        return Node(kept, self.origin) if self.entries else self

    def without(self, *names: str) -> "Node":
        return self.only(self.entries.keys() - names)

    def updated(self, entries: Mapping[str, "Node"]) -> "Node":
        return Node({**self.entries, **entries}, self.origin)

    def under(self, *names: str) -> "Node":
        """Nest the node: under `train` and `lr`, 0.1 becomes `{train: {lr: 0.1}}`."""
        node = self
        for name in reversed(names):
            above = replace(node.origin, key=node.origin.key[:-1])
            node = Node({name: node}, above)
        return node

    def with_origins(self, change: Callable[[Origin], Origin]) -> "Node":
        return Node(self._map(lambda node: node.with_origins(change)), change(self.origin))

    def plain(self) -> Any:
        """Return the value without the origins."""
        return self._map(Node.plain)

    def _map(self, function: Callable[["Node"], Any]) -> Any:
        if isinstance(self.value, dict):
            return {name: function(node) for name, node in self.value.items()}
        return [*map(function, self.value)] if isinstance(self.value, list) else self.value

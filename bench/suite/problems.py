"""Where each key of a suite was written, and the problems that are found with those keys."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bench.errors import BadInput
from bench.suite.node import Key as Key
from bench.suite.node import Node, Origin

MOST_PROBLEMS = 100


@dataclass(frozen=True)
class Origins:
    """Where each key of a suite was written."""

    source: str  # the suite's file, as the user typed it
    places: Mapping[Key, str] = field(default_factory=dict)
    starts: Mapping[Origin, Path] = field(default_factory=dict)  # where each path was found from
    left_out: frozenset[Origin] = frozenset()  # inherited options and checks that don't apply

    def place_of(self, key: Key) -> str:
        """Return the file and line of the key, or else of the nearest key above it."""
        above = (key[:length] for length in range(len(key), 0, -1))
        return next((self.places[one] for one in above if one in self.places), self.source)


@dataclass
class Problems:
    """Collects what is wrong with a suite, so that the user reads all of it at once."""

    origins: Origins
    messages: list[str] = field(default_factory=list)
    count: int = 0  # with repeats: one faulty key can be met once for each model

    def add(self, where: Key | Node, message: str) -> None:
        """Record a problem with one key. The message gains the file, the line and the key."""
        at = (
            where.origin if isinstance(where, Node) else Origin(self.origins.place_of(where), where)
        )
        text = ": ".join(filter(None, [at.place, ".".join(map(str, at.key)), message]))
        self.count += 1
        if text not in self.messages:
            self.messages.append(text)
        if len(self.messages) >= MOST_PROBLEMS:
            last = f"{self.origins.source}: stopped looking after {MOST_PROBLEMS} problems."
            raise BadInput(*self.messages, last)

    @contextmanager
    def blaming(self, where: Key | Node) -> Iterator[None]:
        """Record a BadInput from the block as a problem with this key."""
        try:
            yield
        except BadInput as error:
            for problem in error.problems:
                self.add(where, problem)

    def raise_if_any(self) -> None:
        if self.messages:
            raise BadInput(*self.messages)

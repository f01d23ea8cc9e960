"""Collect what is wrong with a suite, so that the user reads all of it at once.

A function that can't go on with an entry calls `refuse`, which raises `Faulty`. Its caller uses
`attempt` to go on with the next entry.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NoReturn, TypeVar, TypeVarTuple

from bench.errors import BadInput
from bench.suite.node import Key as Key
from bench.suite.node import Node, Origin

MOST_PROBLEMS = 100
T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Faulty(BadInput):
    """An entry can't be read any further. It holds every problem that is recorded so far."""


def attempt(read: Callable[[*Arguments], T], *arguments: *Arguments) -> T | None:
    """Read one entry. Return None if it is faulty."""
    try:
        return read(*arguments)
    except Faulty:
        return None


@dataclass
class Problems:
    """The problems that have been found with the keys of one suite."""

    tree: Node  # the suite, which knows where each of its keys was written
    messages: list[str] = field(default_factory=list)
    count: int = 0  # with repeats: one faulty key can be met once for each model

    def add(self, where: Key | Node, message: str) -> None:
        """Record a problem with one key. The message gains the file, the line and the key."""
        if not isinstance(where, Node):
            where = Node(None, Origin(self.tree.at(*map(str, where)).origin.place, where))
        key = ".".join(map(str, where.origin.key))
        text = ": ".join(filter(None, [where.origin.place, key, message]))
        self.count += 1
        if text not in self.messages:
            self.messages.append(text)
        if len(self.messages) >= MOST_PROBLEMS:
            last = f"{self.tree.origin.place}: stopped looking after {MOST_PROBLEMS} problems."
            raise BadInput(*self.messages, last)

    def refuse(self, where: Node, message: str) -> NoReturn:
        """Record a problem, and stop reading the entry."""
        self.add(where, message)
        raise Faulty(*self.messages) from None

    @contextmanager
    def together(self) -> Iterator[None]:
        """Let the block record several problems. If it does, stop reading the entry after it."""
        before = self.count
        yield
        if self.count > before:
            raise Faulty(*self.messages)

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

"""Where each key of a suite was written, and the problems that are found with those keys."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bench.errors import BadInput
from bench.names import fold

MOST_PROBLEMS = 100

Key = tuple[str | int, ...]  # ("models", "cnn", "train", "lr")


@dataclass(frozen=True)
class Origin:
    """Where one value was written."""

    place: str  # "suite.yaml:12", or "suite.yaml, --set"
    folder: Path | None = None  # where a relative path that was written there starts


@dataclass(frozen=True)
class Origins:
    """Where each key of a suite was written."""

    source: str  # the suite's file, as the user typed it
    by_key: Mapping[Key, Origin] = field(default_factory=dict)

    def of(self, key: Key) -> Origin:
        """Return the origin of the key, or else that of the nearest key above it."""
        for length in range(len(key), 0, -1):
            if origin := self.by_key.get(tuple(map(fold, key[:length]))):
                return origin
        return Origin(self.source)


@dataclass
class Problems:
    """Collects what is wrong with a suite, so that the user reads all of it at once."""

    origins: Origins
    messages: list[str] = field(default_factory=list)

    def add(self, key: Key, message: str) -> None:
        """Record a problem with one key. The message gains the file, the line and the key."""
        name = f"{'.'.join(map(str, key))}: " if key else ""
        self.messages.append(f"{self.origins.of(key).place}: {name}{message}")
        if len(self.messages) >= MOST_PROBLEMS:
            self.messages.append(
                f"{self.origins.source}: stopped looking after {MOST_PROBLEMS} problems."
            )
            self.raise_if_any()

    @contextmanager
    def blaming(self, key: Key) -> Iterator[None]:
        """Record a BadInput from the block as a problem with this key."""
        try:
            yield
        except BadInput as error:
            for problem in error.problems:
                self.add(key, problem)

    def raise_if_any(self) -> None:
        if self.messages:
            raise BadInput(*dict.fromkeys(self.messages))

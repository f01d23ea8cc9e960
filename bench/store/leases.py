"""Keep `bench clean` from removing what a run is using, or was using when it stopped."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

from filelock import BaseFileLock, FileLock, Timeout

from bench.errors import BadInput
from bench.store.records import Record, Store, digest

RUNNING, CLEANING = "running", "cleaning.lock"


@dataclass
class Lease:
    """A run's hold on a store: a lock that ends with its process, and a record that outlives it."""

    root: Path
    _lock: BaseFileLock | None = None
    _started: set[str] = field(default_factory=set)

    def __enter__(self) -> "Lease":
        self.take()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def take(self) -> None:
        """Wait for any cleaning to end, and lock the store, if it exists and is writable."""
        if self._lock is None and self.root.is_dir():
            with suppress(OSError), FileLock(self.root / CLEANING):
                self._lock = FileLock(self.root / RUNNING / f"{uuid4().hex}.lock")
                self._lock.acquire()

    def refer(self, trials: Iterable[str], tests: Iterable[str]) -> None:
        """Record the keys of the trials, and the identities of the tests, that the run needs.

        The record's key depends only on these. So when the same run is started again and
        finishes, it removes the record that the stopped one left.
        """
        self.take()
        needs = {"trials": sorted(set(trials)), "tests": sorted(set(tests))}
        with suppress(OSError):  # nothing can be removed from a read-only store either
            Store(self.root).put("started", digest(needs), Record(needs))
            self._started.add(digest(needs))

    def finish(self) -> None:
        """Remove those records, once a run folder refers to everything that is worth keeping."""
        while self._started:
            Store(self.root).drop("started", self._started.pop())

    def close(self) -> None:
        """Release the lock."""
        if self._lock:
            self._lock.release()
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
        self._lock = None


@contextmanager
def alone_in(root: Path) -> Iterator[None]:
    """Keep runs from starting on a store meanwhile. Refuse if one is already using it."""
    with FileLock(root / CLEANING):
        for path in (root / RUNNING).glob("*.lock"):
            try:
                FileLock(path).acquire(timeout=0).lock.release()
            except Timeout:
                raise BadInput(
                    f"a run is using {root}, so nothing was removed. Try again when it has ended."
                ) from None
            path.unlink(missing_ok=True)
        yield

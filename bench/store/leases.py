"""Runs and `bench clean` keep out of each other's way, by locks that end with their process."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from filelock import BaseFileLock, FileLock, Timeout

from bench.errors import BadInput

RUNNING, CLEANING = "running", "cleaning.lock"


@dataclass
class Lease:
    """A run's hold on the whole store."""

    root: Path
    _lock: BaseFileLock | None = None

    def take(self) -> None:
        """If there is a store yet, and it can be written to. It waits for a cleaning to end."""
        if self._lock is None and self.root.is_dir():
            with suppress(OSError), FileLock(self.root / CLEANING):
                self._lock = FileLock(self.root / RUNNING / f"{uuid4().hex}.lock")
                self._lock.acquire()

    def close(self) -> None:
        if self._lock:
            self._lock.release()
            with suppress(OSError):
                Path(self._lock.lock_file).unlink()
        self._lock = None


@contextmanager
def alone_in(root: Path) -> Iterator[None]:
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

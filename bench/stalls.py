"""Name whatever has shown no progress for a long while."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

PATIENCE = 60.0  # seconds before the first notice; it doubles with each


class Stalls:
    """Watches pieces of work by their labels, and prints a notice for each that stands still."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._watched: dict[str, list[float]] = {}  # the last progress, and the patience left

    def progress(self, label: str) -> None:
        self._watched[label] = [time.monotonic(), PATIENCE]

    def forget(self, label: str) -> None:
        self._watched.pop(label, None)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Watch from another thread, since the code that hangs may be on the caller's."""
        done = threading.Event()

        def watch() -> None:
            while not done.wait(PATIENCE / 20):
                self._look()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()
            self._watched.clear()

    def _look(self) -> None:
        for label, state in list(self._watched.items()):
            if (waited := time.monotonic() - state[0]) > state[1]:
                state[1] *= 2
                self._say(
                    f"{label}: no progress for {timedelta(seconds=round(waited))}. If it hangs, "
                    "stop with Ctrl-C, or set resources.time_limit."
                )

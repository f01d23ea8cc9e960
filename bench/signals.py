"""Stopping code from outside: by a signal, or at a time limit."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interruptible() -> Iterator[None]:
    """Make SIGTERM stop the run as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before or signal.SIG_DFL)


class OverTime(BaseException):
    """Like Ctrl-C, it passes through a plug-in's `except Exception`."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"it ran past the time limit of {seconds:g} s (resources.time_limit)")


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Interrupt Python code that hangs. Only Ray can end a hang in compiled code."""
    main = threading.current_thread() is threading.main_thread()
    if not (seconds and main and hasattr(signal, "setitimer")):
        yield
        return

    def ring(*_: object) -> None:
        raise OverTime(seconds)

    before = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)

"""Run functions in a forked process, so that a plug-in that crashes or hangs harms only that."""

import os
import signal
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import NoReturn, TypeVar

from bench.trial.process import computing

T = TypeVar("T")
SECONDS_TO_PROBE = 60  # to build a model and run it on a few images


def run_apart(tasks: Sequence[Callable[[], T]], seconds: float) -> list[T | None]:
    """Return the result of each task, or None if it raised, crashed or took over `seconds`.

    A fork starts at once, and sees the same environment, folder and packages as this process.
    """
    results: list[T | None] = []
    while len(results) < len(tasks):
        receiver, sender = Pipe(duplex=False)
        with warnings.catch_warnings(action="ignore"):  # of other threads, which the child lacks
            child = os.fork()
        if child == 0:
            _serve(tasks[len(results) :], sender)
        sender.close()
        try:
            with receiver, suppress(EOFError):
                while len(results) < len(tasks) and receiver.poll(seconds):
                    results.append(receiver.recv())
        finally:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
        if len(results) < len(tasks):
            results.append(None)
    return results


def _serve(tasks: Sequence[Callable[[], object]], sender: Connection) -> NoReturn:
    """Send each result to the parent. Any failure ends this process, and the parent forks anew."""
    try:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            for task in tasks:
                with computing(1):  # a pool of threads doesn't survive a fork
                    sender.send(task())
    finally:
        os._exit(0)

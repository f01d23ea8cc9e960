"""Call functions in another process, so that a plug-in that crashes or hangs harms only that."""

import multiprocessing
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from functools import partial
from io import StringIO
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

import psutil
import torch
from joblib.externals.loky.backend.process import LokyProcess

from bench.trial.process import computing

T = TypeVar("T")
SECONDS_TO_PROBE = 60  # to build a model and run it on a few images


class NoResult(Exception):
    """The call raised, crashed or ran out of time. The message says which."""


class Apart(ExitStack):
    """A process that takes one call after another. It is replaced if it crashes or hangs.

    On Linux it is a fork, which starts at once. With `fresh`, on other systems, and beside a GPU,
    where autograd doesn't survive a fork, it is a new interpreter. That never runs the user's main
    script again.
    """

    def __init__(self, *, fresh: bool = False) -> None:
        super().__init__()
        can_fork = sys.platform == "linux" and hasattr(os, "fork")
        self._forks = can_fork and not fresh and not torch.cuda.device_count()
        self._pipe: Any = None

    @property
    def is_running(self) -> bool:
        return self._pipe is not None and not self._pipe.closed

    def call(self, seconds: float | None, function: Callable[..., T], *arguments: object) -> T:
        """Return what the function returns on one thread, or raise NoResult."""
        if not self.is_running:
            self._start()
        try:
            self._pipe.send(partial(function, *arguments))
            self._pipe.recv()  # the imports are done, and only now does the time count
            if not self._pipe.poll(seconds):
                self.close()
                raise NoResult(f"not done in {seconds:.0f} s")
            result = self._pipe.recv()
        except (EOFError, OSError):
            self.close()
            raise NoResult("its process crashed") from None
        if isinstance(result, NoResult):
            raise result
        return cast(T, result)

    def _start(self) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        ends = self._pipe, theirs
        if self._forks:
            process: Any = multiprocessing.get_context("fork").Process(target=_serve, args=ends)
        else:  # with a safe path, or a user's file could shadow a module
            process = LokyProcess(target=_serve, args=ends, env={"PYTHONSAFEPATH": "1"})
        multiprocessing.current_process().daemon = False  # or a pool's worker may have no child
        with theirs, warnings.catch_warnings(action="ignore"):  # of threads, which a fork lacks
            process.start()
        self.enter_context(self._pipe)
        self.callback(process.join)
        self.callback(_kill, process.pid)


def _kill(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(pid).kill()


def _serve(callers: Connection, pipe: Connection) -> None:
    """Answer calls, without printing anything, until the caller has gone."""
    callers.close()
    gone = suppress(EOFError, OSError, KeyboardInterrupt)
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()), gone:
        while task := pipe.recv():
            pipe.send(None)
            try:
                with computing(1):  # a pool of threads doesn't survive a fork
                    pipe.send(task())
            except (Exception, SystemExit) as error:
                pipe.send(NoResult(f"{error!r:.200}"))

"""Run the trials one after another in this process, without Ray."""

import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress

import torch

from bench.cluster.driver import TrialEvent
from bench.plan.trials import PendingTrial
from bench.signals import OverTime, time_limit
from bench.trial.devices import usable_gpus
from bench.trial.job import Event, Failed, Finished, Job
from bench.trial.run import Place, run_job


def run_inline(
    job_of: Callable[[PendingTrial], Job], device: str, pending: Sequence[PendingTrial]
) -> Generator[TrialEvent, None, None]:
    """Run each trial to its end, and yield its events."""
    for trial in pending:
        resources = trial.arm.resources
        threads = max(int(resources.cpus or 1), 1)
        if device != "cpu" and resources.gpus != 0 and usable_gpus() > 0:
            place = Place(torch.device("cuda:0"), threads, ("0",))
        else:
            place = Place(torch.device("cpu"), threads)
        events = run_job(job_of(trial), trial.datasets, place)
        for event in _within_limit(events, resources.time_limit):
            yield trial, event


def _within_limit(events: Iterator[Event], seconds: float | None) -> Iterator[Event]:
    """Pass a trial's events on, and end them with a failure once its time is up.

    The alarm is set only while the trial runs, so it never interrupts the caller.
    """
    deadline = time.monotonic() + (seconds or math.inf)
    with suppress(OverTime):
        while (left := deadline - time.monotonic()) > 0:
            with time_limit(left if seconds else None):
                event = next(events)
            yield event
            if isinstance(event, Finished | Failed):
                return
    yield Failed(str(OverTime(seconds or 0)))

"""What the scheduler needs from the run loop, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NoReturn

from bench.plan.trials import PendingTrial
from bench.trial.job import Event, Job


@dataclass(frozen=True)
class Driver:
    """The three functions that the scheduler calls."""

    job: Callable[[PendingTrial], Job]  # what is left to do of a trial at this moment
    warn: Callable[[str], None]
    refuse: Callable[[Mapping[str, str]], NoReturn]  # raises BadInput, given a reason by model


@dataclass(frozen=True)
class Retrying:
    """The trial has stopped, and will be submitted again."""

    why: str


TrialEvent = tuple[PendingTrial, Event | Retrying]

"""What the scheduler needs of whoever keeps the results."""

from collections.abc import Mapping
from typing import NoReturn, Protocol

from bench.plan.trials import PendingTrial
from bench.trial.job import Event, Job


class Driver(Protocol):
    def job(self, trial: PendingTrial) -> Job: ...
    def note(self, trial: PendingTrial, event: Event) -> None: ...
    def warn(self, text: str, trial: PendingTrial | None = None) -> None: ...
    def refuse(self, reasons: Mapping[str, str]) -> NoReturn:
        """Raise BadInput, with a reason for each model."""

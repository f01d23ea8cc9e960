"""Run the trials one by one in this process."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import torch

from bench.errors import BadInput
from bench.runner.ledger import Ledger
from bench.suite.plan import PendingTrial
from bench.suite.suite import Regime, Suite
from bench.trial.job import Failed, over_time
from bench.trial.model import TrialError
from bench.trial.run import Place, run_job


def require_gpu(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise BadInput("--device cuda: PyTorch finds no GPU here. Use --device cpu, or auto.")


def without_workers(suite: Suite) -> Suite:
    """As it runs inline. The number of workers can be part of a trial's key."""

    def alone(regime: Regime) -> Regime:
        recipes = {n: r.model_copy(update={"workers": 1}) for n, r in regime.recipes.items()}
        return replace(regime, recipes=recipes)

    return replace(suite, regimes={name: alone(regime) for name, regime in suite.regimes.items()})


def run_inline(ledger: Ledger, device: str, pending: Sequence[PendingTrial]) -> None:
    for trial in pending:
        resources = trial.arm.resources
        card = device != "cpu" and resources.gpus != 0 and torch.cuda.is_available()
        threads = max(int(resources.cpus or 1), 1)
        place = Place(torch.device("cuda:0" if card else "cpu"), threads, ("0",) if card else ())
        try:
            with _alarm(resources.time_limit):
                for event in run_job(ledger.job(trial), trial.datasets, place):
                    ledger.note(trial, event)
        except TrialError as error:  # the alarm rang while the driver was storing
            ledger.note(trial, Failed(str(error)))


@contextmanager
def _alarm(seconds: float | None) -> Iterator[None]:
    """Interrupt Python code that hangs. Only Ray can end a hang in compiled code."""
    main = threading.current_thread() is threading.main_thread()
    if not (seconds and main and hasattr(signal, "setitimer")):
        yield
        return

    def ring(*_: object) -> None:
        raise TrialError(over_time(seconds))

    before = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)

"""Run the trials one by one in this process."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from bench.errors import BadInput
from bench.runner.ledger import Ledger
from bench.trial.job import Failed
from bench.trial.model import TrialError
from bench.trial.run import Place, run_job


def over_time(limit: float | None) -> str:
    return f"it ran past the time limit of {limit:g} s (resources.time_limit)"


def require_gpu(device: str) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise BadInput("--device cuda: PyTorch finds no GPU here. Use --device cpu, or auto.")


def run_inline(ledger: Ledger, device: str) -> None:
    if any(work.arm.spec.recipe.workers > 1 for work in ledger.pending):
        ledger.display.say("Inline, one process takes each whole batch, whatever train.workers is.")
    for work in ledger.pending:
        resources = work.arm.resources
        card = device != "cpu" and resources.gpus != 0 and torch.cuda.is_available()
        threads = max(int(resources.cpus or 1), 1)
        place = Place(torch.device("cuda:0" if card else "cpu"), threads, ("0",) if card else ())
        try:
            with _alarm(resources.time_limit):
                for event in run_job(ledger.job(work), work.arm.data, place):
                    ledger.note(work, event)
        except TrialError as error:  # the alarm rang while the driver was storing
            ledger.note(work, Failed(str(error)))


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

"""Progress while trials run: a live table on a terminal, and plain lines anywhere else."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Column, Table
from rich.text import Text

from bench.stalls import Stalls
from bench.store.summary import Epoch

QUIET = 30.0  # seconds without a plain line before a running trial reports
SETTLING = 3.0  # seconds of steady work before the time left is estimated


@dataclass(frozen=True)
class _Row:
    """One running trial."""

    effort: float = 0
    done: float = 0
    doing: str = ""
    accuracy: float | None = None


class Display:
    """Everything that a run prints while it works. A trial is known by its label."""

    def __init__(self, console: Console) -> None:
        self.console = console
        self._rows: dict[str, _Row] = {}
        self._total = self._finished = 0
        self._effort = self._spent = 0.0
        self._began: tuple[float, float] | None = None  # the time, and the share done by then
        self._spoke = time.monotonic()
        self._stalls = Stalls(partial(self.say, style="yellow"))
        self._warned: set[str] = set()

    def say(self, text: str, style: str = "", *, prose: bool = False) -> None:
        """Print a line. Only prose is wrapped, so that a path or a command can be copied."""
        self._spoke = time.monotonic()
        self.console.print(Text(text, style), soft_wrap=not (prose and self.console.is_terminal))

    def warn(self, text: str) -> None:
        """Print a warning, unless it has been printed before."""
        if text not in self._warned:
            self._warned.add(text)
            self.say(text, "yellow")

    @contextmanager
    def running(self, total: int, effort: float) -> Iterator[None]:
        """Show the progress of one round, given its number of trials and their total effort."""
        self._total, self._effort = total, effort
        self._finished, self._spent, self._began = 0, 0.0, None
        live = Live(
            console=self.console, get_renderable=self._table, transient=True, refresh_per_second=2
        )
        with live if self.console.is_interactive else nullcontext(), self._stalls.watching():
            yield

    def update(
        self, label: str, effort: float, done: float, doing: str, accuracy: float | None
    ) -> None:
        """Note what a trial is doing, and the share of it that is done."""
        self._rows[label] = _Row(effort, done, doing, accuracy)
        self._stalls.progress(label)
        if done:
            self._begin()
        if not self.console.is_interactive and time.monotonic() - self._spoke > QUIET:
            self.say(f"{label}: {doing}{_validation(accuracy)}; {self._left()}")

    def validated(self, label: str, epoch: Epoch, epochs: int) -> None:
        """Print an epoch's loss and validation accuracy, where there is no live table."""
        if not self.console.is_interactive:
            accuracy = _validation(epoch.validation_accuracy)
            done = f"epoch {round(epoch.epoch, 2):g}/{epochs}"
            self.say(f"{label}: {done}, loss {epoch.loss:.4g}{accuracy}")

    def trained(self, label: str, accuracy: float) -> None:
        """Note a trial's final validation accuracy."""
        self._rows[label] = replace(self._rows.get(label, _Row()), accuracy=accuracy)

    def pause(self, label: str, why: str) -> None:
        """Take a trial out of the table until it is tried again, and say why."""
        self._rows.pop(label, None)
        self._stalls.forget(label)
        self.say(f"{label}: {why}", "yellow")

    def finish(self, label: str, effort: float, failure: str | None = None) -> None:
        """Count a trial as ended, and print the cause if it failed."""
        row = self._rows.pop(label, _Row())
        self._stalls.forget(label)
        self._finished += 1
        self._spent += effort
        self._begin()
        count = f"[{self._finished}/{self._total}] {label}"
        if failure:
            self.say(f"{count} failed: {failure}", "red")
        elif not self.console.is_interactive:
            self.say(f"{count} done{_validation(row.accuracy)}; {self._left()}")

    def _share_done(self) -> float:
        running = sum(row.effort * row.done for row in list(self._rows.values()))
        return min((self._spent + running) / (self._effort or 1), 1)

    def _begin(self) -> None:
        """Start timing at the first progress, because imports and compiling come before it."""
        self._began = self._began or (time.monotonic(), self._share_done())

    def _left(self) -> str:
        now, share = time.monotonic(), self._share_done()
        then, before = self._began or (now, share)
        if now - then < SETTLING or share <= before:
            return "estimating the time left" if share < 1 else "nothing left"
        seconds = (now - then) * (1 - share) / (share - before)
        return f"about {timedelta(seconds=round(seconds))} left"

    def _table(self) -> Table:
        """Lay out the progress. The total is first, as a short terminal cuts off the last rows."""
        table = Table.grid(*(Column(no_wrap=True) for _ in range(4)), padding=(0, 2))
        count = Text(f"{self._finished} of {self._total} trials", "bold")
        table.add_row(count, ProgressBar(1, self._share_done(), width=14), "", self._left())
        for label, row in list(self._rows.items()):
            accuracy = _validation(row.accuracy).removeprefix(", ")
            table.add_row(
                Text(label), ProgressBar(1, row.done, width=14), Text(row.doing), accuracy
            )
        return table


def _validation(accuracy: float | None) -> str:
    return "" if accuracy is None else f", validation {accuracy:.1%}"

"""Send trials to whatever runs them: this process, a private Ray, or the user's cluster."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, partial
from typing import NoReturn

import torch

from bench.cluster.allocation import Node, Request, allocate, at_once
from bench.cluster.connect import callers_ray
from bench.cluster.driver import Driver, TrialEvent
from bench.cluster.scheduler import Executor, on_ray
from bench.cores import usable_cores
from bench.errors import BadInput
from bench.plan.trials import PendingTrial
from bench.report.live import Display
from bench.report.wording import counted
from bench.runner.inline import run_inline
from bench.runner.settings import Settings
from bench.runner.work import Work, from_references
from bench.suite.problems import Problems
from bench.suite.suite import Suite
from bench.trial.devices import device_name, usable_gpus
from bench.trial.job import Job


class Workers(ExitStack):
    """Runs rounds of trials. Ray starts when a trial first needs it, and stops on exit."""

    def __init__(
        self, suite: Suite, job: Callable[[PendingTrial], Job], settings: Settings, display: Display
    ) -> None:
        super().__init__()
        self._driver = Driver(job, display.warn, partial(_refuse, suite))
        self._settings, self._display = settings, display
        # Asked now, since a private Ray that has started looks like the caller's own.
        self._on_cluster = not settings.inline and bool(settings.address or callers_ray())

    @contextmanager
    def running(self, title: str, work: Work) -> Iterator[Iterator[TrialEvent]]:
        """Announce a round, and give the events of its pending trials.

        No trial starts before the first event is asked for. Leaving the block stops them all.
        """
        pending, to_train = work.pending, work.to_train
        counts = (
            f"{title}: {counted(len(work), 'trial')}, {len(work.stored)} stored, "
            f"{to_train} to train, {len(pending) - to_train} to measure only."
        )
        self._display.say(f"{counts} {self._hardware(pending)}." if pending else counts)
        for line in from_references(outcome.end for outcome in work.stored):
            self._display.say(line)
        if not pending:
            yield iter(())
            return
        events = self._executor.run(pending)
        with closing(events), self._display.running(len(pending), sum(t.effort for t in pending)):
            yield events

    @cached_property
    def _executor(self) -> Executor:
        settings = self._settings
        if settings.inline:
            return Executor(partial(run_inline, self._driver.job, settings.device))
        return self.enter_context(on_ray(self._driver, settings.device, settings.address))

    def _hardware(self, pending: Sequence[PendingTrial]) -> str:
        """Say how many workers run on what. A private Ray need not have started for that."""
        settings, on_cluster = self._settings, self._on_cluster
        nodes = self._executor.nodes if on_cluster else [Node(usable_cores(), usable_gpus())]
        workers = counted(count_workers(pending, settings, nodes), "worker")
        gpus = int(sum(node.gpus for node in nodes))
        if settings.device == "cpu" or all(trial.arm.resources.gpus == 0 for trial in pending):
            gpus = 0
        used = counted(1 if settings.inline else gpus, "GPU") if gpus else "the CPU"
        if on_cluster:
            return f"{workers} on {used if gpus else 'the CPUs'} of {counted(len(nodes), 'node')}"
        return f"{workers} on {used} ({device_name(torch.device('cuda:0' if gpus else 'cpu'))})"


def count_workers(
    pending: Sequence[PendingTrial], settings: Settings, nodes: Sequence[Node] = ()
) -> int:
    """Return how many of the trials can run at once on the nodes, by default on this machine."""
    if settings.inline:
        return 1
    nodes = nodes or [Node(usable_cores(), usable_gpus())]
    requests = [Request.of(trial) for trial in pending]
    return at_once(allocate(requests, nodes, gpus=settings.device != "cpu"), nodes)


def _refuse(suite: Suite, reasons: Mapping[str, str]) -> NoReturn:
    """Raise BadInput for models that fit no node, naming the line of each in the suite."""
    problems = Problems(suite.origins)
    for model, reason in sorted(reasons.items()):
        problems.add(("models", suite.models[model].family), reason)
    raise BadInput(*problems.messages)

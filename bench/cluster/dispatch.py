"""Submit trials, follow their events, and deal with what goes wrong.

Ray's own retries are off, since a retried generator silently drops what it yields again. The driver
resubmits instead, from the last checkpoint that reached it.
"""

import time
from collections import deque
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import ray
from ray.exceptions import RayError, RayTaskError, RuntimeEnvSetupError
from ray.util.placement_group import PlacementGroup, placement_group, remove_placement_group
from ray.util.scheduling_strategies import PlacementGroupSchedulingStrategy

from bench.cluster import worker
from bench.cluster.allocation import MOST_PER_GPU, Allocation, Request, allocate, refusal
from bench.cluster.driver import Driver, Retrying, TrialEvent
from bench.cluster.nodes import SEEING_ALL_GPUS, alive_nodes
from bench.errors import BadInput
from bench.plan.trials import PendingTrial
from bench.signals import OverTime
from bench.trial.job import Event, Failed, Finished, Keep
from bench.trial.ranks import Ranks

POLL = 0.5  # seconds
RECOUNT = 10.0  # seconds between two checks of which nodes are alive


@dataclass(eq=False)
class _Attempt:
    """One submission of a trial to Ray."""

    trial: PendingTrial
    allocation: Allocation
    losses: int = 0  # workers lost since its last checkpoint
    restarts: int = 0  # workers in a row that had to be replaced before they could start it
    streams: list[Any] = field(default_factory=list)  # one for each rank; rank 0 leads
    group: PlacementGroup | None = None
    started: float | None = None


class Dispatcher:
    """Keeps a Ray cluster busy with trials, and resubmits those whose workers are lost."""

    def __init__(self, driver: Driver, device: str) -> None:
        self.driver, self.device = driver, device
        # Without max_calls, Ray starts a new process for every task that has a GPU.
        options: dict[str, Any] = {"max_calls": 0, "max_retries": 0, "num_returns": "streaming"}
        self.task: Any = ray.remote(**options, runtime_env=SEEING_ALL_GPUS)(worker.trial)
        self.datasets: dict[str, Any] = {}  # by digest
        self.running: dict[Any, _Attempt] = {}  # by stream
        self.nodes, self.counted = alive_nodes(), time.monotonic()
        self.waiting: deque[_Attempt] = deque()
        self.events: deque[TrialEvent] = deque()  # received, and not yet passed on

    def _attempts(self, pending: Sequence[PendingTrial]) -> list[_Attempt]:
        """Allocate resources to the trials, and refuse any that no node could run."""
        if self.device == "cuda" and not any(node.gpus for node in self.nodes):
            raise BadInput("--device cuda: the cluster has no GPU. Use --device cpu, or auto.")
        granted = allocate([*map(Request.of, pending)], self.nodes, gpus=self.device != "cpu")
        attempts = [_Attempt(*pair) for pair in zip(pending, granted, strict=True)]
        kinds = {(attempt.trial.arm.model, attempt.allocation) for attempt in attempts}
        if reasons := {name: why for name, kind in kinds if (why := refusal(kind, self.nodes))}:
            self.driver.refuse(reasons)
        return attempts

    def run(self, pending: Sequence[PendingTrial]) -> Generator[TrialEvent, None, None]:
        """Refuse at once any trial that fits no node. The rest start when the events are read."""
        self.waiting += self._attempts(pending)
        return self._events()

    def _events(self) -> Generator[TrialEvent, None, None]:
        """Run the trials, and yield their events. Closing the generator kills those that run."""
        try:
            while self.waiting or self.running:
                while self.waiting and self._has_room(self.waiting[0].allocation):
                    self._submit(self.waiting.popleft())
                ready, _ = ray.wait(list(self.running), timeout=POLL)
                for stream in ready:
                    self._follow(stream)
                self._enforce_time_limits()
                while self.events:  # before any retry, which starts from a stored checkpoint
                    yield self.events.popleft()
        finally:
            for attempt in set(self.running.values()):
                self._end(attempt, kill=True)

    def _has_room(self, allocation: Allocation) -> bool:
        """Tell whether to submit another trial.

        One trial waits behind each running one, so that no worker idles and the driver holds few
        jobs.
        """
        if time.monotonic() - self.counted > RECOUNT:
            self.nodes, self.counted = alive_nodes(), time.monotonic()
            if reason := refusal(allocation, self.nodes):
                self.driver.warn(f"Waiting for a node to return: {reason}")
        slots = max(sum(allocation.fits(node) for node in self.nodes), 1)
        return len(self.running) < 2 * slots * allocation.workers

    def _submit(self, attempt: _Attempt) -> None:
        trial, allocation = attempt.trial, attempt.allocation
        job = self.driver.job(trial)
        for data in trial.datasets:
            if data.digest not in self.datasets:
                self.datasets[data.digest] = ray.put(data)
        count = 1 if job.trained else allocation.workers
        rendezvous = f"bench-{uuid4().hex}"
        options: dict[str, Any] = {"num_cpus": allocation.cpus, "num_gpus": allocation.gpus}
        if count > 1:
            bundle = {"CPU": allocation.cpus} | (
                {"GPU": allocation.gpus} if allocation.gpus else {}
            )
            attempt.group = placement_group([bundle] * count, strategy="STRICT_PACK")
        for rank in range(count):
            if attempt.group:
                options["scheduling_strategy"] = PlacementGroupSchedulingStrategy(
                    attempt.group, rank
                )
            stream = self.task.options(name=trial.label, **options).remote(
                worker.own_digest(),
                job,
                self.device,
                max(int(allocation.cpus), 1),
                Ranks(rank, count, rendezvous),
                *(self.datasets[data.digest] for data in trial.datasets),
            )
            attempt.streams.append(stream)
            self.running[stream] = attempt

    def _follow(self, stream: Any) -> None:
        """Take the next event from one rank's stream, and act on it."""
        attempt = self.running[stream]
        try:
            event: Event = ray.get(next(stream))
        except (RayTaskError, RuntimeEnvSetupError) as error:
            lines = str(error).strip().splitlines()
            event = Failed(f"its node could not start it: {lines[-1]}", str(error))
        except (RayError, StopIteration) as error:
            self._lost(attempt, error)
            return
        attempt.started = attempt.started or time.monotonic()
        # If another rank went away, wait for that rank's own event, which has the cause.
        lost_peer = isinstance(event, Failed) and event.kind == "peer"
        if lost_peer or (isinstance(event, Finished) and stream is not attempt.streams[0]):
            del self.running[stream]
            if attempt not in self.running.values():
                self._lost(attempt, ConnectionError(f"the ranks lost each other: {event}"))
        elif isinstance(event, Failed):
            self._failed(attempt, event)
        elif stream is attempt.streams[0]:
            self.events.append((attempt.trial, event))
            if isinstance(event, Keep) and event.kind != "measured":
                attempt.losses = 0
            if isinstance(event, Finished):
                self._end(attempt, kill=False)

    def _failed(self, attempt: _Attempt, event: Failed) -> None:
        self._end(attempt, kill=len(attempt.streams) > 1 or event.kind == "worker")
        if event.kind == "worker":
            self._restart(attempt, event.cause)
        elif event.kind == "memory" and (larger := attempt.allocation.doubled()):
            why = f"out of memory; trying again with {larger.gpus:g} of a GPU."
            self._again(attempt, larger, attempt.losses, why)
        else:
            self.events.append((attempt.trial, event))

    def _restart(self, attempt: _Attempt, cause: str) -> None:
        """Resubmit a trial that a used worker has declined, unless that has happened too often.

        Each restart ends one used worker, and a fresh one never declines. So the limit leaves room
        for the trial to meet every worker that the GPUs can hold.
        """
        trial, restarts = attempt.trial, attempt.restarts + 1
        workers = MOST_PER_GPU * sum(node.gpus for node in self.nodes)
        if restarts <= trial.arm.resources.retries + workers:
            self.waiting.appendleft(_Attempt(trial, attempt.allocation, attempt.losses, restarts))
        else:
            why = f"its worker was replaced {restarts} times in a row, the last time for this: "
            self.events.append((trial, Failed(why + cause)))

    def _lost(self, attempt: _Attempt, error: Exception) -> None:
        """Resubmit a trial whose worker or node has died, up to `retries` times in a row."""
        self._end(attempt, kill=True)
        losses, cause = attempt.losses + 1, type(error).__name__
        if losses <= attempt.trial.arm.resources.retries:
            why = f"its worker process died or its node was lost ({cause}); trying again."
            self._again(attempt, attempt.allocation, losses, why)
        else:
            times = "once" if losses == 1 else f"{losses} times in a row"
            failure = Failed(f"its worker process died {times} ({cause})", str(error))
            self.events.append((attempt.trial, failure))

    def _again(self, attempt: _Attempt, allocation: Allocation, losses: int, why: str) -> None:
        self.events.append((attempt.trial, Retrying(why)))
        self.waiting.appendleft(_Attempt(attempt.trial, allocation, losses))

    def _enforce_time_limits(self) -> None:
        for attempt in set(self.running.values()):
            limit = attempt.trial.arm.resources.time_limit
            if limit and attempt.started and time.monotonic() - attempt.started > limit:
                self._end(attempt, kill=True)
                self.events.append((attempt.trial, Failed(str(OverTime(limit)))))

    def _end(self, attempt: _Attempt, *, kill: bool) -> None:
        for stream in attempt.streams:
            if self.running.pop(stream, None) and kill:
                ray.cancel(stream, force=True)
        if attempt.group:
            remove_placement_group(attempt.group)

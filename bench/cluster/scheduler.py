"""Keep a Ray cluster busy with pending trials, and hand what they send back to the driver."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from bench.cluster.allocation import Node
from bench.cluster.connect import connected
from bench.cluster.driver import Driver, TrialEvent
from bench.plan.trials import PendingTrial


@dataclass(frozen=True)
class Executor:
    run: Callable[[Sequence[PendingTrial]], Generator[TrialEvent, None, None]]
    nodes: Sequence[Node] = ()


@contextmanager
def on_ray(driver: Driver, device: str, address: str | None) -> Iterator[Executor]:
    with connected(address, gpus=device != "cpu"):
        from bench.cluster.dispatch import Dispatcher  # imports Ray, which had to wait till now

        dispatcher = Dispatcher(driver, device)
        yield Executor(dispatcher.run, dispatcher.nodes)

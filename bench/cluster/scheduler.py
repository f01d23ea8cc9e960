"""Keep a Ray cluster busy with pending trials, and hand what they send back to the driver."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from bench.cluster.connect import connected
from bench.cluster.driver import Driver
from bench.suite.plan import PendingTrial

Execute = Callable[[Sequence[PendingTrial]], None]


@contextmanager
def on_ray(driver: Driver, device: str, address: str | None) -> Iterator[Execute]:
    with connected(address, gpus=device != "cpu"):
        from bench.cluster.dispatch import Dispatcher  # imports Ray, which had to wait till now

        yield Dispatcher(driver, device).run

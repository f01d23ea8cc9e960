"""Reach Ray for the run loop. This file can be imported before Ray is confined to loopback."""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from bench.cluster.allocation import Node
from bench.cluster.connect import callers_ray, connected
from bench.cluster.driver import Driver, TrialEvent
from bench.errors import BadInput
from bench.plan.trials import PendingTrial
from bench.trial.devices import gpu_problem, has_bf16


@dataclass(frozen=True)
class Executor:
    """A function that runs trials and yields their events, and the nodes that it runs them on."""

    run: Callable[[Sequence[PendingTrial]], Generator[TrialEvent, None, None]]
    nodes: Sequence[Node] = ()


@contextmanager
def on_ray(driver: Driver, device: str, address: str | None) -> Iterator[Executor]:
    """Connect to the user's cluster or start a private Ray, and give an executor for it."""
    shared = address or callers_ray()
    with connected(address, gpus=device != "cpu"):
        from bench.cluster.dispatch import Dispatcher  # these import Ray, which had to wait
        from bench.cluster.nodes import ask_nodes

        if shared and device != "cpu":
            _refuse_unusable_gpus(ask_nodes("GPU", gpu_problem))
        dispatcher = Dispatcher(driver, device)
        yield Executor(dispatcher.run, dispatcher.nodes)


def workers_have_bf16(device: str, address: str | None, gpus: bool, *, inline: bool) -> bool:
    """Tell whether every machine that could get a trial has bfloat16 in hardware.

    `gpus` says whether the trial may use a GPU. The nodes of a user's cluster are asked.
    """
    gpus = gpus and device != "cpu"
    if inline or not (address or callers_ray()):
        return has_bf16(gpus)
    with connected(address, gpus=gpus):
        from bench.cluster.nodes import ask_nodes

        answers = ask_nodes("GPU", has_bf16, gpus) if gpus else {}
        return all((answers or ask_nodes("CPU", has_bf16, False)).values())


def _refuse_unusable_gpus(problems: Mapping[str, str | None]) -> None:
    if lines := [f"Node {node}: {why}" for node, why in problems.items() if why]:
        raise BadInput(*lines, "To train on the cluster's CPUs, pass --device cpu.")

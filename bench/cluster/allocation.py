"""Work out how much of a cluster each trial asks for. This is plain arithmetic, without Ray."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bench.plan.trials import PendingTrial
from bench.trial.recipe import Resources

MOST_PER_GPU = 4
SMALL = 2_000_000  # parameters; a larger model gets a GPU to itself


@dataclass(frozen=True)
class Node:
    cpus: float
    gpus: float


@dataclass(frozen=True)
class Allocation:
    """The resources that each of a trial's `workers` processes holds, all on one node."""

    cpus: float
    gpus: float
    workers: int = 1

    def fits(self, node: Node) -> int:
        """Count how many such trials the node can run at once."""
        by_cpus = node.cpus // self.cpus
        by_gpus = node.gpus * (1 // self.gpus) if self.gpus else math.inf
        return int(min(by_cpus, by_gpus) // self.workers) if self.gpus <= 1 else 0

    def doubled(self) -> "Allocation | None":
        """Return the allocation to retry with after running out of GPU memory, if any is larger."""
        return replace(self, gpus=min(2 * self.gpus, 1)) if 0 < self.gpus < 1 else None


@dataclass(frozen=True)
class Request:
    resources: Resources
    workers: int = 1
    parameters: int = 0

    @staticmethod
    def of(trial: PendingTrial) -> "Request":
        return Request(trial.arm.resources, trial.arm.spec.recipe.workers, trial.size)


def allocate(requests: Sequence[Request], nodes: Sequence[Node], *, gpus: bool) -> list[Allocation]:
    """Give each trial its CPUs and its share of a GPU.

    Ray fills one GPU with fractions before it uses the next, so the size of the fractions has to
    spread the trials. With five small trials and four GPUs, three trials get a whole GPU and two
    get half of one.
    """
    gpu_count = int(sum(node.gpus for node in nodes)) if gpus else 0
    free = [n for n, request in enumerate(requests) if _may_share(request)] if gpu_count else []
    fractions = dict(zip(free, _spread(len(free), gpu_count), strict=True))
    # A trial on a GPU hardly needs a core, and a lack of cores must not leave a GPU idle.
    cores = min((node.cpus / node.gpus for node in nodes if node.gpus and node.cpus), default=1)
    result = []
    for n, request in enumerate(requests):
        asked = request.resources
        share = (
            fractions.get(n, min(gpu_count, 1)) if asked.gpus is None or not gpus else asked.gpus
        )
        cpus = asked.cpus or (min(1, _down(cores * share)) if share else 1)
        result.append(Allocation(cpus, share, request.workers))
    return result


def at_once(granted: Sequence[Allocation], nodes: Sequence[Node]) -> int:
    """Count the processes that run at once when these trials start in this order."""
    free, count = 1.0, 0
    for allocation in granted:
        free -= 1 / max(sum(allocation.fits(node) for node in nodes), 1)
        if free < -1e-9:
            break
        count += allocation.workers
    return count


def _may_share(request: Request) -> bool:
    return request.resources.gpus is None and request.workers == 1 and request.parameters <= SMALL


def _spread(trials: int, gpu_count: int) -> list[float]:
    """Return each trial's share of a GPU, so that the GPUs' loads differ by one at most."""
    if trials == 0 or trials >= gpu_count * MOST_PER_GPU:
        return [1 / MOST_PER_GPU] * trials
    each, fuller = divmod(trials, gpu_count)
    loads = [each] * (gpu_count - fuller) + [each + 1] * fuller
    return [_down(1 / load) for load in loads for _ in range(load)]


def _down(amount: float) -> float:
    """Round down to Ray's unit of 0.0001. Three thirds that were rounded up would not fit."""
    return math.floor(amount * 10_000) / 10_000


def refusal(allocation: Allocation, nodes: Sequence[Node]) -> str | None:
    """Explain why no node could ever run such a trial. Ray itself would wait for ever."""
    if allocation.workers > 1 and sys.platform == "win32":
        return (
            "train.workers above 1 needs Linux or macOS, because Windows has neither NCCL nor the "
            "loopback interface that the workers use. Set train.workers to 1, or use WSL."
        )
    if allocation.workers > 1 and 0 < allocation.gpus < 1:
        return "each of train.workers needs a whole GPU, as NCCL can't share one. Set gpus to 1."
    if any(allocation.fits(node) for node in nodes):
        return None
    if allocation.gpus > 1:
        return "a process uses one GPU at most. Set train.workers to spread a trial over several."
    has = "; ".join(sorted({f"{node.cpus:g} CPUs and {node.gpus:g} GPUs" for node in nodes}))
    cpus, gpus = (allocation.workers * each for each in (allocation.cpus, allocation.gpus))
    return (
        f"a trial needs {cpus:g} CPUs and {gpus:g} GPUs on one node, but the nodes have {has}. "
        "Lower resources or train.workers."
    )

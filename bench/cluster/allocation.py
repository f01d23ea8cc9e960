"""How much of a cluster each trial asks for. Plain arithmetic, with no Ray in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bench.plan.trials import PendingTrial
from bench.trial.recipe import Resources

MOST_TO_A_CARD = 4
SMALL = 2_000_000  # parameters; a larger model gets a card to itself


@dataclass(frozen=True)
class Node:
    cpus: float
    gpus: float


@dataclass(frozen=True)
class Allocation:
    """What each of a trial's `workers` processes holds. They all sit on one node."""

    cpus: float
    gpus: float
    workers: int = 1

    def fits(self, node: Node) -> int:
        """How many such trials the node can hold at once."""
        by_cpus = node.cpus // self.cpus
        by_gpus = node.gpus * (1 // self.gpus) if self.gpus else math.inf
        return int(min(by_cpus, by_gpus) // self.workers) if self.gpus <= 1 else 0

    def doubled(self) -> "Allocation | None":
        """The share to retry with after running out of GPU memory."""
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
    """Ray packs fractions onto one card before it uses the next, so the fractions do the spreading.

    With five small trials and four cards, three get a whole card and two get half of one.
    """
    cards = int(sum(node.gpus for node in nodes)) if gpus else 0
    free = [n for n, request in enumerate(requests) if _may_share(request)] if cards else []
    fractions = dict(zip(free, _spread(len(free), cards), strict=True))
    # A trial on a card hardly needs a core, and cores must not keep a card idle.
    cores = min((node.cpus / node.gpus for node in nodes if node.gpus and node.cpus), default=1)
    result = []
    for n, request in enumerate(requests):
        asked = request.resources
        card = fractions.get(n, min(cards, 1)) if asked.gpus is None or not gpus else asked.gpus
        cpus = asked.cpus or (min(1, _down(cores * card)) if card else 1)
        result.append(Allocation(cpus, card, request.workers))
    return result


def at_once(granted: Sequence[Allocation], nodes: Sequence[Node]) -> int:
    """How many processes work when these trials start, in this order."""
    free, count = 1.0, 0
    for allocation in granted:
        free -= 1 / max(sum(allocation.fits(node) for node in nodes), 1)
        if free < -1e-9:
            break
        count += allocation.workers
    return count


def _may_share(request: Request) -> bool:
    return request.resources.gpus is None and request.workers == 1 and request.parameters <= SMALL


def _spread(trials: int, cards: int) -> list[float]:
    if trials == 0 or trials >= cards * MOST_TO_A_CARD:
        return [1 / MOST_TO_A_CARD] * trials
    each, fuller = divmod(trials, cards)
    loads = [each] * (cards - fuller) + [each + 1] * fuller
    return [_down(1 / load) for load in loads for _ in range(load)]


def _down(amount: float) -> float:
    """Ray counts in ten-thousandths, and three rounded-up thirds would not fit."""
    return math.floor(amount * 10_000) / 10_000


def refusal(allocation: Allocation, nodes: Sequence[Node]) -> str | None:
    """Why no node could ever run it, where Ray would wait for ever."""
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

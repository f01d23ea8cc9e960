"""Timing two things in turn, so that a noisy machine slows both alike."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter

import torch
from torch.nn import functional as F

from bench_models.kernels import multiply

SHORTEST = 0.2  # seconds; quicker steps are repeated within a sample

Step = Callable[[], object]


@dataclass(frozen=True)
class Race:
    """Images a second on each side, and how many times as fast the tuned side was."""

    tuned: float
    textbook: float
    ratio: float  # the median over rounds
    low: float  # the worst round's ratio
    high: float  # and the best's

    @classmethod
    def of(cls, tuned: Sequence[float], textbook: Sequence[float], batch: int) -> "Race":
        """From the seconds that a step took in each round."""
        ratios = [slow / fast for fast, slow in zip(tuned, textbook, strict=True)]
        rates = batch / statistics.median(tuned), batch / statistics.median(textbook)
        return cls(*rates, statistics.median(ratios), min(ratios), max(ratios))


def in_turn(steps: Sequence[Step], rounds: int, device: torch.device) -> list[list[float]]:
    """Seconds a call, for each step in each round, after calls to compile and warm up."""
    repeats = []
    for step in steps:
        for _ in range(2 if device.type == "cuda" else 1):  # a card records the second
            step()
        repeats.append(math.ceil(SHORTEST / _seconds(step, 1, device)))
    samples = [
        [_seconds(step, count, device) for step, count in zip(steps, repeats, strict=True)]
        for _ in range(rounds)
    ]
    return [list(column) for column in zip(*samples, strict=True)]


def product_rate(device: torch.device) -> float:
    """FLOP a second in a large float32 matrix product, by the fastest of torch's two libraries and,
    on a CPU, the kernels' own.
    """
    size = 1024 if device.type == "cpu" else 4096
    matrix = torch.rand(size, size, device=device)
    image, filters = matrix.view(1, 32, -1, size).permute(0, 3, 1, 2), matrix[..., None, None]
    steps = [lambda: matrix @ matrix, lambda: F.conv2d(image, filters)]
    if device.type == "cpu":
        steps.append(lambda: multiply(matrix, matrix))
    return 2 * size**3 / min(map(min, in_turn(steps, 2, device)))


def _seconds(step: Step, repeats: int, device: torch.device) -> float:
    _wait(device)
    start = perf_counter()
    for _ in range(repeats):
        step()
    _wait(device)
    return (perf_counter() - start) / repeats


def _wait(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)

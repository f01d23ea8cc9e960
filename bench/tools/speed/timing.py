"""Time two steps alternately, so that a noisy machine slows both alike."""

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
        """Summarise the seconds that each side's step took in each round."""
        ratios = [slow / fast for fast, slow in zip(tuned, textbook, strict=True)]
        speeds = batch / statistics.median(tuned), batch / statistics.median(textbook)
        return cls(*speeds, statistics.median(ratios), min(ratios), max(ratios))


def time_alternately(steps: Sequence[Step], rounds: int, device: torch.device) -> list[list[float]]:
    """Return the seconds of one call, for each step in each round. Warm-up calls come first."""
    repeats = []
    for step in steps:
        for _ in range(2 if device.type == "cuda" else 1):  # a CUDA graph records the second
            step()
        repeats.append(math.ceil(SHORTEST / _seconds(step, 1, device)))
    samples = [
        [_seconds(step, count, device) for step, count in zip(steps, repeats, strict=True)]
        for _ in range(rounds)
    ]
    return [list(column) for column in zip(*samples, strict=True)]


def matmul_speed(device: torch.device) -> float:
    """Measure the FLOPs a second of a large float32 matrix product.

    It takes the fastest of torch's two libraries and, on a CPU, of our own kernel.
    """
    size = 1024 if device.type == "cpu" else 4096
    matrix = torch.rand(size, size, device=device)
    image, filters = matrix.view(1, 32, -1, size).permute(0, 3, 1, 2), matrix[..., None, None]
    steps = [lambda: matrix @ matrix, lambda: F.conv2d(image, filters)]
    if device.type == "cpu":
        steps.append(lambda: multiply(matrix, matrix))
    return 2 * size**3 / min(map(min, time_alternately(steps, 2, device)))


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

"""Measure the peak memory of training, in a fresh process for each side."""

import sys
from pathlib import Path

import torch

from bench.runner.apart import Apart
from bench.tools.speed.workload import Setup, Side, Workload

STEPS = 3  # the second is the first to hold the optimizer's state throughout


def peak_memory(side: Side, setup: Setup) -> int | None:
    """Return the peak bytes of the whole process on a CPU, or of tensors on a GPU, if known."""
    with Apart(fresh=True) as process:
        return process.call(None, _train_and_measure, side, setup)


def _train_and_measure(side: Side, setup: Setup) -> int | None:
    work = Workload(side, setup)
    with setup.applied():
        for _ in range(STEPS):
            work.train()
    if work.device.type == "cuda":
        return torch.cuda.max_memory_allocated(work.device)
    if sys.platform == "linux":  # where getrusage would report the parent's peak, if higher
        lines = Path("/proc/self/status").read_text().splitlines()
        return next((int(line.split()[1]) * 1024 for line in lines if "VmHWM" in line), None)
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return None

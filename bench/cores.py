"""How many cores this process may use."""

import os

import joblib


def usable_cores() -> int:
    """Count the cores that `taskset`, a container's quota and a SLURM job allow."""
    granted = os.environ.get("SLURM_CPUS_ON_NODE", "")
    cores = int(joblib.cpu_count())
    return max(min(cores, int(granted)), 1) if granted.isdecimal() else cores

"""Triton kernels for NVIDIA GPUs."""

import os

SWITCH = "BENCH_TUNED_GPU"


def switched_on() -> bool:
    """Tell whether the user has asked for the Triton kernels and for CUDA graphs.

    Both are off by default, because neither has been measured on a GPU.
    """
    return os.environ.get(SWITCH) == "1"

"""Triton kernels for NVIDIA cards."""

import os

SWITCH = "BENCH_TUNED_CARD"


def switched_on() -> bool:
    """These kernels, and a trial's CUDA graphs, are off until a card has shown that they pay."""
    return os.environ.get(SWITCH) == "1"

"""Settings of the process that runs trials."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import torch

from bench.refs.torch_settings import settings_kept

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def keep_freed_memory() -> None:
    """Stop glibc from handing large blocks back, to fault them in again on the next step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


@contextmanager
def computing(threads: int) -> Iterator[None]:
    """Fix what decides a trial's rounding, so that it is the same in a worker and inline.

    Denormal numbers are flushed to zero: Adam's moments and sharp couplings drift into them,
    and most processors handle them many times slower.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    try:
        # Without TF32, so that fp32 on a card is fp32.
        with settings_kept(), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(before)


@cache
def device_name(device: torch.device) -> str:
    """The make of a card or processor, as a paper would give it."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())

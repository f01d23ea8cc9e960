"""Settings of the process that runs trials."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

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
    """Set everything that affects a trial's rounding, so that a worker and inline agree.

    Denormal numbers are flushed to zero: Adam's moments and sharp couplings drift into them,
    and most processors handle them many times slower.
    """
    with settings_kept(), _stock_kernels():
        torch.set_num_threads(threads)
        torch.backends.cudnn.allow_tf32 = False  # so that fp32 on a GPU is fp32
        torch.set_flush_denormal(True)
        try:
            yield
        finally:
            torch.set_flush_denormal(False)


def _stock_kernels() -> AbstractContextManager[object]:
    """Keep torch from replacing its own GPU kernels with ones that Triton must compile first.

    Recent versions do that for some batched matrix products, which then fail on a machine that has
    no C compiler or no Python headers.
    """
    triton = getattr(getattr(torch.backends, "python_native", None), "triton", None)
    return triton.disabled() if triton and triton.available else nullcontext()


def autocast_to(precision: str, device: torch.device) -> AbstractContextManager[object]:
    return torch.autocast(device.type, torch.bfloat16) if precision == "bf16" else nullcontext()


@contextmanager
def products_in(precision: str) -> Iterator[None]:
    """Let a GPU's convolutions round their inputs to TensorFloat-32, if `precision` is tf32."""
    if precision != "tf32":
        yield
        return
    before, torch.backends.cudnn.allow_tf32 = torch.backends.cudnn.allow_tf32, True
    try:
        yield
    finally:
        torch.backends.cudnn.allow_tf32 = before

"""Compiling kernels, and running them on torch's threads."""

import ctypes
import hashlib
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import torch
from numba.core.types import unliteral
from torch import Tensor

from bench_models.layers.kernels.eligible import plain_path as plain_path  # its first public home
from bench_models.layers.kernels.processor import PROCESSOR

F = TypeVar("F", bound=Callable[..., Any])

_TASK = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_HUGE = 1 << 20  # floats; from this size on, NumPy asks Linux for huge pages


def routine(function: F) -> F:
    """Compile a function that only kernels call."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    compiled = cast(Any, numba.njit)(**options)(function)
    # Numba would compile it again for each constant that a caller passes.
    typed = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: typed([*map(unliteral, kinds)], named)
    return cast(F, compiled)


def kernel(function: F) -> F:
    """Compile `function(part, parts, *integers)` on first use, and keep the result on disk.

    Integers give each kernel one signature, so processes that race to cache it write the same file.
    """
    # Numba watches a kernel's own file only. Renaming it also notices edits to what it calls, and
    # keeps unlike processors that share a disk from racing for one index of the cache.
    function.__qualname__ += _source_digest()
    compiled = cast(Any, numba.njit)(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder can be written: compile in each process
        compiled.enable_caching()
    return cast(F, compiled)


def launch(
    function: Callable[..., None], *arguments: Tensor | int | None, scratch: int = 0
) -> None:
    """Run one part of a kernel on each of torch's threads, with tensors passed as addresses.

    None is the address 0. With `scratch`, a last argument is the address of that many floats for
    the part's own use.
    """
    parts = torch.get_num_threads()
    values = [a if type(a) is int else _integer(a) for a in arguments]
    spaces = [buffer(scratch) for _ in range(parts if scratch else 0)]
    waiting, errors = iter(range(parts)), []

    def work(_: object = None) -> None:
        try:
            for part in waiting:  # one iterator for all threads, however many turn up
                function(part, parts, *values, *map(address, spaces[part : part + 1]))
        except BaseException as error:  # it could not cross the C code that called us
            errors.append(error)

    if parts == 1:
        work()
    elif team := _openmp():
        team(_TASK(work), None, parts, 0)
    else:
        with ThreadPoolExecutor(parts) as pool:
            pool.map(work, range(parts))
    if errors:
        raise errors[0]


def _integer(argument: Tensor | int | None) -> int:
    return address(argument) if isinstance(argument, Tensor) else int(argument or 0)


def address(tensor: Tensor) -> int:
    return tensor.data_ptr() // 4


def buffer(*shape: int) -> Tensor:
    """Uninitialised floats. Large ones come from NumPy, whose huge pages spare most page faults."""
    count = math.prod(shape)
    if count < _HUGE:
        return torch.empty(shape, dtype=torch.float32, device="cpu")
    block = np.empty(count + 16, np.float32)
    start = -block.ctypes.data % 64 // 4  # onto a cache line
    return torch.from_numpy(block[start : start + count].reshape(shape))


def maps(batch: int, channels: int, rows: int, columns: int) -> Tensor:
    """A `buffer` with the channels last in memory. It is no view, so it can be changed in place."""
    if batch * channels * rows * columns < _HUGE:
        shape, layout = (batch, channels, rows, columns), torch.channels_last
        return torch.empty(shape, dtype=torch.float32, device="cpu", memory_format=layout)
    return buffer(batch, rows, columns, channels).permute(0, 3, 1, 2).detach()


def summed(parts: Tensor) -> Tensor:
    """The sum of what each thread found."""
    return parts[0] if parts.shape[0] == 1 else parts.sum(0)


def by_pixel(images: Tensor) -> Tensor:
    return images.contiguous(memory_format=torch.channels_last)


@routine
def share(count: int, part: int, parts: int) -> tuple[int, int]:
    """Where one part's share of `count` items starts and stops."""
    return count * part // parts, count * (part + 1) // parts


@cache
def _openmp() -> Any:
    """The entry to torch's own thread team, if it has one.

    Its threads spin for a while after each operation, and would take cores from any others.
    """
    try:
        team = ctypes.CDLL(torch._C.__file__).GOMP_parallel
    except (OSError, AttributeError):
        return None
    team.argtypes, team.restype = [_TASK, ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint], None
    return team


@cache
def _source_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    parts = [repr(PROCESSOR).encode(), *(path.read_bytes() for path in sources)]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:8]

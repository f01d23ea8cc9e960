"""Run kernels on torch's threads, and allocate the buffers that they fill."""

import ctypes
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from bench_models.kernels.cpu.compiling import prepare, routine
from bench_models.kernels.cpu.simd import LANES

_TASK = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_HUGE = 1 << 20  # floats; from this size on, NumPy asks Linux for huge pages


def launch(
    function: Callable[..., None], *arguments: Tensor | int | None, scratch: int = 0
) -> None:
    """Run one part of a kernel on each of torch's threads, with tensors passed as addresses.

    None is the address 0. With `scratch`, a last argument is the address of that many floats for
    the part's own use.
    """
    prepare(function)
    parts = torch.get_num_threads()
    values = [a if type(a) is int else _integer(a) for a in arguments]
    spaces = [buffer(scratch) for _ in range(parts if scratch else 0)]
    waiting, errors = iter(range(parts)), []

    def work(_: object = None) -> None:
        try:
            for part in waiting:  # one iterator for all threads, however many of them start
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
    """Return where a tensor's data starts, counted in floats."""
    return tensor.data_ptr() // 4


def buffer(*shape: int) -> Tensor:
    """Allocate uninitialised floats. Large ones use NumPy's huge pages, for fewer page faults."""
    count = math.prod(shape)
    if count < _HUGE:
        return torch.empty(shape, dtype=torch.float32, device="cpu")
    block = np.empty(count + 16, np.float32)
    start = -block.ctypes.data % 64 // 4  # onto a cache line
    return torch.from_numpy(block[start : start + count].reshape(shape))


def maps(batch: int, channels: int, rows: int, columns: int) -> Tensor:
    """Allocate feature maps with the channels last. They are no view, so in-place changes work."""
    if batch * channels * rows * columns < _HUGE:
        shape, layout = (batch, channels, rows, columns), torch.channels_last
        return torch.empty(shape, dtype=torch.float32, device="cpu", memory_format=layout)
    return buffer(batch, rows, columns, channels).permute(0, 3, 1, 2).detach()


def summed(parts: Tensor) -> Tensor:
    """Add up the threads' partial results, which lie along the first axis."""
    return parts[0] if parts.shape[0] == 1 else parts.sum(0)


def whole_vectors(values: Tensor) -> Tensor:
    """Make a tensor contiguous, with zeros that fill its last axis up to whole vectors."""
    missing = -values.shape[-1] % LANES
    return (F.pad(values, (0, missing)) if missing else values).contiguous()


def first_entries(values: Tensor, count: int) -> Tensor:
    """Undo `whole_vectors`. A slice of everything would copy its gradient for nothing."""
    return values if values.shape[-1] == count else values[..., :count]


def by_pixel(images: Tensor) -> Tensor:
    return images.contiguous(memory_format=torch.channels_last)


@routine
def share(count: int, part: int, parts: int) -> tuple[int, int]:
    """Return the range of `count` items that one thread takes."""
    return count * part // parts, count * (part + 1) // parts


@cache
def _openmp() -> Any:
    """Find the function that runs work on torch's own OpenMP threads. None if there is none.

    Those threads spin for a while after each operation, so they would slow any other threads down.
    """
    try:
        team = ctypes.CDLL(torch._C.__file__).GOMP_parallel
    except (OSError, AttributeError):
        return None
    team.argtypes, team.restype = [_TASK, ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint], None
    return team

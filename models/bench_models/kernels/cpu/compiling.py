"""Compile kernels with Numba, and cache them on disk."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock, Timeout
from numba.core.types import int64, unliteral

from bench_models.kernels.cpu.processor import PROCESSOR

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"no_cfunc_wrapper": True, "error_model": "numpy"}
_kernels: list[Any] = []


def routine(function: F, **options: bool) -> F:
    """Compile a function that only kernels call."""
    compiled = cast(Any, numba.njit)(no_cpython_wrapper=True, **_OPTIONS, **options)(function)
    # Numba would compile it again for each constant that a caller passes.
    typed = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: typed([*map(unliteral, kinds)], named)
    return cast(F, compiled)


def inlined(function: F) -> F:
    """Compile a routine into each of its callers, so that a constant argument unrolls its loops."""
    return routine(function, forceinline=True)


def kernel(function: F) -> F:
    """Compile `function(part, parts, *integers)` on first use, and keep the result on disk.

    Integers give each kernel one signature, so processes that race to cache it write the same file.
    """
    # Numba watches a kernel's own file only. Renaming it also notices edits to what it calls, and
    # keeps unlike processors that share a disk from racing for one index of the cache.
    function.__qualname__ += _source_digest()
    compiled = cast(Any, numba.njit)(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder can be written: compile in each process
        compiled.enable_caching()
    _kernels.append(compiled)
    return cast(F, compiled)


def prepare(wanted: Any) -> None:
    """Compile a kernel, or load it from the cache.

    Processes that start together share the work. While another process compiles this kernel, this
    one does not wait, but compiles other kernels that it is likely to need.
    """
    for other in reversed(_kernels):
        if wanted.overloads or _compile_unless_taken(wanted):
            return
        if not other.overloads:
            _compile_unless_taken(other)


def _compile_unless_taken(compiled: Any) -> bool:
    folder, function = compiled.stats.cache_path, compiled.py_func
    if folder is None:
        return True  # nothing can be shared, and its first call compiles it
    lock = FileLock(Path(folder, f"{function.__module__}.{function.__qualname__}.lock"))
    try:
        with lock.acquire(blocking=False):
            compiled.compile((int64,) * function.__code__.co_argcount)
    except (OSError, NotImplementedError) as error:  # taken, or a disk that has no locks
        return not isinstance(error, Timeout)
    return True


@cache
def _source_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    parts = [repr(PROCESSOR).encode(), *(path.read_bytes() for path in sources)]
    return hashlib.sha256(b"".join(parts)).hexdigest()[:8]

"""Decide when a kernel may replace torch's own operations.

A kernel reads raw memory and is invisible to torch's dispatcher. So these checks list what is known
to be safe, and everything else takes the plain path. They need some private names of torch. If a
version of torch lacks one, every layer takes the plain path.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

import torch
from torch import Tensor, nn
from torch.autograd import forward_ad

HOOKS = ("forward_pre", "forward", "backward_pre", "backward")

# Any other dispatch key marks a tensor as negated, sparse, nested or wrapped by a transform, and
# marks a thread as traced, transformed or under a dispatch mode.
_TENSOR_KEYS = {
    on: (on, "ADInplaceOrView", f"Autograd{on}", f"Autocast{on}") for on in ("CPU", "CUDA")
}
_THREAD_KEYS = ("BackendSelect", "ADInplaceOrView")
_TORCH_CHANGED = (AttributeError, TypeError)  # a private name is gone, or takes other arguments

_plain = ContextVar("plain", default=False)


@contextmanager
def plain_path() -> Iterator[None]:
    """Run every layer as ordinary torch operations. Second derivatives need this."""
    token = _plain.set(True)
    try:
        yield
    finally:
        _plain.reset(token)


def can_use_kernel(*tensors: Tensor, on: str = "CPU") -> bool:
    """Tell whether a forward pass on these tensors may use a kernel."""
    if torch.compiler.is_compiling() or _plain.get() or torch.is_autocast_enabled("cpu"):
        return False
    try:
        return (
            forward_ad._current_level < 0
            # Such hooks could hand the backward pass other values, or another layout.
            and torch._C._autograd._top_saved_tensors_default_hooks(True) is None
            and all(
                type(mode) is torch.utils._device.DeviceContext
                for mode in torch.overrides._get_current_function_mode_stack()
            )
            and readable(*tensors, on=on)
        )
    except _TORCH_CHANGED:
        return False


def obstacle(*tensors: Tensor) -> str:
    """Say why a forward pass on these tensors may use no CPU kernel. It is empty if it may."""
    if can_use_kernel(*tensors):
        return ""
    if all(tensor.is_cpu and tensor.dtype == torch.float32 for tensor in tensors):
        return "it runs under plain_path, autocast, a compiler or a transform"
    return "its kernels need float32 on a CPU"


def readable(*tensors: Tensor, on: str = "CPU") -> bool:
    """Tell whether these are plain float32 values in memory, and nothing traces their use."""
    if torch._C._dispatch_tls_local_include_set().raw_repr() & _all_keys_but(_THREAD_KEYS):
        return False
    unusual = _all_keys_but(_TENSOR_KEYS[on])
    return all(
        type(tensor) in (Tensor, nn.Parameter)
        and not torch._C._dispatch_keys(tensor).raw_repr() & unusual
        and tensor.dtype == torch.float32
        and tensor.numel() > 0
        and tensor.data_ptr() % 4 == 0
        for tensor in tensors
    )


def skippable(module: nn.Module, kind: type[nn.Module]) -> bool:
    """Tell whether calling the module would run `kind.forward` and nothing else."""
    if type(module) is not kind or "forward" in vars(module):
        return False
    try:
        return not any(
            getattr(module, f"_{name}_hooks") or getattr(nn.modules.module, f"_global_{name}_hooks")
            for name in HOOKS
        )
    except _TORCH_CHANGED:
        return False


@cache
def _all_keys_but(names: tuple[str, ...]) -> int:
    """Return a bit mask of all of torch's dispatch keys except the named ones."""
    bits = 0
    for name in names:
        bits |= torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, name)).raw_repr()
    return ~bits

"""When a kernel may stand in for torch's own operations.

A kernel reads raw memory and is invisible to torch's dispatcher. So these checks list what is known
to be safe, and whatever else torch has or gains takes the plain path.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import Tensor, nn
from torch.autograd import forward_ad
from torch.overrides import _get_current_function_mode_stack
from torch.utils._device import DeviceContext

HOOKS = ("forward_pre", "forward", "backward_pre", "backward")

_plain = ContextVar("plain", default=False)


def _all_but(*names: str) -> int:
    """The bits of torch's dispatch keys, less those of the named ones."""
    bits = 0
    for name in names:
        bits |= torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, name)).raw_repr()
    return ~bits


# Another key marks a tensor as negated, sparse, nested or wrapped by a transform, and marks a
# thread as traced, transformed or under a dispatch mode.
_ODD_TENSOR = {
    on: _all_but(on, "ADInplaceOrView", f"Autograd{on}", f"Autocast{on}") for on in ("CPU", "CUDA")
}
_ODD_THREAD = _all_but("BackendSelect", "ADInplaceOrView")


@contextmanager
def plain_path() -> Iterator[None]:
    """Run every layer as ordinary torch operations, as second derivatives need."""
    token = _plain.set(True)
    try:
        yield
    finally:
        _plain.reset(token)


def can_use_kernel(*tensors: Tensor, on: str = "CPU") -> bool:
    """Whether a forward pass on these tensors may use a kernel."""
    return (
        not torch.compiler.is_compiling()
        and not _plain.get()
        and not torch.is_autocast_enabled("cpu")
        and forward_ad._current_level < 0
        # Such hooks could hand the backward pass other values, or another layout.
        and torch._C._autograd._top_saved_tensors_default_hooks(True) is None
        and all(type(mode) is DeviceContext for mode in _get_current_function_mode_stack())
        and readable(*tensors, on=on)
    )


def readable(*tensors: Tensor, on: str = "CPU") -> bool:
    """Whether these are just the float32 values in their memory, and nothing watches their use."""
    return not torch._C._dispatch_tls_local_include_set().raw_repr() & _ODD_THREAD and all(
        type(tensor) in (Tensor, nn.Parameter)
        and not torch._C._dispatch_keys(tensor).raw_repr() & _ODD_TENSOR[on]
        and tensor.dtype == torch.float32
        and tensor.numel() > 0
        and tensor.data_ptr() % 4 == 0
        for tensor in tensors
    )


def skippable(module: nn.Module, kind: type[nn.Module]) -> bool:
    """Whether calling the module would run `kind.forward` and nothing else."""
    return (
        type(module) is kind
        and "forward" not in vars(module)
        and not any(
            getattr(module, f"_{name}_hooks") or getattr(nn.modules.module, f"_global_{name}_hooks")
            for name in HOOKS
        )
    )

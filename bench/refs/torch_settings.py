"""Keep a plug-in from changing torch for the code that runs after it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch.backends import cuda, cudnn, mkldnn

Setting = tuple[Callable[[], Any], Callable[[Any], object]]  # how to read it, and how to set it


def _attribute(owner: object, name: str) -> Setting:
    return partial(getattr, owner, name), partial(setattr, owner, name)


def _autocast(device: str) -> Setting:
    return partial(torch.is_autocast_enabled, device), partial(torch.set_autocast_enabled, device)


def _precision(owner: object, *parts: str) -> list[Setting]:
    return [_attribute(o, "fp32_precision") for o in (owner, *(getattr(owner, p) for p in parts))]


# Setting a precision changes those below it, so the general ones come first.
SETTINGS: list[Setting] = [
    (torch.get_default_dtype, torch.set_default_dtype),
    (torch.get_default_device, torch.set_default_device),
    (torch.get_num_threads, torch.set_num_threads),
    (torch.is_grad_enabled, torch.set_grad_enabled),
    (torch.is_anomaly_enabled, torch.set_anomaly_enabled),
    (torch.get_deterministic_debug_mode, torch.set_deterministic_debug_mode),
    *(_autocast(device) for device in ("cpu", "cuda")),
    *(_attribute(cudnn, name) for name in ("enabled", "benchmark", "deterministic")),
    _attribute(mkldnn, "enabled"),
    *_precision(torch.backends),
    (torch.get_float32_matmul_precision, torch.set_float32_matmul_precision),
    _attribute(cudnn, "allow_tf32"),
    *_precision(cudnn, "conv", "rnn"),
    *_precision(mkldnn, "matmul", "conv", "rnn"),
    *_precision(cuda.matmul),
]


@contextmanager
def settings_kept() -> Iterator[None]:
    """Undo a plug-in's changes to torch's global settings, which would reach the next trial."""
    before = [_value(read) for read, _ in SETTINGS]
    try:
        yield
    finally:
        for (read, write), value in zip(SETTINGS, before, strict=True):
            if value is not None and _value(read) != value:
                write(value)


def _value(read: Callable[[], Any]) -> Any:
    try:
        return read()
    except RuntimeError:  # an older precision setting, which a newer one contradicts
        return None

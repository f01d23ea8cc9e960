"""Let a layer say which kernel it took, or why it took none. Only `kernel_report` listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import torch
from torch import nn

Listener = Callable[[str, str, nn.Module | None], None]  # the kernel, the reason and the layer

_listener = ContextVar[Listener | None]("listener", default=None)


def note(kernel: str = "", *, reason: str = "", layer: nn.Module | None = None) -> None:
    """Without `layer`, the note is about the module whose method is running."""
    if not torch.compiler.is_compiling() and (listener := _listener.get()):
        listener(kernel, reason, layer)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)

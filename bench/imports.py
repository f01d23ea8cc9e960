"""Import large libraries faster."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing(*, freeze: bool = True) -> Iterator[None]:
    """Pause the garbage collector during slow imports, whose objects are never freed anyway.

    With `freeze`, later collections skip all that exists. That is only for a process of our own.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if freeze:
            gc.freeze()
        if was_enabled:
            gc.enable()

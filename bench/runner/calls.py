"""What `bench.run`, `bench.tune` and `bench.check` share, as calls from a script or a notebook."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from json import dumps
from typing import Any

from rich.console import Console
from torch.utils.data import Dataset

from bench.errors import BadInput
from bench.refs.importer import forget_plugins
from bench.report.live import Display
from bench.trial.isolation import random_state_kept


@contextmanager
def called_from_python(quiet: bool) -> Iterator[Display]:
    """Give a display for one call, and leave the caller's random generators as they were."""
    # Jupyter asks for colours, but it can't redraw a live table. It gets plain lines in one block.
    live = None if sys.stdout and sys.stdout.isatty() else False
    forget_plugins()  # an earlier call in this process may have imported them
    with random_state_kept():  # or a random search around this call would repeat itself
        yield Display(Console(quiet=quiet, force_jupyter=False, force_interactive=live))


def as_flags(settings: Sequence[str] | Mapping[str, Any]) -> list[str]:
    """Return the argument `set` as the texts that would follow `--set`."""
    if isinstance(settings, Mapping):
        return [f"{key}={dumps(value, default=_plain)}" for key, value in settings.items()]
    return [settings] if isinstance(settings, str) else list(settings)


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if callable(value) or getattr(value, "ndim", 0) > 1 or isinstance(value, Dataset):
        raise BadInput(
            f"set: it takes plain values, not a {type(value).__name__}. Put a Python object into a "
            'dict, as in bench.run({"extends": "digits", "models": {"mine": Net}}).'
        )
    is_sequence = isinstance(value, range) or getattr(value, "ndim", 0) == 1
    return list(value) if is_sequence else str(value)

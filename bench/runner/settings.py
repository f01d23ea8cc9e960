"""The options that say where a suite runs. None of them is part of a trial's key."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from bench.errors import BadInput
from bench.trial.devices import require_device


@dataclass(frozen=True)
class Settings:
    """Where the data is, where trials run, and where results go. `read_settings` makes one."""

    out: Path
    data_dir: Path | None
    device: str
    address: str | None  # of a Ray cluster
    inline: bool  # whether trials run in this process, without Ray
    references: tuple[str | Path, ...] = ()  # as typed; they follow the suite's own


def read_settings(
    out: str | Path,
    data_dir: str | Path | None = None,
    device: str = "auto",
    address: str | None = None,
    *,
    inline: bool = False,
    reference: str | Path | Sequence[str | Path] | None = None,
) -> Settings:
    """Check the options as the user gave them, and raise BadInput if they cannot work."""
    if address == "local":  # Ray would start a new cluster, with its unsafe defaults
        address = None
    require_device(device.lower(), here=not address)
    if inline and address:
        raise BadInput("--inline runs without Ray, so it can't go with --address. Remove one.")
    if address and address.startswith("ray://"):
        raise BadInput(
            f"--address {address}: Ray Client can't stream checkpoints back. Run bench on "
            "a node of the cluster with --address auto, or send it with `ray job submit`."
        )
    data_dir = data_dir or os.environ.get("BENCH_DATA_DIR")
    data = Path(data_dir).expanduser().resolve() if data_dir else None
    if isinstance(reference, str) or not isinstance(reference, Sequence):
        reference = [] if reference is None else [reference]
    return Settings(Path(out).expanduser(), data, device.lower(), address, inline, tuple(reference))


def require_writable(folder: Path, option: str = "--out") -> None:
    """Create the folder, and raise BadInput naming the option if no file can be written in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BadInput(f"{option}: can't write to {folder} ({error.strerror}).") from None

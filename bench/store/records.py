"""The store: one checksummed safetensors file for each record, named by its key."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from bench.errors import BadInput
from bench.store.files import write_whole

FORMAT = 1
STORE = ".store"  # its name inside --out
# An alias leads from a trial's key to the one that format 1 stored it under, and `shown` says
# how many seeds a comparison had when it was first answered.
Kind = Literal["trained", "checkpoint", "measured", "alias", "shown"]


@dataclass(frozen=True)
class Record:
    info: dict[str, Any]  # JSON
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)


def digest(*parts: object) -> str:
    """A key for JSON-like values that ignores the order of their maps."""
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def reading_key(trial: str, weights: str, test: str) -> str:
    """It covers the weights, so a reading never outlives the model that it was taken from."""
    return digest(trial, weights, test)


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def digest_arrays(arrays: Mapping[str, NDArray[Any]]) -> str:
    content = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        content.update(f"{name} {array.dtype} {array.shape}".encode())
        content.update(np.ascontiguousarray(array).data)
    return content.hexdigest()[:32]


@dataclass(frozen=True)
class Store:
    root: Path
    warn: Callable[[str], None] = print

    def path(self, kind: Kind, key: str) -> Path:
        return self.root / kind / key[:2] / f"{key}.safetensors"

    def put(self, kind: Kind, key: str, record: Record) -> None:
        arrays = {name: np.asarray(array, order="C") for name, array in record.arrays.items()}
        info = json.dumps(record.info)
        checksum = digest(key, info, digest_arrays(arrays))
        header = {"format": str(FORMAT), "info": info, "checksum": checksum}
        write_whole(self.path(kind, key), save(arrays, header))

    def get(self, kind: Kind, key: str) -> Record | None:
        """The record, or None if it is absent or damaged. One from a newer release is refused."""
        path = self.path(kind, key)
        try:
            return _read(path, key)
        except FileNotFoundError:
            return None
        except (SafetensorError, KeyError, TypeError, ValueError):
            self.warn(f"{path} is damaged, and will be computed again.")
            return None

    def has(self, kind: Kind, key: str) -> bool:
        return self.path(kind, key).is_file()

    def drop(self, kind: Kind, key: str) -> None:
        self.path(kind, key).unlink(missing_ok=True)


def _read(path: Path, key: str) -> Record:
    with safe_open(path, framework="numpy") as file:
        header = file.metadata()
        if int(header["format"]) > FORMAT:
            raise BadInput(
                f"{path}: format {header['format']} is newer than this release reads ({FORMAT}). "
                "Upgrade capsbench, or choose another --out."
            )
        arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    if header["checksum"] != digest(key, header["info"], digest_arrays(arrays)):
        raise ValueError("wrong checksum")
    return Record(json.loads(header["info"]), arrays)

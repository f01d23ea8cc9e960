"""The store, which keeps each record as one checksummed safetensors file named by its key."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load, save

from bench.errors import BadInput
from bench.store.files import write_whole

FORMAT = 1
STORE = ".store"  # its name inside --out

Kind = Literal[
    "trained",  # a trial's final weights, and how its training went
    "checkpoint",  # the state of a training that has not finished
    "measured",  # a reading, or the labels of a test set
    "alias",  # leads from a trial's key to the key under which an earlier release stored it
    "fingerprint",  # says which key belongs to which behaviour of a plug-in
    "shown",  # how many seeds a comparison had when it was first answered
    "started",  # the trials and tests of a run that has not finished
]


@dataclass(frozen=True)
class Record:
    """One item in the store."""

    info: dict[str, Any]
    """Values that JSON can hold."""
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Arrays, by name."""


def digest(*parts: object) -> str:
    """Hash JSON-like values into a key. The order of a mapping's entries does not count."""
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def reading_key(trial: str, weights: str, test: str) -> str:
    """Return a reading's key. It covers the weights, so other weights never get this reading."""
    return digest(trial, weights, test)


def set_aside_key(trial: str, weights: str) -> str:
    """Return the key that keeps a trial's weights after it has been trained again."""
    return digest("set aside", trial, weights)


def digest_file(path: Path) -> str:
    """Hash a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def digest_arrays(arrays: Mapping[str, NDArray[Any]]) -> str:
    """Hash the names, types, shapes and values of arrays."""
    content = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        content.update(f"{name} {array.dtype} {array.shape}".encode())
        content.update(np.ascontiguousarray(array).data)
    return content.hexdigest()[:32]


def encode(key: str, record: Record) -> bytes:
    """Return the content of a record's file."""
    arrays = {name: np.asarray(array, order="C") for name, array in record.arrays.items()}
    info = json.dumps(record.info)
    checksum = digest(key, info, digest_arrays(arrays))
    return save(arrays, {"format": str(FORMAT), "info": info, "checksum": checksum})


def decode(key: str, content: bytes, path: Path) -> Record | None:
    """Return the record in a file's content, or None if it is damaged. Refuse a newer format."""
    try:
        # A safetensors file starts with the length of its JSON header.
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])["__metadata__"]
        if int(header["format"]) > FORMAT:
            raise BadInput(
                f"{path}: format {header['format']} is newer than this release reads ({FORMAT}). "
                "Upgrade capsbench, or choose another --out."
            )
        arrays = load(content)
        if header["checksum"] != digest(key, header["info"], digest_arrays(arrays)):
            return None
        return Record(json.loads(header["info"]), dict(sorted(arrays.items())))
    except (SafetensorError, KeyError, TypeError, ValueError):
        return None


@dataclass(frozen=True)
class Store:
    """A folder of records, which all the runs under one `--out` share."""

    root: Path
    warn: Callable[[str], None] = print

    def path(self, kind: Kind, key: str) -> Path:
        return self.root / kind / key[:2] / f"{key}.safetensors"

    def keys(self, kind: Kind) -> list[str]:
        return sorted(path.stem for path in (self.root / kind).glob("*/*.safetensors"))

    def put(self, kind: Kind, key: str, record: Record) -> None:
        write_whole(self.path(kind, key), encode(key, record))

    def get(self, kind: Kind, key: str) -> Record | None:
        """Return a record, or None if it is absent or damaged."""
        path = self.path(kind, key)
        try:
            record = decode(key, path.read_bytes(), path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if record is None:
            self.warn(f"{path} is damaged, and will be computed again.")
        return record

    def infos(self, kind: Kind) -> Iterator[dict[str, Any]]:
        """Yield the `info` of each readable record of a kind, without checking its arrays."""
        for key in self.keys(kind):
            unreadable = suppress(OSError, SafetensorError, KeyError, TypeError, ValueError)
            with unreadable, safe_open(self.path(kind, key), framework="numpy") as file:
                yield json.loads(file.metadata()["info"])

    def has(self, kind: Kind, key: str) -> bool:
        return self.path(kind, key).is_file()

    def drop(self, kind: Kind, key: str) -> None:
        self.path(kind, key).unlink(missing_ok=True)

    def set_aside(self, key: str) -> None:
        """Free a trial's key for a new training, and keep its weights for earlier runs."""
        if record := self.get("trained", key):
            self.put("trained", set_aside_key(key, record.info["weights"]), record)
        self.drop("trained", key)
        self.drop("checkpoint", key)

    def trained(self, key: str, weights: str) -> Record | None:
        """Return a trial's record with exactly these weights, even if it was set aside.

        A run folder of format 1 names no weights, and gets those that the trial has now.
        """
        record = self.get("trained", key)
        if record and weights in ("", record.info["weights"]):
            return record
        return self.get("trained", set_aside_key(key, weights))

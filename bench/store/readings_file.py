"""Write and read `readings.zip`, a run folder's own copy of its per-example readings.

Its members are the store's records, under the same keys, compressed.
"""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from bench.errors import BadInput
from bench.store.places import READINGS, store_of
from bench.store.records import Record, Store, decode, encode, reading_key
from bench.store.summary import Summary


def write_readings(
    folder: Path, summary: Summary, store: Store, labels: Mapping[str, Record]
) -> None:
    """Copy the readings of a run's metrics from the store, with their test sets' `labels`."""
    tests = {regime.name: regime.tests for regime in summary.regimes}
    keys = {
        reading_key(trial.key, trial.weights, test.identity)
        for trial in summary.trials
        for test in tests[trial.regime]
        if test.metrics
    }
    with ZipFile(folder / READINGS, "w") as archive:
        for key in sorted(keys | set(labels)):
            if record := labels.get(key) or store.get("measured", key):  # a failed test has none
                archive.writestr(ZipInfo(_member(key)), encode(key, record), ZIP_DEFLATED)


@dataclass(frozen=True)
class FolderReadings:
    """A run's readings. Those that its folder lacks are looked for in the store beside it."""

    path: Path
    archive: ZipFile | None
    store: Store

    def get(self, key: str) -> Record | None:
        try:
            content = self.archive.read(_member(key)) if self.archive else b""
        except KeyError:
            content = b""
        return decode(key, content, self.path) or self.store.get("measured", key)


@contextmanager
def open_readings(folder: Path) -> Iterator[FolderReadings]:
    """Open a run folder's readings."""
    path = folder / READINGS
    try:
        with ExitStack() as stack:
            archive = stack.enter_context(ZipFile(path)) if path.is_file() else None
            yield FolderReadings(path, archive, store_of(folder))
    except (BadZipFile, zlib.error) as error:
        raise BadInput(f"{path}: can't be read ({error}). `bench run` writes it again.") from None


def _member(key: str) -> str:
    return f"measured/{key}.safetensors"

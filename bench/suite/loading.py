"""Load the datasets that a suite names, each once."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from bench.data.dataset import Dataset, assemble
from bench.data.datasets.idx import NotOnDisk, download
from bench.errors import BadInput
from bench.refs.guard import Guard
from bench.store.records import digest
from bench.suite.suite import Data, Regime


@dataclass
class Loader:
    suite_folder: Path
    data_dir: Path | None
    guard: Guard
    dry_run: bool = False
    _loaded: dict[str, Dataset] = field(default_factory=dict)

    def for_regime(self, regime: Regime) -> tuple[Dataset, dict[str, str]]:
        """Its dataset, and the key in `Dataset.twins` of each condition that redraws it."""
        data, keys = self._load(regime.data), {}
        twins = {}
        for condition, source in regime.twins.items():
            twin = self._load(source).test
            if twin.images.shape != data.test.images.shape or np.any(
                twin.labels != data.test.labels
            ):
                raise BadInput(
                    f"conditions.{condition}.twin: {source.ref} must redraw the same test "
                    "examples, but their number, size or labels differ."
                )
            keys[condition] = twin.digest
            twins[twin.digest] = twin
        return replace(data, twins=twins), keys

    def _load(self, source: Data) -> Dataset:
        key = digest(source.ref.identity, source.cut)
        if key not in self._loaded:
            with self.guard.running(source.ref):
                data = self._read(source)
            said = {note for known in self._loaded.values() for note in known.info.notes}
            for note in data.info.notes:
                if note not in said:
                    self.guard.say(f"{source.ref.use}: {note}")
            self._loaded[key] = data
        return self._loaded[key]

    def _read(self, source: Data) -> Dataset:
        if self.data_dir and not self.data_dir.is_dir():
            self.guard.say(f"--data-dir {self.data_dir} is not a folder.")
        read = partial(source.ref.bind(), self.data_dir or self.suite_folder)
        try:
            return assemble(str(source.ref), read, source.cut)
        except NotOnDisk as missing:
            if self.data_dir:
                raise
            if self.dry_run:
                self.guard.say(
                    f"{missing.source.name} is not on disk yet; a real run downloads it."
                )
                return assemble(str(source.ref), missing.stand_in, source.cut)
            self.guard.say(f"Downloading {missing.source.name} to {missing.source.cache}.")
            download(missing.source)
            return assemble(str(source.ref), read, source.cut)

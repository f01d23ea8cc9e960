"""Load the datasets that a suite names, each once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from bench.data.dataset import Dataset, Split
from bench.data.datasets.missing import NotOnDisk
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import Reader, another_test_set, assemble
from bench.errors import BadInput
from bench.refs.guard import Guard
from bench.store.records import digest
from bench.suite.suite import Data, Regime, Suite

T = TypeVar("T")


@dataclass
class Loader:
    suite_folder: Path
    data_dir: Path | None
    guard: Guard
    dry_run: bool = False
    _loaded: dict[str, Dataset] = field(default_factory=dict)
    _others: dict[str, tuple[Split, list[str]]] = field(default_factory=dict)
    _said: set[str] = field(default_factory=set)

    def for_suite(self, suite: Suite) -> dict[str, tuple[Dataset, dict[str, str]]]:
        """Load the data of every regime."""
        return {name: self.for_regime(regime) for name, regime in suite.regimes.items()}

    def for_regime(self, regime: Regime) -> tuple[Dataset, dict[str, str]]:
        """Its dataset, and for some conditions their key in `Dataset.twins` or `Dataset.others`."""
        data, keys = self._load(regime.data), {}
        twins, others = {}, {}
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
        notes = []
        for condition, source in regime.others.items():
            key = digest(source.ref.identity, source.cut, data.info.classes, data.test.digest)
            if key not in self._others:
                self._others[key] = self._read(source, partial(another_test_set, like=data))
            other, said = self._others[key]
            notes += [f"Under {condition}: {note}" for note in said]
            keys[condition] = other.whole_digest
            others[other.whole_digest] = other
        self.say(regime.data, notes)
        info = data.info.model_copy(update={"notes": [*data.info.notes, *notes]})
        return replace(data, info=info, twins=twins, others=others), keys

    def say(self, source: Data, notes: Iterable[str]) -> None:
        """Each only once."""
        for note in notes:
            if note not in self._said:
                self._said.add(note)
                self.guard.say(f"{source.ref.use}: {note}")

    def _load(self, source: Data) -> Dataset:
        key = digest(source.ref.identity, source.cut)
        if key not in self._loaded:
            self._loaded[key] = self._read(source, assemble)
            self.say(source, self._loaded[key].info.notes)
        return self._loaded[key]

    def _read(self, source: Data, make: Callable[[str, Reader, LoadOptions], T]) -> T:
        if self.data_dir and not self.data_dir.is_dir():
            self.guard.say(f"--data-dir {self.data_dir} is not a folder.")
        with self.guard.running(source.ref):
            read = partial(source.ref.bind(), self.data_dir or self.suite_folder)
            try:
                return make(str(source.ref), read, source.cut)
            except NotOnDisk as missing:
                if self.data_dir or (self.dry_run and not missing.stand_in):
                    raise
                if self.dry_run and missing.stand_in:
                    self.guard.say(f"{missing.name} is not on disk yet; a real run downloads it.")
                    return make(str(source.ref), missing.stand_in, source.cut)
                self.guard.say(f"Downloading {missing.name} to {missing.cache}.")
                missing.download()
                return make(str(source.ref), read, source.cut)

"""Load the datasets that a suite names, each once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from bench.data.dataset import Dataset
from bench.data.datasets.missing import NotOnDisk
from bench.data.prepare.assemble import Reader, another_test_set, assemble, read_split
from bench.errors import BadInput
from bench.refs.guard import Guard
from bench.store.records import digest
from bench.suite.suite import Data, Regime, Suite

T = TypeVar("T")
# A regime's dataset, and for some conditions their key in `Dataset.twins` or `Dataset.others`.
Loaded = tuple[Dataset, dict[str, str]]


@dataclass
class Loader:
    """Reads datasets, downloads public ones that are missing, and prints each note once."""

    suite_folder: Path
    data_dir: Path | None
    guard: Guard
    dry_run: bool = False
    _needs: dict[str, Any] = field(default_factory=dict)  # the options that the models decide
    _cache: dict[str, Loaded] = field(default_factory=dict)
    _said: set[str] = field(default_factory=set)

    def for_suite(self, suite: Suite, outputs: int = 0) -> dict[str, Loaded]:
        """Load the data of every regime.

        `outputs` is the number of classes that the models' `weights` have, once that is known.
        """
        imported = [model.weights is not None for model in suite.models.values()]
        self._needs = {"trains": not all(imported), "outputs": outputs if any(imported) else None}
        return {name: self.for_regime(regime) for name, regime in suite.regimes.items()}

    def say(self, source: Data, notes: Iterable[str]) -> None:
        """Print those notes on a dataset that have not been printed yet."""
        for note in notes:
            if note not in self._said:
                self._said.add(note)
                self.guard.say(f"{source.ref.use}: {note}")

    def for_regime(self, regime: Regime) -> Loaded:
        """Load one regime's dataset, with the twins and further test sets of its conditions."""

        def adapted(source: Data, **more: Any) -> Data:
            return Data(source.ref, source.options.model_copy(update=self._needs | more))

        further = {name: adapted(own, test_only=True) for name, own in regime.others.items()}
        data, keys = self._with_test_sets(adapted(regime.data), further)
        self.say(regime.data, data.info.notes)
        keys, twins = dict(keys), {}
        for condition, source in regime.twins.items():
            twin = self._with_test_sets(adapted(source), {})[0].test
            same_size = twin.images.shape == data.test.images.shape
            if not same_size or np.any(twin.labels != data.test.labels):
                raise BadInput(
                    f"conditions.{condition}.twin: {source.ref} must redraw the same test "
                    "examples, but their number, size or labels differ."
                )
            keys[condition] = twin.digest
            twins[twin.digest] = twin
        return replace(data, twins=twins), keys

    def _with_test_sets(self, source: Data, further: dict[str, Data]) -> Loaded:
        """Load a dataset with its `further` test sets, whose images it must not train on."""
        key = digest(
            # Two files of a suite may write the same relative path, so the resolved one counts.
            [
                (own.ref.identity, repr(own.ref.options), own.options)
                for own in (source, *further.values())
            ],
            [*further],
        )
        if key not in self._cache:
            raw = {
                condition: self._read(own, partial(read_split, split="test", options=own.options))
                for condition, own in further.items()
            }
            tested = [own.images for own in raw.values()]
            data = self._read(source, partial(assemble, options=source.options, also_tested=tested))
            keys, others, notes = {}, {}, list(data.info.notes)
            for condition, own in further.items():
                other, said = another_test_set(str(own.ref), raw.pop(condition), own.options, data)
                notes += [f"Under {condition}: {note}" for note in said]
                keys[condition] = digest(other.whole_digest, other.background)
                others[keys[condition]] = other
            info = data.info.model_copy(update={"notes": notes})
            self._cache[key] = replace(data, info=info, others=others), keys
        return self._cache[key]

    def _read(self, source: Data, make: Callable[[str, Reader], T]) -> T:
        if self.data_dir and not self.data_dir.is_dir():
            self.guard.say(f"--data-dir {self.data_dir} is not a folder.")
        with self.guard.running(source.ref):
            read = partial(source.ref.bind(), self.data_dir or self.suite_folder)
            try:
                return make(str(source.ref), read)
            except NotOnDisk as missing:
                if self.data_dir or (self.dry_run and not missing.stand_in):
                    raise
                if self.dry_run and missing.stand_in:
                    self.guard.say(f"{missing.name} is not on disk yet; a real run downloads it.")
                    return make(str(source.ref), missing.stand_in)
                self.guard.say(f"Downloading {missing.name} to {missing.cache}.")
                missing.download()
                return make(str(source.ref), read)

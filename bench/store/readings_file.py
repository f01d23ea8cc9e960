"""Write and read `readings.zip`, a run folder's own copy of its per-example readings.

Its members are the store's records, under the same keys, compressed.
"""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np
import pandas as pd

from bench.analysis.scores import Scores
from bench.errors import BadInput, unknown
from bench.store.answers import SideScore
from bench.store.examples import Examples, average_levels
from bench.store.metrics_file import COLUMNS, with_level_names
from bench.store.places import READINGS, store_of
from bench.store.records import Record, Store, decode, encode, reading_key
from bench.store.run_folder import Run
from bench.store.stored import ArmKey
from bench.store.summary import Summary

MEMBER = "measured/{}.safetensors"


class MissingReadings(BadInput):
    """Neither a run folder nor the store beside it has a reading."""


def write_readings(folder: Path, records: Iterable[tuple[str, Record]]) -> None:
    """Write a run's readings and its test sets' labels, each under its key and only once."""
    with ZipFile(folder / READINGS, "w") as archive:
        for key, record in records:
            if (member := MEMBER.format(key)) not in archive.NameToInfo:
                archive.writestr(ZipInfo(member), encode(key, record), ZIP_DEFLATED)


@dataclass(frozen=True)
class FolderReadings:
    """A run's readings. Those that its folder lacks are looked for in the store beside it."""

    folder: Path
    summary: Summary
    archive: ZipFile | None
    store: Store
    _examples: dict[str, Examples] = field(default_factory=dict)

    def of(
        self, arm: ArmKey, condition: str, level: float, metric: str, seeds: Sequence[int]
    ) -> tuple[Examples, list[Record]]:
        """Return the examples of one level, and each seed's reading that can hold `metric`."""
        regime = next(entry for entry in self.summary.regimes if entry.name == arm.regime)
        tests = [
            test
            for test in regime.tests
            if (test.condition, test.level) == (condition, level)
            and metric.partition("/")[0] in test.metrics
        ]
        key = tests[0].labels or regime.labels if tests else ""  # format 1 lists no tests
        if key not in self._examples:
            self._examples[key] = Examples.from_record(self._record(key))
        trials = {trial.seed: trial for trial in self.summary.trials if trial.arm == arm}
        keys = [reading_key(trials[s].key, trials[s].weights, tests[0].identity) for s in seeds]
        return self._examples[key], [self._record(key) for key in keys]

    def scores(self, side: SideScore, seeds: Sequence[int]) -> Scores | None:
        """Return a side's values, averaged over its levels, or None if a reading lacks them."""
        metric = side.metric
        found = [self.of(side.arm, side.condition, level, metric, seeds) for level in side.levels]
        if any(metric not in reading.arrays for _, readings in found for reading in readings):
            return None
        return average_levels([(shown, [r.arrays[metric] for r in rs]) for shown, rs in found])

    def _record(self, key: str) -> Record:
        member, record = MEMBER.format(key), None
        if self.archive and member in self.archive.NameToInfo:
            record = decode(key, self.archive.read(member), self.folder / READINGS)
        if record := record or self.store.get("measured", key):
            return record
        raise MissingReadings(
            f"{self.folder} does not hold its per-example readings, and {self.store.root} lacks "
            f"the readings too. Run `{self.summary.command}` again, which trains only what is not "
            "stored."
        )


@contextmanager
def open_readings(folder: Path, summary: Summary) -> Iterator[FolderReadings]:
    """Open a run folder's readings."""
    path = folder / READINGS
    try:
        with ZipFile(path) if path.is_file() else nullcontext() as archive:
            yield FolderReadings(folder, summary, archive, store_of(folder))
    except (BadZipFile, zlib.error) as error:
        raise BadInput(f"{path}: can't be read ({error}). `bench run` writes it again.") from None


def examples(folder: Path, run: Run, wanted: Mapping[str, object]) -> pd.DataFrame:
    """Return a row for each example behind the rows of `metrics.csv` that match `wanted`.

    An example that a metric leaves out has no row.
    """
    rows = with_level_names(run.metrics, run.summary)
    for column, value in wanted.items():
        by_name = column == "level" and isinstance(value, str) and "level_name" in rows
        values = rows["level_name" if by_name else column]
        if not (values == value).any():
            raise BadInput(f"{folder}: {unknown(column, value, map(str, values.unique()))}")
        rows = rows[values == value]
    classes = {regime.name: regime.dataset.classes for regime in run.summary.regimes}
    parts = []
    with open_readings(folder, run.summary) as readings:
        for model, regime, seed, condition, level, metric, _ in rows[COLUMNS].to_numpy():
            shown, (reading,) = readings.of(ArmKey(model, regime), condition, level, metric, [seed])
            part = {
                "example": shown.rows,
                "label": np.array(classes[regime], object)[shown.labels],
                "value": reading.arrays[metric].astype(np.float64),
            }
            if shown.groups is not None:
                part["group"] = shown.groups[shown.rows]
            parts.append(pd.DataFrame(part)[np.isfinite(part["value"])])
    own = pd.concat(parts) if parts else pd.DataFrame(columns=["example", "label", "value"])
    shared = rows.loc[rows.index.repeat([len(part) for part in parts]), COLUMNS[:-1]]
    table = pd.concat([shared.reset_index(drop=True), own.reset_index(drop=True)], axis=1)
    return with_level_names(table, run.summary)

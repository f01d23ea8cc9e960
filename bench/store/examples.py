"""Look up the value of each test example behind a run's means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bench.errors import BadInput, unknown
from bench.store.metrics_file import COLUMNS, with_level_names
from bench.store.readings_file import FolderReadings, open_readings
from bench.store.records import Record, digest, digest_arrays, reading_key
from bench.store.run_folder import Run
from bench.store.summary import Summary


@dataclass(frozen=True)
class Examples:
    """The test examples of one level of a condition, which may be a part of a test set."""

    rows: NDArray[np.integer[Any]]
    """Their places in the test set."""
    labels: NDArray[np.integer[Any]]
    """The class of each, or its lowest class."""
    source: str = ""
    """The digest of the test set. Before format 3, this and the rest are not stored."""
    size: int = 0
    """The number of examples in the test set."""
    groups: NDArray[np.str_] | None = None
    """The group of each example of the test set, if the suite names a `group`."""

    def to_record(self) -> Record:
        info: dict[str, Any] = {"source": self.source, "size": self.size}
        arrays = {"labels": self.labels, "rows": self.rows}
        if self.groups is not None:
            names, arrays["groups"] = np.unique(self.groups, return_inverse=True)
            info["groups"] = names.tolist()
        return Record(info, arrays)

    @staticmethod
    def from_record(record: Record) -> "Examples":
        info, arrays = record.info, record.arrays
        groups = np.array(info["groups"])[arrays["groups"]] if "groups" in info else None
        rows = arrays.get("rows", np.arange(len(arrays["labels"])))
        return Examples(rows, arrays["labels"], info.get("source", ""), info.get("size", 0), groups)


@dataclass(frozen=True)
class Table:
    """One arm's values of one metric under one condition."""

    values: NDArray[np.float64]
    """`[seeds, examples]` of the whole test set, with NaN for an example that is left out."""
    groups: NDArray[np.str_] | None
    """The group of each example."""
    examples: str
    """A digest that two tables share only if they are about the same examples."""


def average_levels(levels: Sequence[tuple[Examples, Sequence[NDArray[Any]]]]) -> Table:
    """Average each example over the levels. A level has its examples, and each seed's values."""
    first, seeds = levels[0]
    sums, counts = np.zeros((2, len(seeds), first.size))
    asked = np.zeros(first.size, bool)
    for shown, values in levels:
        sums[:, shown.rows] += np.where(np.isfinite(values), values, 0)
        counts[:, shown.rows] += np.isfinite(values)
        asked[shown.rows] = True
    examples = digest(first.source, digest_arrays({"asked": asked}))
    return Table(sums / np.where(counts, counts, np.nan), first.groups, examples)


class MissingReadings(BadInput):
    """Neither a run folder nor the store beside it has a reading."""


@dataclass
class ExampleValues:
    """A run's readings, by the names in its suite."""

    summary: Summary
    readings: FolderReadings
    _examples: dict[str, Examples] = field(default_factory=dict)

    def of(
        self,
        model: str,
        regime: str,
        condition: str,
        level: float,
        metric: str,
        seeds: Sequence[int],
    ) -> tuple[Examples, list[Record]]:
        """Return the examples of one level, and each seed's reading that can hold `metric`."""
        found = next(entry for entry in self.summary.regimes if entry.name == regime)
        tests = [
            test
            for test in found.tests
            if (test.condition, test.level) == (condition, level)
            and metric.partition("/")[0] in test.metrics
        ]
        key = tests[0].labels or found.labels if tests else ""
        if key not in self._examples:
            self._examples[key] = Examples.from_record(self._record(key))
        trials = {t.seed: t for t in self.summary.trials if (t.model, t.regime) == (model, regime)}
        keys = [reading_key(trials[s].key, trials[s].weights, tests[0].identity) for s in seeds]
        return self._examples[key], [self._record(key) for key in keys]

    def table(
        self,
        model: str,
        regime: str,
        condition: str,
        levels: Sequence[float],
        metric: str,
        seeds: Sequence[int],
    ) -> Table | None:
        """Return a metric's values, averaged over `levels`, or None if a reading lacks them."""
        found = [self.of(model, regime, condition, level, metric, seeds) for level in levels]
        if any(metric not in reading.arrays for _, readings in found for reading in readings):
            return None
        return average_levels([(shown, [r.arrays[metric] for r in rs]) for shown, rs in found])

    def _record(self, key: str) -> Record:
        if not key or (record := self.readings.get(key)) is None:
            raise MissingReadings(
                f"{self.readings.path.parent} does not hold its per-example readings, and "
                f"{self.readings.store.root} lacks the readings too. Run "
                f"`{self.summary.command}` again, which trains only what is not stored."
            )
        return record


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
    with open_readings(folder) as readings:
        lookup = ExampleValues(run.summary, readings)
        for model, regime, seed, condition, level, metric, _ in rows[COLUMNS].to_numpy():
            shown, (reading,) = lookup.of(model, regime, condition, level, metric, [seed])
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

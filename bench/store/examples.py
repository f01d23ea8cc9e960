"""The test examples that a reading is about, and their average over a condition's levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.analysis.scores import Scores
from bench.store.records import Record, digest, digest_arrays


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


def average_levels(levels: Sequence[tuple[Examples, Sequence[NDArray[Any]]]]) -> Scores:
    """Average each example over the levels. A level has its examples, and each seed's values."""
    first, seeds = levels[0]
    sums, counts = np.zeros((2, len(seeds), first.size))
    asked = np.zeros(first.size, bool)
    for shown, values in levels:
        sums[:, shown.rows] += np.where(np.isfinite(values), values, 0)
        counts[:, shown.rows] += np.isfinite(values)
        asked[shown.rows] = True
    examples = digest(first.source, digest_arrays({"asked": asked}))
    return Scores(sums / np.where(counts, counts, np.nan), groups=first.groups, examples=examples)

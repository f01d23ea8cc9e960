"""One arm's values under one condition, and the estimates that can be made from them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bench.analysis.crossed import Estimate, Values, compare, compare_sets, interval, testable


@dataclass(frozen=True)
class Scores:
    """The value of one metric for each seed and each example of a test set."""

    values: Values
    """`[seeds, examples]`, with NaN for an example that is left out."""
    blind: float | None = None
    """The score that a model can expect without looking at the images."""
    groups: NDArray[np.str_] | None = None
    """The group of each example."""
    examples: str = ""
    """A digest of the test set, and of the subset that was asked for."""

    @property
    def mean(self) -> float | None:
        """The average of each seed's own mean. None if no seed has a value."""
        counted = self.values[np.isfinite(self.values).any(axis=1)]
        return float(np.nanmean(counted, axis=1).mean()) if len(counted) else None

    def without_seed_variance(self) -> "Scores":
        """Repeat the first row, for one fixed network. Its intervals then cover images alone."""
        return replace(self, values=self.values[[0, 0]])

    def interval(self) -> Estimate | None:
        """Estimate the mean. Return None with too few seeds or examples."""
        enough = testable(self.values, groups=self.groups)
        return interval(self.values, groups=self.groups) if enough else None

    def against(self, other: "Scores", *, paired: bool = False) -> Estimate | None:
        """Estimate this mean minus the other's. Return None with too few seeds or examples."""
        a, b = self.values, other.values
        if self.examples == other.examples:
            groups = other.groups if self.groups is None else self.groups
            enough = testable(a, b, groups=groups)
            return compare(a, b, paired=paired, groups=groups) if enough else None
        if not (testable(a, groups=self.groups) and testable(b, groups=other.groups)):
            return None
        return compare_sets(a, b, (self._units, other._units), paired=paired)

    @property
    def _units(self) -> NDArray[np.str_]:
        """The labels that pair two test sets: their groups, or else their row numbers.

        Pairing by row is right for a corrupted copy of a set, and harmless for an unrelated set.
        """
        rows = np.char.add("\n", np.arange(self.values.shape[1]).astype(str))
        return rows if self.groups is None else self.groups

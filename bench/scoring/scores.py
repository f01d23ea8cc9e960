"""One arm's values under one condition, and the tests that they can be put to."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bench.analysis.crossed import Comparison, Values, compare, compare_sets, interval, testable


@dataclass(frozen=True)
class Scores:
    values: Values  # [seeds, examples] of a whole test set, with NaN for those that don't count
    blind: float | None = None  # the most that a model can expect without looking at the images
    groups: NDArray[np.str_] | None = None  # of each example
    examples: str = ""  # a digest of the test set, and of the subset that was asked for

    def times(self, sign: int) -> "Scores":
        return replace(self, values=sign * self.values)

    def interval(self, baseline: float = 0) -> Comparison | None:
        """Of its mean above the baseline; None with too few seeds or examples."""
        if not testable(self.values, groups=self.groups):
            return None
        return interval(self.values - baseline, groups=self.groups)

    def against(self, other: "Scores", *, paired: bool) -> Comparison | None:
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
        """Two test sets are tied row by row. That fits a corrupted copy, and harms no other."""
        rows = np.char.add("\n", np.arange(self.values.shape[1]).astype(str))
        return rows if self.groups is None else self.groups

"""Judge whether a second training from the same seed repeats the first one's score.

Another processor rounds differently, and training magnifies that. At worst, the two trainings end
as far apart as two seeds do.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bench.analysis.crossed import Values

ROUNDING = 0.002  # the same weights can still put a few images on the other side of a boundary
DEVIATIONS = 5  # so many, because the deviation is estimated from a few seeds


@dataclass(frozen=True)
class Repeat:
    """One score of two trainings."""

    first: float
    second: float
    allowed: float  # the largest difference that rounding explains

    @property
    def holds(self) -> bool:
        return abs(self.first - self.second) <= self.allowed


def repeat(
    first: Values, second: Values, other_seeds: Sequence[Values], *, same_weights: bool
) -> Repeat | None:
    """Compare two `[N]` readings, with NaN where left out. Return None if both are empty.

    Where the weights differ, the means may differ by a few deviations: those between the other
    seeds or, if it is larger, the standard error of the difference over the examples. The seed in
    question is not among `other_seeds`, since a false score would widen its own tolerance.
    """
    means = _mean(first), _mean(second)
    if np.isnan(means).all():
        return None
    allowed = ROUNDING * max(1.0, abs(means[1]))
    if not same_weights:
        seeds = [mean for mean in map(_mean, other_seeds) if not np.isnan(mean)]
        changes = (first - second)[np.isfinite(first - second)]
        between_seeds = float(np.std(seeds, ddof=1)) if len(seeds) > 1 else 0.0
        over_examples = float(changes.std() / np.sqrt(len(changes))) if len(changes) else 0.0
        allowed += DEVIATIONS * max(between_seeds, over_examples)
    return Repeat(*means, allowed)


def _mean(values: Values) -> float:
    kept = values[np.isfinite(values)]
    return float(kept.mean()) if len(kept) else np.nan

"""From the comparisons of a suite to their verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bench.analysis.crossed import ALPHA, Comparison, Values
from bench.store.summary import Ruling

POWER = 0.8
MOST_SEEDS = 1000


@dataclass(frozen=True)
class Case:
    comparison: Comparison | None  # None with fewer than two seeds on a side
    margin: float
    higher_is_better: bool = True


@dataclass(frozen=True)
class Decision:
    verdict: Ruling
    p_adjusted: float | None = None
    p_equivalent: float | None = None
    seeds_needed: int | None = None


def holm(p: ArrayLike) -> Values:
    """Holm's step-down adjustment of a family of p-values, in their own order."""
    raw = np.asarray(p, dtype=np.float64)
    order = np.argsort(raw, kind="stable")
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)


def decide(cases: Sequence[Case]) -> list[Decision]:
    """Judge a family of claims. An untested one still counts, so a failure eases no other."""
    different = holm([c.comparison.p if c.comparison else 1 for c in cases])
    alike = holm([c.comparison.p_equivalent(c.margin) if c.comparison else 1 for c in cases])
    return [
        _decide(case, float(p), float(p_alike), len(cases))
        for case, p, p_alike in zip(cases, different, alike, strict=True)
    ]


def _decide(case: Case, p: float, p_alike: float, family: int) -> Decision:
    if case.comparison is None:
        return Decision("untested")
    if p_alike < ALPHA:
        return Decision("equivalent", p, p_alike)
    if p < ALPHA:
        as_claimed = (case.comparison.estimate > 0) == case.higher_is_better
        return Decision("supported" if as_claimed else "refuted", p, p_alike)
    return Decision("inconclusive", p, p_alike, seeds_needed(case.comparison, case.margin, family))


def seeds_needed(seen: Comparison, margin: float, family: int) -> int | None:
    """Seeds a side for a new experiment to reach a verdict four times in five.

    It takes the estimate and the variances as true, and Holm's strictest level. None means that
    the test images alone leave too much doubt.
    """
    size, level = abs(seen.estimate), ALPHA / family
    for seeds in range(max(seen.seeds) + 1, MOST_SEEDS + 1):
        planned = replace(seen, seeds=(seeds,) * len(seen.seeds))
        two_sided, one_sided, power = special.stdtrit(
            planned.freedom, [1 - level / 2, 1 - level, POWER]
        )
        if size >= (two_sided + power) * planned.error:
            return seeds
        if margin - size >= (one_sided + power) * planned.error:
            return seeds
    return None

"""Estimate a mean or a difference when both the training seed and the test images are random."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from bench.analysis.groups import by_group, freedom_of, numbered

Values = NDArray[np.float64]
ALPHA = 0.05
DECIMALS = 12  # figures are rounded to this, so that float error can't cross zero or a margin


@dataclass(frozen=True)
class Estimate:
    """A mean or a difference of means, with the components of its variance."""

    estimate: float
    seed_variances: tuple[float, ...]
    """The variance of one seed's mean, for each independent side."""
    seeds: tuple[int, ...]
    """The number of seeds of each independent side."""
    image_variance: float
    """The variance of the estimate that comes from the choice of test images."""
    examples: int
    """The number of test examples, or of groups if the examples come in groups."""
    alpha: float = ALPHA
    """The probability in the two tails of the interval together."""
    image_freedom: float | None = None
    """The degrees of freedom of the groups. None if there are no groups."""

    @property
    def low(self) -> float:
        return round(self.estimate - self.half_width(self.alpha / 2), DECIMALS)

    @property
    def high(self) -> float:
        return round(self.estimate + self.half_width(self.alpha / 2), DECIMALS)

    @property
    def p(self) -> float:
        """The two-sided p-value: the smallest `alpha` at which the interval excludes zero."""
        return 2 * self._tail(abs(self.estimate))

    def p_equivalent(self, margin: float) -> float:
        """Return the larger p of the two one-sided tests that the truth is inside ± margin."""
        room = margin - abs(self.estimate)
        return self._tail(room) if room >= 0 else 1 - self._tail(-room)

    def half_width(self, tail: float) -> float:
        """Return the half-width of the interval that leaves `tail` on each side.

        Seeds and images each get their own quantile of Student's t. One shared quantile would
        lend the images' many degrees of freedom to a few seeds that happen to agree.
        """
        sides = [(v / n, n - 1) for v, n in zip(self.seed_variances, self.seeds, strict=True)]
        total = sum(variance for variance, _ in sides)
        welch = 1 / sum((variance / total) ** 2 / df for variance, df in sides) if total else 1
        parts = [(total, welch), (self.image_variance, self.image_freedom or self.examples - 1)]
        return math.hypot(*(special.stdtrit(df, tail) * math.sqrt(v) for v, df in parts if v))

    def _tail(self, distance: float) -> float:
        """Return the tail at which the half-width is `distance`, by bisection of its logarithm."""
        steps = range(2**50)

        def tail(step: int) -> float:
            return 0.5 * math.exp(-100 * step / len(steps))

        return tail(bisect_left(steps, distance, key=lambda step: self.half_width(tail(step))))


def compare(
    a: ArrayLike, b: ArrayLike, *, paired: bool = False, groups: ArrayLike | None = None
) -> Estimate:
    """Estimate the mean of `a` minus the mean of `b`, each `[seeds, examples]`.

    The columns are the same examples on both sides; one with a NaN anywhere is left out. The rows
    are independent trainings, unless `paired` says that both sides come from the same ones.
    `groups` has a label for each example, and those with the same label are not independent.
    """
    left, right = _table(a), _table(b)
    if left.shape[1] != right.shape[1]:
        raise ValueError(f"the sides have {left.shape[1]} and {right.shape[1]} examples")
    return _of_one_set([left - right] if paired else [left, -right], groups)


def compare_sets(
    a: ArrayLike, b: ArrayLike, groups: tuple[ArrayLike, ArrayLike], *, paired: bool = False
) -> Estimate:
    """Estimate the difference of two sides that each have their own examples.

    `groups` labels the examples of each side, and a label that both sides use pairs them. Each
    side leaves out only its own NaNs.
    """
    return _of_groups([_table(a), -_table(b)], groups, paired)


def interval(a: ArrayLike, *, groups: ArrayLike | None = None) -> Estimate:
    """Estimate the mean of one `[seeds, examples]` array."""
    return _of_one_set([_table(a)], groups)


def testable(*tables: Values, groups: ArrayLike | None = None) -> bool:
    """Tell whether each side has two seeds, and two examples or groups have no NaN."""
    kept = _counted(*tables)
    units = kept.sum() if groups is None else len(np.unique(_labels(groups, kept)))
    return min(map(len, tables)) >= 2 and units >= 2


def _table(values: ArrayLike) -> Values:
    table = np.asarray(values, dtype=np.float64)
    if table.ndim != 2 or len(table) < 2:
        raise ValueError(f"need [seeds, examples] with two seeds or more, got {table.shape}")
    return table


def _counted(*tables: Values) -> NDArray[np.bool_]:
    return np.asarray(np.isfinite(np.concatenate(tables)).all(axis=0))


def _labels(groups: ArrayLike, kept: NDArray[np.bool_]) -> NDArray[Any]:
    labels = np.asarray(groups)
    if labels.shape != kept.shape:
        raise ValueError(f"need a group for each of {len(kept)} examples, got {labels.shape}")
    return labels[kept]


def _of_one_set(sides: list[Values], groups: ArrayLike | None) -> Estimate:
    kept = _counted(*sides)
    sides = [side[:, kept] for side in sides]
    if groups is None:
        return _crossed(*sides)
    return _of_groups(sides, [_labels(groups, kept)] * len(sides), paired=False)


def _of_groups(sides: list[Values], groups: Sequence[ArrayLike], paired: bool) -> Estimate:
    kept = [_counted(side) for side in sides]
    members, count = numbered([*map(_labels, groups, kept)])
    if (fewest := min(len(np.unique(own)) for own in members)) < 2:
        raise ValueError("need two groups or more")
    tables = [by_group(s[:, k], m, count) for s, k, m in zip(sides, kept, members, strict=True)]
    found = _crossed(np.sum(tables, axis=0)) if paired else _crossed(*tables)
    return replace(found, examples=fewest, image_freedom=min(map(freedom_of, members)))


def _crossed(*sides: Values) -> Estimate:
    """Estimate the sum of the means of independent sides."""
    if (examples := sides[0].shape[1]) < 2:
        raise ValueError("need two examples or more")
    by_image = np.sum([side.mean(axis=0) for side in sides], axis=0)
    # Seed-by-image noise is already in the variance of the seed means.
    counted = sum(_residual_variance(side) / len(side) for side in sides)
    return Estimate(
        estimate=round(float(by_image.mean()), DECIMALS),
        seed_variances=tuple(float(side.mean(axis=1).var(ddof=1)) for side in sides),
        seeds=tuple(len(side) for side in sides),
        image_variance=max(float(by_image.var(ddof=1)) - counted, 0.0) / examples,
        examples=examples,
    )


def _residual_variance(side: Values) -> float:
    residual = side - side.mean(axis=0) - side.mean(axis=1, keepdims=True) + side.mean()
    seeds, examples = side.shape
    return float(np.square(residual).sum() / ((seeds - 1) * (examples - 1)))

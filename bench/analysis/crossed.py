"""The crossed-variance test: both the training run and the test images are random."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from bench.analysis.groups import by_group, freedom_of, numbered

Values = NDArray[np.float64]
ALPHA = 0.05


@dataclass(frozen=True)
class Comparison:
    """An estimate and the parts of its variance."""

    estimate: float
    seed_variances: tuple[float, ...]  # of one seed's mean, for each independent side
    seeds: tuple[int, ...]
    image_variance: float  # of the estimate, from the draw of test images
    examples: int  # or groups of them, where those are the independent units
    alpha: float = ALPHA  # what its interval leaves out, in both tails together
    image_freedom: float | None = None  # where it is not one less than `examples`

    @property
    def _parts(self) -> list[tuple[float, float]]:
        sides = zip(self.seed_variances, self.seeds, strict=True)
        images = self.image_variance, self.image_freedom or self.examples - 1
        return [*((v / n, n - 1) for v, n in sides), images]

    @property
    def error(self) -> float:
        return float(np.sqrt(sum(variance for variance, _ in self._parts)))

    @property
    def freedom(self) -> float:
        """Satterthwaite's degrees of freedom."""
        if self.error == 0:
            return float(self.examples - 1)
        return 1 / sum((variance / self.error**2) ** 2 / df for variance, df in self._parts)

    @property
    def low(self) -> float:
        return self.estimate - self._half_width

    @property
    def high(self) -> float:
        return self.estimate + self._half_width

    @property
    def _half_width(self) -> float:
        return float(special.stdtrit(self.freedom, 1 - self.alpha / 2)) * self.error

    @property
    def p(self) -> float:
        """Two-sided, against a difference of zero."""
        return 2 * self._tail(abs(self.estimate))

    def p_equivalent(self, margin: float) -> float:
        """The larger p of the two one-sided tests that the difference is inside ± margin."""
        return self._tail(margin - abs(self.estimate))

    def _tail(self, distance: float) -> float:
        if self.error == 0:
            return float(1 - np.sign(distance)) / 2
        return float(special.stdtr(self.freedom, -distance / self.error))


def compare(
    a: ArrayLike, b: ArrayLike, *, paired: bool = False, groups: ArrayLike | None = None
) -> Comparison:
    """The mean of `a` minus the mean of `b`, each `[seeds, examples]`.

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
) -> Comparison:
    """Likewise where each side has examples of its own, and leaves out only its own NaNs.

    `groups` labels the examples of each side. A label that both use ties them together.
    """
    return _of_groups([_table(a), -_table(b)], groups, paired)


def interval(a: ArrayLike, *, groups: ArrayLike | None = None) -> Comparison:
    """The mean of one `[seeds, examples]` array, with its uncertainty."""
    return _of_one_set([_table(a)], groups)


def mean_of_seeds(table: Values) -> float | None:
    """Each seed counts alike, however many examples it leaves out. None if all leave out all."""
    counted = table[np.isfinite(table).any(axis=1)]
    return float(np.nanmean(counted, axis=1).mean()) if len(counted) else None


def testable(*tables: Values, groups: ArrayLike | None = None) -> bool:
    """Whether there are two seeds on each side, and two examples or groups that all count."""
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


def _of_one_set(sides: list[Values], groups: ArrayLike | None) -> Comparison:
    kept = _counted(*sides)
    sides = [side[:, kept] for side in sides]
    if groups is None:
        return _crossed(*sides)
    return _of_groups(sides, [_labels(groups, kept)] * len(sides), paired=False)


def _of_groups(sides: list[Values], groups: Sequence[ArrayLike], paired: bool) -> Comparison:
    kept = [_counted(side) for side in sides]
    members, count = numbered([*map(_labels, groups, kept)])
    if (fewest := min(len(np.unique(own)) for own in members)) < 2:
        raise ValueError("need two groups or more")
    tables = [by_group(s[:, k], m, count) for s, k, m in zip(sides, kept, members, strict=True)]
    found = _crossed(np.sum(tables, axis=0)) if paired else _crossed(*tables)
    return replace(found, examples=fewest, image_freedom=min(map(freedom_of, members)))


def _crossed(*sides: Values) -> Comparison:
    """The sum of the means of independent sides."""
    if (examples := sides[0].shape[1]) < 2:
        raise ValueError("need two examples or more")
    by_image = np.sum([side.mean(axis=0) for side in sides], axis=0)
    # Seed-by-image noise is already in the variance of the seed means.
    counted = sum(_residual_variance(side) / len(side) for side in sides)
    return Comparison(
        estimate=float(by_image.mean()),
        seed_variances=tuple(float(side.mean(axis=1).var(ddof=1)) for side in sides),
        seeds=tuple(len(side) for side in sides),
        image_variance=max(float(by_image.var(ddof=1)) - counted, 0.0) / examples,
        examples=examples,
    )


def _residual_variance(side: Values) -> float:
    residual = side - side.mean(axis=0) - side.mean(axis=1, keepdims=True) + side.mean()
    seeds, examples = side.shape
    return float(np.square(residual).sum() / ((seeds - 1) * (examples - 1)))

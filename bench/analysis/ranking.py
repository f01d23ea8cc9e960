"""Rank several arms, and say which ranks the data can't tell apart."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from bench.analysis.crossed import ALPHA, Values, compare, testable


def holm(p: ArrayLike) -> Values:
    """Holm's step-down adjustment of a family of p-values, in their own order."""
    raw = np.asarray(p, dtype=np.float64)
    order = np.argsort(raw, kind="stable")
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1)


def rank(
    tables: Sequence[Values], *, higher_is_better: bool, groups: ArrayLike | None = None
) -> list[tuple[int, list[int]]]:
    """Best first: the index of each `[seeds, examples]` table, and the ranks tied with it.

    Ranks start at 1. Holm's correction runs over all pairs.
    """
    sign = -1 if higher_is_better else 1
    order = sorted(range(len(tables)), key=lambda index: sign * np.nanmean(tables[index]))
    pairs = list(combinations(range(len(order)), 2))
    p = holm([_p(tables[order[a]], tables[order[b]], groups) for a, b in pairs])
    tied = [pair for pair, value in zip(pairs, p, strict=True) if value >= ALPHA]
    return [
        (index, [a + b - place + 1 for a, b in tied if place in (a, b)])
        for place, index in enumerate(order)
    ]


def _p(a: Values, b: Values, groups: ArrayLike | None) -> float:
    return compare(a, b, groups=groups).p if testable(a, b, groups=groups) else 1.0

"""Examples that are not independent, such as the views of one object, as one value a group."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Members = NDArray[np.intp]  # the number of each example's group


def numbered(labels: Sequence[NDArray[Any]]) -> tuple[list[Members], int]:
    """Several lists of labels under one numbering, and how many groups there are in all."""
    distinct, members = np.unique(np.concatenate(labels), return_inverse=True)
    return np.split(members, np.cumsum([len(own) for own in labels[:-1]], dtype=int)), len(distinct)


def by_group(table: NDArray[np.float64], members: Members, groups: int) -> NDArray[np.float64]:
    """`[seeds, examples]` -> `[seeds, groups]`: the jackknife's pseudo-values for each row's mean.

    With groups of one size they are the groups' means. Otherwise each example still counts alike,
    and a group that has none here sits at the mean.
    """
    means = table.mean(axis=1, keepdims=True)
    excess = np.array([np.bincount(members, row, groups) for row in table - means])
    pull = (groups - 1) * excess / (len(members) - np.bincount(members, minlength=groups))
    return np.asarray(means + pull - pull.mean(axis=1, keepdims=True))


def freedom_of(members: Members) -> float:
    """Of the variance over groups, which a few large ones dominate (Carter et al. 2017)."""
    shares = np.square(np.bincount(members) / len(members))
    return max(float(shares.sum() ** 2 / np.square(shares).sum()) - 1, 1.0)

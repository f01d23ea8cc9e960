"""Reduce examples that are not independent, such as views of one object, to one value a group."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Members = NDArray[np.intp]  # the number of each example's group


def numbered(labels: Sequence[NDArray[Any]]) -> tuple[list[Members], int]:
    """Number the groups of several lists of labels alike, and count the groups."""
    distinct, members = np.unique(np.concatenate(labels), return_inverse=True)
    return np.split(members, np.cumsum([len(own) for own in labels[:-1]], dtype=int)), len(distinct)


def by_group(table: NDArray[np.float64], members: Members, groups: int) -> NDArray[np.float64]:
    """Turn `[seeds, examples]` into `[seeds, groups]`: jackknife pseudo-values of each row's mean.

    With groups of one size these are the groups' means. Otherwise each example still has the same
    weight. A group with no example in this table gets the row's mean.
    """
    means = table.mean(axis=1, keepdims=True)
    excess = np.array([np.bincount(members, row, groups) for row in table - means])
    pull = (groups - 1) * excess / (len(members) - np.bincount(members, minlength=groups))
    return np.asarray(means + pull - pull.mean(axis=1, keepdims=True))


def freedom_of(members: Members) -> float:
    """Return the groups' degrees of freedom. Unequal sizes lower it (Carter et al. 2017)."""
    shares = np.square(np.bincount(members) / len(members))
    return max(float(shares.sum() ** 2 / np.square(shares).sum()) - 1, 1.0)

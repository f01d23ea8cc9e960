"""Metrics that are not means over images, as one pseudo-value for each image.

Each is the metric plus that image's first-order influence on it. So the mean of the pseudo-values
is the metric, and their variance over the number of images is its sampling variance.
"""

import numpy as np
from numpy.typing import NDArray

from bench.analysis.crossed import Values


def auroc(positive: Values, negative: Values) -> Values:
    """How often a positive outscores a negative, ties counting half (DeLong's placements).

    Both are `[N]`, and entry i of each comes from the same source image.
    """
    wins, losses = _share_below(negative, positive), 1 - _share_below(positive, negative)
    return wins + losses - float(wins.mean())


def _share_below(pool: Values, scores: Values) -> Values:
    pool = np.sort(pool)
    below = np.searchsorted(pool, scores, "left") + np.searchsorted(pool, scores, "right")
    return below / (2 * len(pool))


def r_squared(truth: Values, predicted: Values) -> Values:
    """The share of the variance of `truth` that `predicted` explains: `[N]` or `[N, D]` each."""
    apart = truth - predicted, truth - truth.mean(axis=0)
    error, spread = (np.square(part).reshape(len(truth), -1).sum(axis=1) for part in apart)
    unexplained = float(error.mean() / spread.mean())
    values: Values = 1 - unexplained - (error - unexplained * spread) / float(spread.mean())
    return values


def calibration_error(confidence: Values, correct: NDArray[np.bool_], bins: int = 10) -> Values:
    """The mean gap between confidence and accuracy over bins of equal width; both are `[N]`."""
    which = np.clip((confidence * bins).astype(np.intp), 0, bins - 1)
    gap = correct - confidence
    values: Values = np.sign(np.bincount(which, weights=gap, minlength=bins))[which] * gap
    return values

"""Give one pseudo-value for each image to the metrics that are not means over images.

A pseudo-value is the metric plus that image's first-order influence on it. So their mean is the
metric, and their variance divided by the number of images is the metric's sampling variance.
"""

import numpy as np
from numpy.typing import NDArray

from bench.analysis.crossed import Values


def auroc(positive: Values, negative: Values) -> Values:
    """Return how often a positive outscores a negative, with ties as half (DeLong's method).

    Both are `[N]`, and entry i of each comes from the same source image.
    """
    wins, losses = _share_below(negative, positive), 1 - _share_below(positive, negative)
    return wins + losses - float(wins.mean())


def _share_below(pool: Values, scores: Values) -> Values:
    pool = np.sort(pool)
    below = np.searchsorted(pool, scores, "left") + np.searchsorted(pool, scores, "right")
    return below / (2 * len(pool))


def r_squared(truth: Values, predicted: Values) -> Values:
    """Return the share of `truth`'s variance that `predicted` explains: `[N]` or `[N, D]` each."""
    apart = truth - predicted, truth - truth.mean(axis=0)
    error, spread = (np.square(part).reshape(len(truth), -1).sum(axis=1) for part in apart)
    values: Values = 1 - ratio(error, spread)
    return values


def ratio(part: Values, whole: Values) -> Values:
    """Return the mean of `part` over the mean of `whole`, which are both `[N]`."""
    share = float(part.mean() / whole.mean())
    values: Values = share + (part - share * whole) / float(whole.mean())
    return values


def calibration_error(confidence: Values, correct: NDArray[np.bool_], bins: int = 10) -> Values:
    """Return the mean gap between confidence and accuracy, over bins of equal width.

    Both arguments are `[N]`. Even a perfectly calibrated model shows a gap, and the less confident
    it is, the larger. So a fixed pattern with a mean of zero is added, which puts the square of
    this bias into the variance. In a comparison, only the difference of the two biases remains.
    """
    count, which = len(confidence), np.clip((confidence * bins).astype(np.intp), 0, bins - 1)
    gap = correct - confidence
    noise = np.bincount(which, np.maximum(confidence * (1 - confidence), 0))  # of each bin's sum
    # The expected size of a sum is that of a normal variable, or of its terms if they are few.
    bias = np.minimum(np.sqrt(2 / np.pi * noise), 2 * noise).sum() / count
    pattern = np.random.default_rng(0).choice([-1.0, 1.0], count)
    values: Values = np.sign(np.bincount(which, gap))[which] * gap
    values += bias * np.sqrt(count) * (pattern - pattern.mean())
    return values

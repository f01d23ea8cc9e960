import numpy as np
import pytest

from bench.analysis.repeats import repeat


def reading(right, count=1000):
    return (np.arange(count) < right).astype(float)


SEEDS = [reading(right) for right in (790, 800, 810)]  # a deviation of 0.01


@pytest.mark.parametrize(
    ("second", "same_weights", "holds"),
    [(801, True, True), (805, True, False), (840, False, True), (860, False, False)],
)
def test_only_other_weights_may_differ_as_seeds_do(second, same_weights, holds):
    assert repeat(reading(800), reading(second), SEEDS, same_weights=same_weights).holds == holds


def test_with_one_seed_only_changes_that_cancel_are_allowed():
    first = reading(800)
    assert repeat(first, np.roll(reading(810), 50), [], same_weights=False).holds
    assert not repeat(first, reading(850), [], same_weights=False).holds


def test_a_score_that_only_one_training_has_is_not_repeated():
    nothing = np.array([np.nan])
    assert not repeat(reading(800), nothing, SEEDS, same_weights=False).holds
    assert repeat(nothing, nothing, [], same_weights=False) is None

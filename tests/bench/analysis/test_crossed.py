import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bench.analysis import compare, interval


def experiment(random, seeds, by_seed, by_image, shift=0.0, images=500):
    """Right or wrong answers of two models of equal skill, unless `shift` favours the first."""
    hardness = random.normal(size=images)
    return [
        (
            1 + advantage + hardness
            + by_image * random.normal(size=images)
            + by_seed * random.normal(size=(seeds, 1))
            + 0.5 * random.normal(size=(seeds, images))
        ) > 0
        for advantage in (shift, 0)
    ]  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seeds", "by_seed", "by_image"), [(5, 0, 0.7), (5, 0.1, 0.7), (3, 0.15, 0)]
)
def test_a_true_null_is_rejected_at_most_six_times_in_a_hundred(seeds, by_seed, by_image):
    random = np.random.default_rng(0)
    found = [compare(*experiment(random, seeds, by_seed, by_image)) for _ in range(1000)]
    assert 0.01 < np.mean([not own.low <= 0 <= own.high for own in found]) <= 0.06


def test_a_real_difference_is_found():
    random = np.random.default_rng(1)
    found = [compare(*experiment(random, 5, 0.05, 0.5, shift=0.4)) for _ in range(30)]
    assert np.mean([c.low > 0 for c in found]) > 0.9


def test_it_is_welchs_test_when_only_seeds_vary():
    a, b = np.array([0.9, 0.8, 0.85, 0.95]), np.array([0.7, 0.78, 0.74])
    found = compare(np.tile(a[:, None], 50), np.tile(b[:, None], 50))
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert found.p == pytest.approx(welch.pvalue)
    assert (found.low, found.high) == pytest.approx(tuple(welch.confidence_interval()))


def test_it_is_the_paired_test_when_only_images_vary():
    a, b = np.random.default_rng(2).normal(size=(2, 40))
    assert compare([a, a], [b, b, b]).p == pytest.approx(stats.ttest_rel(a, b).pvalue)


def test_equivalence_is_the_larger_of_two_one_sided_tests():
    a, b = np.array([0.5, 0.52, 0.49, 0.51]), np.array([0.5, 0.48, 0.51])
    above = stats.ttest_ind(a + 0.03, b, equal_var=False, alternative="greater").pvalue
    below = stats.ttest_ind(a - 0.03, b, equal_var=False, alternative="less").pvalue
    found = compare(np.tile(a[:, None], 9), np.tile(b[:, None], 9))
    assert found.p_equivalent(0.03) == pytest.approx(max(above, below))


def test_identical_samples_give_a_p_of_one_and_no_nan():
    found = compare(np.ones((3, 10)), np.ones((3, 10)))
    assert (found.estimate, found.low, found.high, found.p) == (0, 0, 0, 1)


def test_pairing_takes_out_what_a_seed_does_to_both_sides():
    random = np.random.default_rng(3)
    a = random.normal(size=(5, 1)) + 0.1 * random.normal(size=(5, 200))
    b = a - 0.05 + 0.01 * random.normal(size=a.shape)
    assert compare(a, b, paired=True).p < 1e-4 < 0.5 < compare(a, b).p


def test_an_example_with_a_nan_is_left_out():
    assert interval([[1, 3, np.nan], [1, 3, 100]]).estimate == 2


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(2, 6))
def test_seeds_are_never_paired_by_position(seed, left, right):
    random = np.random.default_rng(seed)
    a, b = random.random((left, 30)), random.random((right, 30))
    found, mirrored = compare(a, b), compare(random.permutation(b), random.permutation(a))
    assert (found.p, found.low) == pytest.approx((mirrored.p, -mirrored.high))
    assert (found.p < 0.05) == (not found.low <= 0 <= found.high)


@pytest.mark.parametrize("shapes", [((1, 9), (3, 9)), ((3, 9), (3, 8)), ((9,), (9,))])
def test_arrays_that_cannot_be_compared_are_refused(shapes):
    with pytest.raises(ValueError, match="examples"):
        compare(*map(np.ones, shapes))


def test_seeds_and_images_each_get_their_own_quantile():
    by_seed, by_image = np.array([[-1.0], [1.0]]), np.tile([-3.0, 3.0], 5)
    # Each adds a variance of 1. Tables give t = 12.706 at one degree of freedom and 2.262 at nine.
    found = interval(by_seed + by_image)
    assert found.high == pytest.approx(np.hypot(12.706, 2.262), abs=1e-3)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bench.analysis import answer, compare, compare_sets, interval


def views(random, groups, lead=0.0, seeds=5):
    """Two models' scores, where each finds some objects hard in all their views."""
    count = groups.max() + 1
    shared = random.normal(size=count)[groups]
    return [
        ahead + 0.2 * (shared + 0.7 * random.normal(size=count)[groups])
        + 0.02 * random.normal(size=(seeds, 1)) + 0.3 * random.normal(size=(seeds, len(groups)))
        for ahead in (lead, 0)
    ]  # fmt: skip


SIZES = {"few": [40] * 6, "uneven": [3] * 15 + [20] * 6 + [80] * 3}


@pytest.mark.slow
@pytest.mark.parametrize("sizes", SIZES)
def test_wrong_answers_stay_at_five_in_a_hundred_only_if_groups_are_counted(sizes):
    random, groups = np.random.default_rng(0), np.repeat(range(len(SIZES[sizes])), SIZES[sizes])
    tables = [views(random, groups) for _ in range(1000)]
    said = [answer(a, [b], margin=0, groups=groups).answer for a, b in tables]
    assert 940 <= said.count("open") < 990
    assert [answer(a, [b], margin=0).answer for a, b in tables[:200]].count("open") < 170


def test_a_real_lead_is_found_over_groups():
    random, groups = np.random.default_rng(1), np.repeat(range(24), 20)
    found = [compare(*views(random, groups, lead=0.2), groups=groups) for _ in range(50)]
    assert np.mean([own.low > 0 for own in found]) > 0.9


@given(st.integers(0, 999), st.integers(2, 30))
def test_ten_copies_of_each_image_as_one_group_leave_the_interval(seed, count):
    random = np.random.default_rng(seed)
    a, b = random.random((2, 3, count)) < 0.7
    copies = random.permutation(np.repeat(range(count), 10))
    names = np.char.add("image ", copies.astype(str))
    once, often = compare(a, b), compare(a[:, copies], b[:, copies], groups=names)
    assert (often.estimate, often.low, often.high) == pytest.approx(
        (once.estimate, once.low, once.high), abs=1e-6
    )


def test_each_example_counts_alike_in_groups_of_any_size():
    values = np.random.default_rng(2).random((3, 10))
    assert interval(values, groups=[0] * 7 + [1, 1, 2]).estimate == pytest.approx(values.mean())


def test_two_subsets_of_the_same_objects_are_paired_by_object():
    a, b = np.random.default_rng(3).normal(size=(2, 12))
    ours, theirs = np.repeat(range(12), 2), np.tile(range(12), 3)
    found = compare_sets([a[ours]] * 2, [b[theirs]] * 2, (ours, theirs))
    assert found.p == pytest.approx(stats.ttest_rel(a, b).pvalue)


@pytest.mark.parametrize(("groups", "message"), [([0, 1], "each of 4"), ([7] * 4, "two groups")])
def test_groups_that_cannot_be_counted_are_refused(groups, message):
    with pytest.raises(ValueError, match=message):
        compare(np.eye(4), np.ones((4, 4)), groups=groups)

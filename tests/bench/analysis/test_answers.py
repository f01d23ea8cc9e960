from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from bench.analysis import Comparison, answer, holm
from bench.analysis.answers import Lead, decide, seeds_to_settle
from bench.analysis.ranking import rank
from bench.store.metrics import MetricInfo

MARGIN, LOOKS = 0.01, (5, 10, 20, 40)


def lead(estimate, seed_deviation=0.002, image_error=0.0, gate=False):
    found = Comparison(estimate, (seed_deviation**2,) * 2, (5, 5), image_error**2, 1000)
    return Lead(found, 0 if gate else MARGIN, gate)


def test_holm_matches_a_hand_calculation():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.parametrize(
    ("leads", "word", "deciding"),
    [
        ([lead(0.2), lead(0.05)], "yes", 1),
        ([lead(0.2), lead(0.005, gate=True)], "yes", 0),
        ([lead(0.009)], "yes", 0),
        ([lead(0.2), lead(0.005)], "negligible", 1),
        ([lead(0.2), lead(0.001)], "no", 1),
        ([lead(0.005), lead(0.02, 0.1)], "no", 0),
        ([lead(0.001), lead(-0.05)], "no", 1),
        ([lead(0.2), lead(-0.05, gate=True)], "no", 1),
        ([lead(0, 0)], "no", 0),
        ([lead(0.2), lead(0.02, 0.1)], "open", 1),
        ([lead(0.2), lead(0.001, gate=True)], "open", 1),
        ([lead(0.2), None], "untested", 1),
    ],
)
def test_each_answer_and_the_comparison_that_it_rests_on(leads, word, deciding):
    made = decide(leads)
    assert (made.answer, made.deciding) == (word, deciding)


@pytest.mark.parametrize(
    ("seen", "verdict"),
    [
        (lead(0.001), "equivalent"),
        (lead(0.003, 0.0001), "equivalent"),  # real, but too small to matter
        (lead(0.05), "supported"),
        (lead(-0.05), "refuted"),
        (lead(0.02, 0.03), "inconclusive"),
    ],
)
def test_each_verdict(seen, verdict):
    assert seen.verdict == verdict


@pytest.mark.parametrize(
    ("rivals", "looks", "tail"), [(1, 1, 0.025), (2, 1, 0.025), (4, 4, 0.05 / 16)]
)
def test_where_only_seeds_vary_the_interval_is_welchs_at_the_shared_level(rivals, looks, tail):
    a, b = np.random.default_rng(0).normal(size=(2, 6, 1))
    found = answer(a.repeat(9, 1), [b.repeat(9, 1)] * rivals, margin=0.1, looks=looks).leads[0]
    welch = stats.ttest_ind(a[:, 0], b[:, 0], equal_var=False).confidence_interval(1 - 2 * tail)
    assert (found.comparison.low, found.comparison.high) == pytest.approx(tuple(welch))


@pytest.mark.parametrize("rivals", [1, 4])
@pytest.mark.parametrize(
    ("truth", "wrong"), [(0, {"yes", "negligible"}), (MARGIN, {"no", "negligible"})]
)
def test_at_most_one_answer_in_twenty_is_wrong_over_four_looks(rivals, truth, wrong):
    """Seeds, images and their crossing all add noise, enough that the later looks are needed."""
    random, words, taken = np.random.default_rng(rivals), [], []
    for _ in range(500):
        shape = (1 + rivals, LOOKS[-1], 40)
        tables = 0.008 * random.normal(size=(*shape[:2], 1)) + 0.02 * random.normal(size=shape)
        tables += 0.006 * random.normal(size=(shape[0], 1, shape[2]))
        tables[0] += truth
        for seeds in LOOKS:
            word = answer(tables[0, :seeds], tables[1:, :seeds], margin=MARGIN, looks=4).answer
            if word != "open":
                break
        words.append(word)
        taken.append(seeds)
    assert np.mean([word in wrong for word in words]) <= 0.05
    assert set(taken) == set(LOOKS)
    assert words.count("open") < 300


@given(st.floats(-0.03, 0.03), st.floats(1e-5, 0.02), st.floats(0.001, 0.05))
def test_the_printed_interval_and_the_adjusted_p_agree_with_the_word(estimate, deviation, alpha):
    seen = lead(estimate, deviation)
    seen = replace(seen, comparison=replace(seen.comparison, alpha=alpha))
    metric, found = MetricInfo(name="", label="", meaning="", percent=True), seen.comparison
    places = metric.deciding_decimals([found.low, found.high], MARGIN)
    low, high = map(
        float, metric.span(found.low, found.high, places).replace("−", "-").split(" to ")
    )
    word = ("negligible" if low > 0 else "no") if high < 1 else "yes" if low > 0 else "open"
    assert decide([seen]).answer == word
    assert (seen.adjusted(found.p) < 0.05) == (low > 0 or high < 0)


def test_the_seeds_to_settle_match_the_textbook_sample_size():
    # 80% power for one standard deviation at 5% takes 17 a side (Cohen's tables).
    assert seeds_to_settle([lead(0.03, 0.03)], 0.05) == 17


def test_many_seeds_are_a_number_and_only_too_few_images_are_none():
    assert seeds_to_settle([lead(0.005, 0.1)], 0.05) == pytest.approx(6280, abs=5)
    assert seeds_to_settle([lead(0.01, image_error=0.02)], 0.05) is None


def test_a_ranking_ties_only_what_the_data_cannot_part():
    random = np.random.default_rng(0)
    tables = [mean + 0.1 * random.normal(size=(5, 400)) for mean in (0.5, 0.9, 0.5)]
    ranks = rank(tables, higher_is_better=True)
    assert ranks[0] == (1, [])
    assert [tied for _, tied in ranks[1:]] == [[3], [2]]

import numpy as np
import pytest

from bench.analysis import Comparison, holm
from bench.analysis.ranking import rank
from bench.analysis.verdicts import Case, decide


def seen(estimate, seed_deviation=0.004, image_error=0.0):
    return Comparison(estimate, (seed_deviation**2,) * 2, (5, 5), image_error**2, 1000)


def test_holm_matches_a_hand_calculation():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.parametrize(
    ("case", "verdict"),
    [
        (Case(None, 0.01), "untested"),
        (Case(seen(0.001), 0.01), "equivalent"),
        (Case(seen(0.003, 0.0001), 0.01), "equivalent"),  # real, but too small to matter
        (Case(seen(0.05), 0.01), "supported"),
        (Case(seen(-0.05), 0.01), "refuted"),
        (Case(seen(-0.05), 0.01, higher_is_better=False), "supported"),
        (Case(seen(0.02, 0.03), 0.01), "inconclusive"),
    ],
)
def test_each_verdict(case, verdict):
    assert decide([case])[0].verdict == verdict


@pytest.mark.parametrize("case", [Case(seen(0.007), 0.001), Case(seen(0.004), 0.01)])
def test_the_correction_covers_both_kinds_of_test_and_counts_untested_claims(case):
    assert decide([case])[0].verdict != "inconclusive"
    assert decide([case, *[Case(None, 0.01)] * 9])[0].verdict == "inconclusive"


def test_seeds_needed_matches_the_textbook_sample_size():
    # 80% power for one standard deviation at 5% takes 17 a side (Cohen's tables).
    assert decide([Case(seen(0.03, 0.03), 0.01)])[0].seeds_needed == 17


def test_no_number_of_seeds_makes_up_for_too_few_images():
    made = decide([Case(seen(0.01, image_error=0.02), 0.01)])[0]
    assert (made.verdict, made.seeds_needed) == ("inconclusive", None)


def test_a_ranking_ties_only_what_the_data_cannot_part():
    random = np.random.default_rng(0)
    tables = [mean + 0.1 * random.normal(size=(5, 400)) for mean in (0.5, 0.9, 0.5)]
    ranks = rank(tables, higher_is_better=True)
    assert ranks[0] == (1, [])
    assert [tied for _, tied in ranks[1:]] == [[3], [2]]

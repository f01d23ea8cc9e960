from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from bench.analysis import Estimate, answer
from bench.analysis.answers import alpha_for, decide, seeds_to_settle, verdict

MARGIN = 0.01


def lead(estimate, seed_deviation=0.002, image_error=0.0):
    return Estimate(estimate, (seed_deviation**2,) * 2, (5, 5), image_error**2, 1000)


@pytest.mark.parametrize(
    ("rivals", "gates", "word", "deciding"),
    [
        ([lead(0.2), lead(0.05)], [], "yes", 1),
        ([lead(0.2)], [lead(0.005)], "yes", 0),
        ([lead(0.01)], [], "yes", 0),
        ([lead(0.009)], [], "open", 0),
        ([lead(0.2), lead(0.005)], [], "negligible", 1),
        ([lead(0.2), lead(0.001)], [], "no", 1),
        ([lead(0.005), lead(0.02, 0.1)], [], "no", 0),
        ([lead(0.001), lead(-0.05)], [], "no", 1),
        ([lead(0.2)], [lead(-0.05)], "no", 1),
        ([lead(0.2)], [lead(0, 0)], "no", 1),
        ([lead(0, 0)], [], "no", 0),
        ([lead(0.2), lead(0.02, 0.1)], [], "open", 1),
        ([lead(0.2)], [lead(0.001)], "open", 1),
        ([lead(0.2), None], [], "untested", 1),
    ],
)
def test_each_answer_and_the_comparison_that_it_rests_on(rivals, gates, word, deciding):
    made = decide(rivals + gates, [MARGIN] * len(rivals) + [0] * len(gates), looks=1)
    assert (made.answer, made.deciding) == (word, deciding)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ((0.1, -0.5, 0.7), "equivalent"),
        ((0.3, 0.2, 0.4), "equivalent"),
        ((-0.3, -0.4, -0.2), "equivalent"),
        ((1, 0.1, 1.9), "supported"),
        ((-5, -9, -1), "refuted"),
        ((-2, -4.5, 0.5), "not-better"),
        ((0.9, 0.1, 1.7), "inconclusive"),
        ((2, -1, 5), "inconclusive"),
    ],
)
def test_each_verdict_at_a_margin_of_one_point(points, expected):
    assert verdict(*points, margin=1) == expected


def test_a_lead_of_exactly_one_margin_is_not_lost_to_float_error():
    model, rival = np.full((2, 10), 0.3), np.full((2, 10), 0.2)
    assert 0.3 - 0.2 < 0.1
    assert answer(model, [rival], margin=0.1).answer == "yes"


@pytest.mark.parametrize(
    ("rivals", "looks", "seeds", "tail"),
    [(1, 1, 2, 0.025), (2, 1, 2, 0.025), (4, 4, 6, 0.05 / 16), (4, 1, 2, 0.05 / 8)],
)
def test_where_only_seeds_vary_the_interval_is_welchs(rivals, looks, seeds, tail):
    a, b = np.random.default_rng(0).normal(size=(2, seeds, 1))
    found = answer(a.repeat(9, 1), [b.repeat(9, 1)] * rivals, margin=0.1, looks=looks).leads[0]
    welch = stats.ttest_ind(a[:, 0], b[:, 0], equal_var=False).confidence_interval(1 - 2 * tail)
    assert (found.low, found.high) == pytest.approx(tuple(welch))


# The standard deviations that the model's seeds, a rival's seeds and the images add to a mean
NOISE = {
    "equal seeds": (1, 1, 0.1),
    "noisy rivals": (1, 5, 0.1),
    "very noisy rivals": (1, 15, 0.1),
    "noisy model": (5, 1, 0.1),
    "noisy rivals and images": (0.3, 3, 1),
    "images": (0.2, 0.2, 2),
}
FREEDOMS = np.geomspace(1, 100, 40)


def draw(random, count, rivals, seeds, units, noise):
    """Experiments in which the model's true lead is zero: `[count, sides, seeds, units]`."""
    by_seed = np.array([noise[0]] + [noise[1]] * rivals, np.float32)[:, None, None]
    shape = (count, 1 + rivals, seeds, units)
    normal = lambda *size: random.standard_normal(size, np.float32)  # noqa: E731
    by_unit = normal(*shape[:2], 1, units) * noise[2] * units**0.5
    return by_seed * normal(*shape[:3], 1) + by_unit + 0.3 * normal(*shape)


def all_intervals(tables, alpha):
    """The rule's estimates and half-widths for many experiments at once."""
    seeds, units = tables.shape[2:]
    by_seed, by_unit = tables.mean(3, np.float64), tables.mean(2, np.float64)
    residual = np.einsum("esij,esij->es", tables, tables, dtype=np.float64)
    residual -= seeds * np.square(by_unit).sum(2) + units * seeds * by_seed.var(2)
    residual /= (seeds - 1) * (units - 1) * seeds
    variance, difference = by_seed.var(2, ddof=1) / seeds, by_unit[:, :1] - by_unit[:, 1:]
    of_units = np.maximum(difference.var(2, ddof=1) - residual[:, :1] - residual[:, 1:], 0) / units
    ours, theirs = variance[:, :1], variance[:, 1:]
    welch = (seeds - 1) * (ours + theirs) ** 2 / (ours**2 + theirs**2)
    table = np.log(special.stdtrit(FREEDOMS, 1 - alpha / 2))
    of_seeds = np.exp(2 * np.interp(-1 / welch, -1 / FREEDOMS, table)) * (ours + theirs)
    width = np.sqrt(of_seeds + special.stdtrit(units - 1, alpha / 2) ** 2 * of_units)
    return difference.mean(2), width


def all_answers(estimate, width, margin):
    small, shown = (estimate + width < margin).any(1), (estimate > width).all(1)
    reached = (estimate >= margin).all(1)
    return np.select([small & shown, small, shown & reached], ["negligible", "no", "yes"], "open")


@pytest.mark.parametrize(("rivals", "seeds"), [(1, 2), (2, 5), (4, 3)])
def test_the_simulations_use_the_rule_itself(rivals, seeds):
    """So the vectorised rates below are those of `answer`, also with groups of examples."""
    tables = draw(np.random.default_rng(0), 60, rivals, seeds, 6, NOISE["noisy rivals and images"])
    tables[:, 0] += np.linspace(-20, 60, 60, dtype=np.float32)[:, None, None]
    estimate, width = all_intervals(tables, alpha_for(rivals, 2, seeds))
    views, groups = tables.repeat(3, axis=3), np.arange(6).repeat(3)
    made = [answer(own[0], own[1:], margin=20, looks=2, groups=groups) for own in views]
    lows = [[found.low for found in own.leads] for own in made]
    assert lows == pytest.approx(estimate - width, abs=0.05, rel=0.01)
    assert [own.answer for own in made] == list(all_answers(estimate, width, 20))
    assert len({own.answer for own in made}) >= 3


def wrong_answer_rates(rivals, looks, noise, units, count):
    """The worst over three margins, at a true lead of zero and at one of a whole margin."""
    tables = draw(np.random.default_rng(0), count, rivals, looks[-1], units, noise)
    seen = [all_intervals(tables[:, :, :n], alpha_for(rivals, len(looks), n)) for n in looks]
    rates = {0: [], 1: []}
    for margin in (0.1, 3, 100):
        for truth, wrong in [(0, ["yes", "negligible"]), (1, ["no", "negligible"])]:
            words = np.full(count, "open")
            for estimate, width in seen:
                now = all_answers(estimate + truth * margin, width, margin)
                words = np.where(words == "open", now, words)
            rates[truth].append(np.isin(words, wrong).mean())
    return max(rates[0]), max(rates[1])


@pytest.mark.parametrize("rivals", [1, 2, 4])
@pytest.mark.parametrize(
    ("looks", "units"),
    [
        ((2,), 6),
        ((3,), 6),
        pytest.param((2,), 24, marks=pytest.mark.slow),
        pytest.param((5,), 6, marks=pytest.mark.slow),
        pytest.param((2, 4, 8), 6, marks=pytest.mark.slow),
        pytest.param((3, 6), 6, marks=pytest.mark.slow),
    ],
)
def test_wrong_answers_stay_under_the_stated_rate(rivals, looks, units):
    """A unit is a test image, or a group of them."""
    rates = [wrong_answer_rates(rivals, looks, noise, units, 12_000) for noise in NOISE.values()]
    assert 0.015 < np.max(rates) < (0.065 if looks[0] == 2 else 0.06)


@given(st.floats(-0.03, 0.03), st.floats(0, 0.02), st.floats(0, 0.01), st.floats(0.001, 0.05))
def test_the_p_values_agree_with_the_interval(estimate, deviation, image_error, alpha):
    found = replace(lead(estimate, deviation, image_error), alpha=alpha)
    if min(abs(found.low), abs(found.high)) > 1e-9:
        assert (found.p < alpha) == (found.low > 0 or found.high < 0)
    if abs((furthest := max(-found.low, found.high)) - MARGIN) > 1e-9:
        assert (2 * found.p_equivalent(MARGIN) < alpha) == (furthest < MARGIN)


def test_the_seeds_to_settle_match_the_textbook_sample_size():
    # 80% power for one standard deviation at 5% takes 17 a side (Cohen's tables).
    assert seeds_to_settle([lead(0.03, 0.03)], [MARGIN], 0.05) == 17


def test_no_number_of_seeds_makes_up_for_too_few_images():
    assert seeds_to_settle([lead(0.005, 0.1)], [MARGIN], 0.05) == pytest.approx(6280, abs=5)
    assert seeds_to_settle([lead(0.02, image_error=0.02)], [MARGIN], 0.05) is None

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import r2_score, roc_auc_score

from bench.analysis import answer, compare, pseudo
from bench.trial.measures.segmentation import iou

IMAGES, SEEDS = 400, 5


@given(st.integers(0, 10**6), st.integers(3, 60))
def test_the_mean_of_the_pseudo_values_is_the_metric(seed, count):
    random = np.random.default_rng(seed)
    a, b = random.integers(0, 5, (2, count)) + np.arange(count) / count * (seed % 2)
    a[0] += 9
    auroc = roc_auc_score([1] * count + [0] * count, np.r_[a, b])
    assert pseudo.auroc(a, b).mean() == pytest.approx(auroc)
    assert pseudo.r_squared(a, b).mean() == pytest.approx(r2_score(a, b))


def test_calibration_error_matches_a_hand_calculation():
    confidence, right = np.array([0.95, 0.95, 0.25, 0.25]), np.array([1, 0, 1, 0], dtype=bool)
    assert pseudo.calibration_error(confidence, right).mean() == pytest.approx(0.35)


def quirks(random):
    """A model's own way with each image, plus each seed's: `[seeds, images]`."""
    return 0.8 * random.normal(size=IMAGES) + 0.6 * random.normal(size=(SEEDS, IMAGES))


def skill(random, spread):
    return 1 + spread * random.normal(size=(SEEDS, 1))


def auroc(random, shared, spread):
    negative = shared + quirks(random)
    return list(map(pseudo.auroc, shared + skill(random, spread) + quirks(random), negative))


def r_squared(random, shared, spread):
    return [
        pseudo.r_squared(shared, shared + e) for e in 0.6 * skill(random, spread) * quirks(random)
    ]


def calibration(random, shared, spread, overconfidence=0.8):
    margin = 1.5 + shared + quirks(random)
    confidence = 1 / (1 + np.exp(-(margin + overconfidence * skill(random, spread))))
    right = margin + random.logistic(size=IMAGES) > 0
    return list(map(pseudo.calibration_error, confidence, right))


def calibration_when_both_are_calibrated(random, shared, spread):
    return calibration(random, shared, spread, overconfidence=0)


def intersection(random, shared, spread):
    masks = random.random((IMAGES, 2, 1, 1, 6)) < 0.6
    blur = 0.3 * np.exp(0.3 * (shared + quirks(random))) * skill(random, spread)
    drawn = masks + blur[..., None, None, None, None] * random.normal(size=(SEEDS, *masks.shape))
    truth = torch.tensor(masks).double().repeat(SEEDS, 1, 1, 1, 1)
    return iou(torch.tensor(drawn).flatten(0, 1), truth).view(SEEDS, IMAGES).numpy()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("metric", "spread"),
    [
        (auroc, 0),
        (r_squared, 0),
        (r_squared, 0.1),
        (calibration, 0),
        (calibration_when_both_are_calibrated, 0),
        (intersection, 0.1),
    ],
)
def test_a_true_null_is_rejected_at_most_seven_times_in_a_hundred(metric, spread):
    random, wrong = np.random.default_rng(0), []
    for _ in range(600):
        shared = random.normal(size=IMAGES)
        found = compare(metric(random, shared, spread), metric(random, shared, spread))
        wrong.append(not found.low <= 0 <= found.high)
    assert np.mean(wrong) <= 0.07


def errors(random, low, high, overconfidence=0.0):
    """The calibration errors of a model whose confidence is uniform from `low` to `high`."""
    confidence = random.uniform(low, high, (SEEDS, 1000))
    right = random.random(confidence.shape) < confidence - overconfidence
    return np.array(list(map(pseudo.calibration_error, confidence, right)))


def test_of_two_calibrated_models_the_sharp_one_is_not_called_better():
    random = np.random.default_rng(0)
    pairs = [(errors(random, 0.97, 1), errors(random, 0.2, 0.9)) for _ in range(100)]
    assert np.mean([diffuse.mean() - sharp.mean() for sharp, diffuse in pairs]) > 0.02
    words = [answer(-sharp, [-diffuse], margin=0.01).answer for sharp, diffuse in pairs]
    assert words.count("yes") + words.count("negligible") <= 5


def test_a_model_that_is_really_overconfident_is_still_found_out():
    random = np.random.default_rng(0)
    honest, boastful = errors(random, 0.5, 1), errors(random, 0.5, 1, overconfidence=0.08)
    assert answer(-honest, [-boastful], margin=0.01).answer == "yes"

"""Each instrument, on a case whose answer is known."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from torch import nn

from bench.data.datasets.mnist_5k import mnist_5k
from bench.data.prepare.assemble import LoadOptions, assemble
from bench.data.views import View
from bench.tools.plugins.check import find
from bench.trial.evaluation import Evaluation
from bench.trial.measure import all_measures
from bench.trial.measures.couplings import entropy
from bench.trial.measures.segmentation import iou
from bench.trial.measures.swap import confidence
from bench.trial.measures.votes import spread
from bench_models import CapsNet, Output
from bench_models.baselines.pixels import Pixels


@pytest.fixture(scope="module")
def digits():
    return assemble(
        "d", partial(mnist_5k, Path()), LoadOptions(canvas=(40, 40), train_size=2000, test_size=500)
    )


class Scorer(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function


def view(use, *sets, level=1):
    return View(level, find(use, sets=sets))


@torch.no_grad()
def read(measure, model, data, shown):
    model = model if isinstance(model, nn.Module) else Scorer(model)
    return all_measures()[measure].take(Evaluation(model, data, shown, torch.device("cpu")))


def means(*arguments):
    return {name: np.nanmean(values) for name, values in read(*arguments).values.items()}


def lookup(chunks, pick):
    """An oracle: it has seen these very images, and knows `pick(chunk)` for each."""
    return {i.numpy().tobytes(): row for c in chunks for i, row in zip(*pick(c), strict=True)}


def recall(table, default=None):
    return lambda images: torch.stack([table.get(i.numpy().tobytes(), default) for i in images])


def test_a_bag_of_parts_scores_a_half_on_swaps_and_an_oracle_one(digits):
    swapped = view("part-swap")

    def bag(images):  # sorts the pixels, so it sees what is there and never where
        return images.flatten(1).sort().values[:, -200::20].contiguous()

    ordered = lookup(swapped.chunks(digits), lambda c: (c.control, torch.full((250, 10), 0.9)))
    oracle = recall(ordered, torch.full((10,), 0.1))
    assert means("swap", bag, digits, swapped)["swap_auroc"] == pytest.approx(0.5)
    assert means("swap", lambda x: Output(oracle(x)), digits, swapped)["swap_auroc"] == 1


@pytest.mark.parametrize("sharpness", [30, 200, 5000])
def test_swap_auroc_survives_a_softmax_that_rounds_to_one(digits, sharpness):
    swapped, truth = view("part-swap"), torch.eye(10)[digits.test.labels.tolist()].split(250)
    logits = {}
    for chunk, hot in zip(swapped.chunks(digits), truth, strict=True):
        logits |= lookup([chunk], lambda c, hot=hot: (c.images, sharpness * hot))
        logits |= lookup([chunk], lambda c, hot=hot: (c.control, (sharpness + 1) * hot))
    assert all(row.log_softmax(0).max() == 0 for row in logits.values())
    assert means("swap", recall(logits), digits, swapped)["swap_auroc"] == 1


@given(seed=st.integers(0, 999), classes=st.integers(2, 12), softmax=st.booleans())
def test_confidence_keeps_the_order_of_the_labels_score(seed, classes, softmax):
    random = np.random.default_rng(seed)
    logits, labels = 3 * random.normal(size=(40, classes)), random.integers(classes, size=40)
    logs = special.log_softmax(logits, axis=1) if softmax else special.log_expit(logits)
    assert (confidence(logs, labels).argsort() == logs[range(40), labels].argsort()).all()


def test_a_saturated_softmax_does_not_hide_a_swap(digits):
    swapped = view("part-swap")
    ordered = lookup(swapped.chunks(digits), lambda c: (c.control, torch.full((250, 10), -1e-12)))
    logs = recall(ordered, torch.full((10,), -1e-10))
    assert (
        means("swap", lambda x: Output(logs(x).exp(), logs(x)), digits, swapped)["swap_auroc"] == 1
    )


def test_a_probe_finds_a_planted_position_and_nothing_in_noise(digits):
    def model(images):
        ink = images[:, 0].sum(1)
        clean = torch.stack([(ink > 0).float().argmax(1), (ink > 0).flip(1).float().argmax(1)], 1)
        planted = torch.cat([clean.float(), 0.01 * torch.randn(len(images), 40)], dim=1)
        layers = {"planted": planted, "noise": torch.randn(len(images), 40)}
        return Output(torch.ones(len(images), 10), layers=layers)

    torch.manual_seed(0)
    found = means(
        "probes", model, digits, view("affine", "angle=0", "scale=0", "shear=0", "shift=6")
    )
    assert found["probe_r2_x/planted"] > 0.9
    assert max(found["probe_r2_y/planted"], found["probe_r2_x/noise"]) < 0.02
    assert "probe_r2_angle/noise" not in found


def test_true_masks_score_an_iou_of_one_in_either_order_and_the_trivial_one_about_half(digits):
    overlapped = view("overlap")
    masks = overlapped.chunk(digits, 0).masks
    assert iou(masks, masks).tolist() == iou(masks.flip(1), masks).tolist() == [1] * len(masks)
    assert 0.5 < means("segmentation", Pixels((1, 40, 40), 10), digits, overlapped)["iou"] < 0.62


def test_iou_matches_a_hand_calculation():
    masks = torch.tensor([[1.0, 1, 1, 0, 0], [0, 0, 1, 1, 0]]).view(1, 2, 1, 1, 5)
    drawn = torch.tensor([[0.4, 0.1, 0.9, 0, 1], [0.1, 0.3, 0.6, 0.2, 0]]).view(1, 2, 1, 1, 5)
    assert iou(drawn, masks).item() == pytest.approx((2 / 3 + 2 / 3) / 2)


def test_both_of_two_overlapping_digits_must_be_named(digits):
    overlapped = view("overlap")
    both = recall(lookup(overlapped.chunks(digits), lambda c: (c.images, c.targets)))

    def one_and_a_wrong_one(images):
        return nn.functional.one_hot(both(images).argmax(1), 10) - both(images) / 2

    reading = read("accuracy", both, digits, overlapped)
    assert (np.nanmean(reading.values["accuracy"]), reading.chance["accuracy"]) == pytest.approx(
        (1, 1 / 45)
    )
    assert means("accuracy", one_and_a_wrong_one, digits, overlapped)["accuracy"] == 0


def test_an_oracle_that_doubts_itself_is_miscalibrated_by_its_doubt(digits):
    truth = recall(lookup(View().chunks(digits), lambda c: (c.images, c.targets)))
    found = means("calibration", lambda x: Output(0.7 * truth(x)), digits, View())
    assert found["calibration_error"] == pytest.approx(0.3)


def test_a_softmax_that_knows_nothing_has_a_top_score_of_one_tenth(digits):
    found = means("presence", Pixels((1, 40, 40), 10), digits, view("distractor"))
    assert found["top_score"] == pytest.approx(0.1)


def test_six_and_nine_are_left_out_of_the_second_accuracy(digits):
    reading = read("turned_digits", Pixels((1, 40, 40), 10), digits, view("rotate", level=180))
    left_out = np.isnan(reading.values["accuracy_without_6_9"])
    assert np.array_equal(left_out, np.isin(digits.test.labels, [6, 9]))


def test_spread_and_entropy_match_hand_calculations():
    votes = torch.tensor([[[1.0, 0], [3, 0]], [[1, 0], [-1, 0]], [[3, 0], [0, 4]]])
    assert spread(votes).tolist() == pytest.approx([0, 1, 1 - 5 / 7])
    couplings = torch.tensor([[[0.25] * 4], [[1.0, 0, 0, 0]], [[0.5, 0.5, 0, 0]]])
    assert entropy(couplings).tolist() == pytest.approx([1, 0, 0.5])


def test_a_capsnets_first_couplings_are_uniform(digits):
    torch.manual_seed(0)
    model = CapsNet((1, 40, 40), 10, size="tiny").eval()
    found = means("couplings", model, digits, View())
    assert found["coupling_entropy/1"] == pytest.approx(1)
    assert found["coupling_entropy/3"] < found["coupling_entropy/1"]


def test_every_model_and_seed_sees_the_same_test_images(digits):
    shown = []
    for seed in (0, 1):
        torch.manual_seed(seed)
        shown.append(view("affine").chunk(digits, 1).images)
    assert torch.equal(*shown)


def angle_error(digits, capsule):
    """The reading of a model whose capsules are `capsule(angle in radians)`, for every class."""
    shown = view("affine", "angle=180", "scale=0", "shear=0", "shift=0")
    chunks = [*shown.chunks(digits), *shown.chunks(digits, digits.train)]
    angle_of = recall(lookup(chunks, lambda chunk: (chunk.images, chunk.pose["angle"].deg2rad())))

    def model(images):
        poses = torch.stack(capsule(angle_of(images)), dim=1)[:, None].expand(-1, 10, -1)
        return Output(torch.full((len(images), 10), 0.1), poses=poses)

    reading = read("angle", model, digits, shown)
    assert reading.chance["angle_error"] == pytest.approx(90, abs=8)
    return reading.values["angle_error"].mean()


@pytest.mark.slow
def test_the_angle_is_read_from_a_capsules_direction_and_not_from_its_length(digits):
    assert angle_error(digits, lambda a: [0.3 * (a + 1).sin(), 0.3 * (a + 1).cos()]) < 0.1
    assert angle_error(digits, lambda a: [a + 4, a + 4]) == pytest.approx(90, abs=8)
    # It knows the size of the angle but not its sign, so it answers 0° or 180°.
    assert angle_error(digits, lambda a: [a.cos(), a.sin().abs()]) == pytest.approx(45, abs=6)


def test_the_angle_needs_more_than_one_angle_and_its_negative(digits):
    assert all_measures()["angle"].need(view("rotate", level=30).sample(digits), digits)


def test_six_against_nine_ignores_the_other_classes_and_halves_a_tie(digits):
    labels = digits.test.labels
    right = recall(lookup(View().chunks(digits), lambda chunk: (chunk.images, chunk.targets)))
    but_always_zero = lambda images: right(images) + 5 * torch.eye(10)[0]  # noqa: E731
    values = read("six_or_nine", but_always_zero, digits, View()).values["accuracy_6_or_9"]
    np.testing.assert_array_equal(values, np.where(np.isin(labels, [6, 9]), 1, np.nan))
    assert means("six_or_nine", lambda x: -right(x), digits, View()) == {"accuracy_6_or_9": 0}
    assert means("six_or_nine", lambda x: 0 * right(x), digits, View()) == {"accuracy_6_or_9": 0.5}

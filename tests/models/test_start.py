"""A model starts as well with hundreds of classes as with ten."""

import math
from functools import partial

import pytest
import torch

from bench_models import (
    EM,
    Attention,
    Batch,
    CapsNet,
    Dynamic,
    Graph,
    InvertedAttention,
    RoutingShape,
    SelfRouting,
    Shuffled,
    Uniform,
    Votes,
)
from bench_models.baselines.cnn import CNN

SHAPE = (1, 20, 28)
SQUASHING = [Dynamic, Uniform, Shuffled, SelfRouting, Attention, Graph]


def started(classes, kind=CapsNet, **options):
    torch.manual_seed(0)
    images = torch.rand(8, *SHAPE)
    return kind(SHAPE, classes, size="compact", decoder=False, **options), images


@pytest.mark.parametrize("classes", [2, 40, 200])
@pytest.mark.parametrize("routing", SQUASHING)
def test_class_capsules_start_near_the_margin_of_an_absent_class(routing, classes):
    """Much shorter, and the quickest way up is to saturate the primary capsules for all images."""
    model, images = started(classes, routing=routing)
    assert 0.02 < model(images).scores.mean() < 0.4


@pytest.mark.parametrize("classes", [2, 10, 200])
def test_a_cnn_with_the_margin_loss_starts_there_too(classes):
    model, images = started(classes, CNN, loss="margin")
    assert 0.02 < model(images).scores.mean() < 0.4


@pytest.mark.parametrize("classes", [40, 200])
@pytest.mark.parametrize("routing", [EM, InvertedAttention])
def test_a_learned_activation_starts_low_among_many_classes(routing, classes):
    model, images = started(classes, routing=routing)
    assert model(images).scores.mean() < 0.4


@pytest.mark.parametrize("classes", [40, 200])
def test_a_step_of_adam_moves_the_votes_as_far_as_with_ten_classes(classes):
    def relative_step(classes):
        model, images = started(classes)
        before = model(images).votes.weight.detach().clone()
        model.loss(Batch(images, torch.eye(classes)[:8])).backward()
        torch.optim.Adam(model.capsules.parameters(), 0.01, eps=1e-20).step()
        return ((model(images).votes.weight - before).abs().max() / before.std()).item()

    assert relative_step(classes) == pytest.approx(relative_step(10), rel=0.05)


@pytest.mark.parametrize(
    "routing", [Dynamic, Shuffled, Attention, Graph, partial(InvertedAttention, iterations=3)]
)
def test_ten_copies_of_ten_parents_are_routed_as_the_ten_are(routing):
    torch.manual_seed(0)
    children, weight = 0.3 * torch.randn(2, 12, 8), 0.3 * torch.randn(12, 8, 10, 16)
    ten = routing(RoutingShape(12, 10, 8, 16, (2, 3)))
    hundred = routing(RoutingShape(12, 100, 8, 16, (2, 3), vote_scale=10))
    for few, many in zip(ten.parameters(), hundred.parameters(), strict=True):
        few.data.normal_(0, 0.3)
        many.data = few.data.tile([a // b for a, b in zip(many.shape, few.shape, strict=True)])
    expected = ten(Votes(children, weight))
    routed = hundred(Votes(children, 10 * weight.tile(10, 1)))
    torch.testing.assert_close(routed.poses, expected.poses.tile(10, 1), atol=1e-4, rtol=0)


@pytest.mark.parametrize("classes", [2, 10])
def test_up_to_ten_classes_the_votes_come_from_the_stored_matrices(classes):
    model, images = started(classes, hidden=[16])
    assert model(images).votes.weight is model.capsules[1].weight
    assert model.capsules[0].weight.std().item() == pytest.approx(16 / math.sqrt(12 * 8), rel=0.05)
    assert model.capsules[1].weight.std().item() == pytest.approx(0.4 * classes / 16, rel=0.05)

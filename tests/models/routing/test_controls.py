"""What the controls for routing keep of it, and what they take away."""

import math

import pytest
import torch

from bench_models import Batch, ClassMean, Dynamic, RoutingShape, Static, Votes, plain_path, squash
from bench_models.oracle import OracleCapsNet

SHAPE = RoutingShape(6, 3, 8, 16, vote_scale=2)


@pytest.fixture
def votes():
    torch.manual_seed(0)
    return Votes(torch.randn(4, 6, 8), 0.5 * torch.randn(6, 8, 3, 16))


def textbook(votes, iterations, to_logits):
    """Procedure 1 of the paper, where `to_logits` gets the agreements [B, I, J]."""
    dense, logits = votes.dense(), torch.zeros(4, 6, 3)
    for _ in range(iterations):
        couplings = logits.softmax(dim=2)
        poses = squash((couplings[..., None] * dense).sum(dim=1))
        logits = logits + to_logits((dense * poses[:, None]).sum(dim=3) / SHAPE.vote_scale)
    return poses, couplings


def test_static_couplings_are_learned_and_the_same_for_every_image(votes):
    routing = Static(SHAPE)
    torch.testing.assert_close(routing(votes).couplings, torch.full((4, 6, 3), 1 / 3))
    routing(votes).activations[:, 0].sum().backward()
    routing.logits.data += 100 * routing.logits.grad
    routed, expected = routing(votes), routing.logits.softmax(dim=1).expand(4, -1, -1)
    assert expected.std() > 0.01
    torch.testing.assert_close(routed.couplings, expected)
    torch.testing.assert_close(routed.poses, squash((expected[..., None] * votes.dense()).sum(1)))


@pytest.mark.parametrize("iterations", [1, 3])
def test_class_mean_is_dynamic_routing_with_its_logits_averaged_over_children(votes, iterations):
    routed = ClassMean(SHAPE, iterations=iterations)(votes)
    expected = textbook(votes, iterations, lambda found: found.mean(dim=1, keepdim=True))
    torch.testing.assert_close((routed.poses, routed.couplings), expected)
    assert len(routed.history) == iterations


def test_a_temperature_divides_the_logits_on_both_paths(votes):
    routing, expected = Dynamic(SHAPE, temperature=0.25), textbook(votes, 3, lambda x: 4 * x)
    with plain_path():
        plain = routing(votes)
    for routed in (plain, routing(votes)):
        torch.testing.assert_close((routed.poses, routed.couplings), expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("temperature", [0, -1, float("nan")])
def test_a_temperature_that_is_not_positive_is_refused(temperature):
    with pytest.raises(ValueError, match="temperature must be"):
        Dynamic(SHAPE, temperature=temperature)


def test_the_oracle_gives_each_child_the_class_of_the_ink_that_it_sees():
    # A tiny CapsNet's children see 13×13 pixels, 6 apart: here one row of three, of two types.
    model, masks = OracleCapsNet((1, 13, 25), 4, size="tiny"), torch.zeros(1, 2, 1, 13, 25)
    masks[0, 0, 0, 5, 24], masks[0, 1, 0, 5, 7] = 1, 0.5
    targets = torch.tensor([[0.0, 1, 0, 1]])
    expected = [[0, 0, 0, 0.5]] * 4 + [[0, 1, 0, 0]] * 2
    assert model.oracle(masks, targets).tolist() == [expected]
    model.draw = None
    added = model.loss(Batch(masks.sum(1), targets, masks)) - model.loss(
        Batch(masks.sum(1), targets)
    )
    assert added.item() == pytest.approx(math.log(4), abs=0.05)  # still near uniform
    whole = masks.sum(1, keepdim=True)  # as `normalize` gives, for the decoder's sake
    assert model.loss(Batch(whole[:, 0], targets, whole)) == model.loss(Batch(whole[:, 0], targets))

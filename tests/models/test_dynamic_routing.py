"""Dynamic routing and its two controls against Procedure 1 of the paper, in float64 loops."""

import itertools

import pytest
import torch

from bench_models import RoutingShape, Votes
from bench_models.routing.dynamic import Dynamic
from bench_models.routing.shuffled import Shuffled
from bench_models.routing.uniform import Uniform

SHAPE = RoutingShape(children=6, parents=3, child_dim=8, parent_dim=16)
CHILDREN, PARENTS = range(SHAPE.children), range(SHAPE.parents)


def procedure_one(children, weight, iterations, donors=CHILDREN):
    """One image's poses, and the couplings of each iteration."""
    votes = [[children[i] @ weight[i, :, j] for j in PARENTS] for i in CHILDREN]
    logits = [[weight.new_zeros(()) for _ in PARENTS] for _ in CHILDREN]
    history = []
    for step in range(iterations):
        couplings = [
            torch.stack([b.exp() / sum(c.exp() for c in row) for b in row]) for row in logits
        ]
        if step == iterations - 1:
            couplings = [couplings[donor] for donor in donors]
        history.append(torch.stack(couplings))
        sums = [sum(couplings[i][j] * votes[i][j] for i in CHILDREN) for j in PARENTS]
        poses = [(s @ s) / (1 + s @ s) * s / (s @ s).sqrt() for s in sums]
        for i, j in itertools.product(CHILDREN, PARENTS):
            logits[i][j] = logits[i][j] + votes[i][j] @ poses[j]
    return torch.stack(poses), torch.stack(history)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.float64, 1e-10)])
@pytest.mark.parametrize(
    ("routing", "iterations"),
    [
        (Uniform(SHAPE), 1),
        (Dynamic(SHAPE, iterations=1), 1),
        (Dynamic(SHAPE), 3),
        (Dynamic(SHAPE, iterations=7), 7),
        (Shuffled(SHAPE), 3),
    ],
)
def test_poses_couplings_and_gradients_match_plain_loops(routing, iterations, dtype, tolerance):
    torch.manual_seed(0)
    children = (0.3 * torch.randn(2, 6, 8, dtype=torch.float64)).requires_grad_()
    weight = (0.4 * torch.randn(6, 8, 3, 16, dtype=torch.float64)).requires_grad_()
    direction = torch.randn(2, 3, 16, dtype=torch.float64)

    def findings(poses, history):
        return poses, history, *torch.autograd.grad((poses * direction).sum(), (children, weight))

    donors = getattr(routing, "donors", CHILDREN)
    images = [procedure_one(image, weight, iterations, donors) for image in children]
    expected = findings(*map(torch.stack, zip(*images, strict=True)))
    routed = routing(Votes(children.to(dtype), weight.to(dtype)))
    actual = findings(routed.poses, torch.stack(routed.history, dim=1))
    for ours, theirs in zip(actual, expected, strict=True):
        assert (ours - theirs).norm() < tolerance * theirs.norm()
    assert torch.equal(routed.couplings, routed.history[-1])


def test_shuffling_moves_every_child_and_draws_no_random_number():
    state = torch.get_rng_state()
    donors = Shuffled(RoutingShape(144, 10, 8, 16)).state_dict()["donors"]
    assert sorted(donors.tolist()) == list(range(144))
    assert (donors != torch.arange(144)).all()
    assert torch.equal(torch.get_rng_state(), state)


def test_routing_needs_an_iteration():
    with pytest.raises(ValueError, match="at least 1"):
        Dynamic(SHAPE, iterations=0)


def test_a_subclass_of_votes_is_asked_for_each_iteration():
    class Muted(Votes):
        def attend(self, poses):
            couplings, sums = super().attend(poses)
            return couplings, 0 * sums

    assert not Dynamic(SHAPE)(Muted(torch.rand(2, 6, 8), torch.rand(6, 8, 3, 16))).poses.any()

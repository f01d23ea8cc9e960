from functools import partial

import numpy as np
import pytest
import torch
from scipy.special import expit
from scipy.stats import norm

from bench_models import CapsNet, RoutingShape, Votes
from bench_models.routing.em import EM, VARIANCE_FLOOR
from tests.models.routing.variant_case import ACTIVATIONS, SHAPE, VOTES, assert_routed, route


@pytest.mark.parametrize(("iterations", "power"), [(1, 1), (3, 1), (6, 0.25)])
def test_it_follows_procedure_1_of_the_paper_and_tempers_a_longer_run(iterations, power):
    routed, learned = route(EM(SHAPE, iterations=iterations))
    couplings = np.full((12, 3), 1 / 3)
    means, deviations, activations = np.zeros((3, 5)), np.zeros((3, 5)), np.zeros(3)
    for step in range(iterations):
        if step:
            for i in range(12):
                joint = (activations * norm.pdf(VOTES[i], means, deviations).prod(1)) ** power
                couplings[i] = joint / joint.sum()
        np.testing.assert_allclose(routed.history[step][0], couplings, atol=1e-5)
        for j in range(3):
            weights = couplings[:, j] * ACTIVATIONS
            means[j] = np.average(VOTES[:, j], 0, weights)
            variances = np.average((VOTES[:, j] - means[j]) ** 2, 0, weights)
            deviations[j] = np.sqrt(variances + VARIANCE_FLOOR)
            cost = sum((learned["beta_u"][j] + np.log(deviations[j])) * weights.sum())
            inverse_temperature = (step + 1) / iterations
            activations[j] = expit(inverse_temperature * (learned["beta_a"][j] - cost / 20))
    assert_routed(routed, poses=means, activations=activations, couplings=couplings)


@pytest.mark.parametrize(("classes", "iterations"), [(10, 4), (10, 5), (10, 7), (100, 3)])
def test_more_iterations_or_classes_leave_couplings_softer_than_the_papers(classes, iterations):
    def hardness(classes, iterations):
        torch.manual_seed(0)
        routing = partial(EM, iterations=iterations)
        model = CapsNet((1, 28, 28), classes, size="compact", routing=routing, decoder=False)
        return model(torch.rand(8, 1, 28, 28)).routed.couplings.amax(-1).mean()

    assert hardness(classes, iterations) < hardness(10, 3)


def test_the_parent_whose_votes_agree_wins_the_children_however_short_the_votes():
    torch.manual_seed(0)
    agreeing, scattered = 0.1 + 0.01 * torch.randn(20, 4), 1 + torch.randn(20, 4)
    weight = torch.stack([agreeing, scattered], dim=1)[:, None]
    routed = EM(RoutingShape(20, 2, 1, 4))(Votes(torch.ones(1, 20, 1), weight))
    assert routed.couplings[0, :, 0].min() > 0.99
    assert routed.activations[0, 0] > 0.9
    assert routed.activations[0, 1] < 0.1


def test_a_relative_cost_ignores_a_looseness_that_all_parents_share():
    torch.manual_seed(0)
    shape, children, weight = (
        RoutingShape(20, 3, 4, 8),
        torch.randn(2, 20, 4),
        torch.randn(20, 4, 3, 8),
    )

    def change(**options):
        routing = EM(shape, iterations=1, **options)
        tight, loose = (routing(Votes(children, scale * weight)).activations for scale in (1, 5))
        return (tight / loose - 1).abs().max()

    assert change(relative=True) < 1e-3
    assert change(relative=False) > 0.5


def test_on_a_backbone_couplings_start_soft_where_absolute_costs_make_them_hard():
    def hardness(**options):
        torch.manual_seed(0)
        routing, backbone = partial(EM, **options), partial(torch.nn.Conv2d, 3, 16, 4, 4)
        model = CapsNet((3, 32, 32), 10, size="compact", routing=routing, backbone=backbone)
        return model(torch.randn(8, 3, 32, 32)).routed.couplings.amax(-1).mean()

    assert hardness() == hardness(relative=True) < 0.3
    assert hardness(relative=False) > 0.6

import numpy as np
from scipy.special import softmax

from bench_models.routing.self_routing import SelfRouting
from tests.models.routing.variant_case import (
    ACTIVATIONS,
    CHILDREN,
    SHAPE,
    assert_routed,
    pooled,
    route,
    squashed,
)


def chosen(learned):
    """Each child's couplings, from its own pose and nothing else."""
    return np.array([softmax(CHILDREN[i] @ learned["router"][i]) for i in range(12)])


def test_shares_follow_the_papers_equations():
    routed, learned = route(SelfRouting(SHAPE, activation="share"))
    couplings = chosen(learned)
    mass = ACTIVATIONS @ couplings
    poses = pooled(couplings * ACTIVATIONS[:, None]) / mass[:, None]
    assert_routed(routed, couplings=couplings, poses=poses, activations=mass / ACTIVATIONS.sum())


def test_by_default_a_parent_is_the_squashed_sum_of_the_same_votes():
    routed, learned = route(SelfRouting(SHAPE))
    couplings = chosen(learned)
    poses = squashed(pooled(couplings * ACTIVATIONS[:, None]))
    lengths = np.linalg.norm(poses, axis=1)
    assert_routed(routed, couplings=couplings, poses=poses, activations=lengths)

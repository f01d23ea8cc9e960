import numpy as np
import pytest
from scipy.special import expit, softmax

from bench_models.routing.inverted_attention import InvertedAttention
from tests.models.routing.variant_case import SHAPE, VOTES, assert_routed, pooled, route


@pytest.mark.parametrize("iterations", [1, 2, 3])
def test_couplings_come_from_the_latest_normalised_poses_alone(iterations):
    routed, learned = route(InvertedAttention(SHAPE, iterations=iterations))
    poses = np.zeros((3, 5))
    for step in range(iterations):
        scores = [[VOTES[i, j] @ poses[j] / np.sqrt(5) for j in range(3)] for i in range(12)]
        couplings = softmax(scores, axis=1)
        np.testing.assert_allclose(routed.history[step][0], couplings)
        standard = np.array([(s - s.mean()) / np.sqrt(s.var() + 1e-5) for s in pooled(couplings)])
        poses = standard * learned["norm.weight"] + learned["norm.bias"]
    activations = expit(poses @ learned["read_out.weight"][0] + learned["read_out.bias"])
    scaled = poses * activations[:, None] / np.sqrt(5)
    assert_routed(routed, couplings=couplings, activations=activations, poses=scaled)

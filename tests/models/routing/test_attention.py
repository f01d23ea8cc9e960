import numpy as np
from scipy.special import softmax

from bench_models.routing.attention import Attention
from tests.models.routing.variant_case import SHAPE, VOTES, assert_routed, pooled, route


def test_it_equals_the_row_sums_of_each_parents_full_attention_matrix():
    routed, learned = route(Attention(SHAPE))
    scores = np.zeros((12, 3))
    for i, other, j in np.ndindex(12, 12, 3):
        scores[i, j] += VOTES[i, j] @ VOTES[other, j] / np.sqrt(5)
    couplings = softmax(scores, axis=1)
    inputs = pooled(couplings + learned["prior"])
    lengths = np.linalg.norm(inputs, axis=1)
    activations = 1 - 1 / np.exp(lengths)
    poses = inputs * (activations / lengths)[:, None]
    assert_routed(routed, couplings=couplings, activations=activations, poses=poses)

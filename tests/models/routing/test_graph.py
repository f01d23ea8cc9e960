import math
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from bench_models.routing.graph import Graph
from tests.models.routing.variant_case import SHAPE, VOTES, assert_routed, pooled, route, squashed


def test_each_head_pools_its_positions_by_the_softmax_of_a_x_w():
    routed, learned = route(Graph(SHAPE, sigma=0.8))
    cells = list(np.ndindex(2, 3))
    edges = np.array([[math.exp(-(math.dist(a, b) ** 2) / 1.28) for a in cells] for b in cells])
    edges /= np.sqrt(np.outer(edges.sum(1), edges.sum(1)))
    couplings = np.zeros((12, 3))
    for head, j in np.ndindex(2, 3):
        attention = softmax(edges @ VOTES[head::2, j] @ learned["query"][j])
        couplings[head::2, j] = attention * 6 / 3
    assert_routed(routed, couplings=couplings, poses=squashed(pooled(couplings)))


def test_children_with_no_grid_are_one_graph_with_no_edges():
    routed, learned = route(Graph(replace(SHAPE, grid=(1, 1))))
    attention = [softmax(VOTES[:, j] @ learned["query"][j]) for j in range(3)]
    assert_routed(routed, couplings=np.transpose(attention) * 12 / 3)


def test_neighbours_outweigh_a_node_itself_on_the_papers_grid():
    matrix = Graph(replace(SHAPE, children=36, grid=(6, 6))).adjacency
    assert (matrix.diagonal() < 0.5 * matrix.sum(1)).all()

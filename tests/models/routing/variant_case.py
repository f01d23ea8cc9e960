"""The random votes of one image, for a routing and for a reference written in loops."""

import numpy as np
import torch

from bench_models import RoutingShape, Votes

SHAPE = RoutingShape(children=12, parents=3, child_dim=4, parent_dim=5, grid=(2, 3))
RANDOM = np.random.default_rng(0)
CHILDREN = RANDOM.normal(0, 0.5, (12, 4))
WEIGHT = RANDOM.normal(0, 0.4, (12, 4, 3, 5))
ACTIVATIONS = RANDOM.random(12)
VOTES = np.array([[CHILDREN[i] @ WEIGHT[i, :, j] for j in range(3)] for i in range(12)])


def route(layer):
    """Route the votes with random parameters; give what was routed, and the parameters by name."""
    torch.manual_seed(0)
    for parameter in layer.double().requires_grad_(False).parameters():
        parameter.normal_()
    children, weight, activations = map(torch.from_numpy, (CHILDREN, WEIGHT, ACTIVATIONS))
    routed = layer(Votes(children[None], weight, activations[None]))
    return routed, {name: parameter.numpy() for name, parameter in layer.named_parameters()}


def pooled(couplings):
    """[I, J] -> [J, D]: each parent's weighted sum of votes."""
    return np.array([sum(couplings[i, j] * VOTES[i, j] for i in range(12)) for j in range(3)])


def squashed(inputs):
    return np.array([s / np.sqrt(s @ s) * (s @ s) / (1 + s @ s) for s in inputs])


def assert_routed(routed, **expected):
    for field, value in expected.items():
        np.testing.assert_allclose(getattr(routed, field)[0], value, atol=1e-5, err_msg=field)

"""What each published routing promises inside a CapsNet."""

import math

import pytest
import torch

from bench_models import Batch, CapsNet, RoutingShape, Votes
from bench_models.routing.attention import Attention
from bench_models.routing.em import EM
from bench_models.routing.graph import Graph
from bench_models.routing.inverted_attention import InvertedAttention
from bench_models.routing.self_routing import SelfRouting

SHAPE = (2, 23, 30)


@pytest.fixture(params=[EM, SelfRouting, Attention, InvertedAttention, Graph])
def routing(request):
    torch.manual_seed(0)
    return request.param


@pytest.fixture
def model(routing):
    return CapsNet(SHAPE, 3, size="compact", routing=routing, decoder=False, hidden=[5])


def test_every_parameter_of_a_stack_learns_without_a_decoder(model):
    model.loss(Batch(torch.rand(3, *SHAPE), torch.eye(3))).backward()
    for name, parameter in model.named_parameters():
        assert 0 < parameter.grad.abs().sum() < math.inf, name


def test_an_image_is_routed_the_same_alone_and_in_a_batch(model):
    images = torch.rand(4, *SHAPE, dtype=torch.float64)
    alone, together = model.double()(images[1:2]).routed, model(images).routed
    for field in ("poses", "activations", "couplings"):
        torch.testing.assert_close(getattr(alone, field), getattr(together, field)[1:2])


def test_autocast_leaves_what_is_routed_in_float32(model):
    with torch.autocast("cpu", torch.bfloat16):
        routed = model(torch.rand(2, *SHAPE)).routed
    assert {routed.poses.dtype, routed.activations.dtype, routed.couplings.dtype} == {torch.float32}


def test_a_step_reads_no_value_and_makes_no_stray_cpu_tensor(model):
    batch = Batch(torch.zeros(3, *SHAPE, device="meta"), torch.zeros(3, 3, device="meta"))
    model.to("meta").loss(batch).backward()
    assert all(parameter.grad.is_meta for parameter in model.parameters())


@pytest.mark.parametrize("scale", [0.0, 1e-20, 1.0, 100.0])
def test_activations_are_probabilities_and_gradients_finite_at_any_scale(routing, scale):
    children = (scale * torch.randn(2, 12, 4)).requires_grad_()
    weight = torch.randn(12, 4, 3, 5, requires_grad=True)
    layer = routing(RoutingShape(12, 3, 4, 5, (2, 3)))
    routed = layer(Votes(children, weight))
    assert routed.activations.min() >= 0
    assert routed.activations.max() <= 1 + 1e-6
    (routed.poses.sum() + routed.activations.sum()).backward()
    assert all(leaf.grad.isfinite().all() for leaf in (children, weight, *layer.parameters()))


@pytest.mark.parametrize(
    ("variant", "option", "value"),
    [
        (EM, "iterations", 0),
        (InvertedAttention, "iterations", 0),
        (SelfRouting, "activation", "mass"),
        (Graph, "sigma", 0),
    ],
)
def test_a_bad_option_is_refused_by_name(variant, option, value):
    with pytest.raises(ValueError, match=f"{option} must be"):
        variant(RoutingShape(4, 2, 3, 3), **{option: value})

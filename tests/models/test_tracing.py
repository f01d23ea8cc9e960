"""Every routed layer is in `Output.routed_layers`, for built-in models and for plug-ins."""

import pytest
import torch
from torch import nn

from bench_models import (
    CapsNet,
    ClassCapsules,
    ConvCapsules,
    Dynamic,
    EfficientCapsNet,
    EquivariantCapsNet,
    MatrixCapsules,
    Output,
    Routed,
    RoutedCapsules,
    RoutedLayer,
    RoutingShape,
    Shuffled,
    Votes,
    plain_path,
    trace,
)

IMAGES = torch.rand(3, 1, 24, 24, generator=torch.Generator().manual_seed(0))


@pytest.fixture(autouse=True)
def plain():
    with plain_path(), torch.no_grad():
        yield


def sizes(output):
    return [tuple(layer.couplings.shape[1:]) for layer in output.routed_layers]


class Logits(nn.Module):
    def __init__(self, network):
        super().__init__()
        self.network = network

    def forward(self, images):
        return 5 * self.network(images).scores


@pytest.mark.parametrize(
    ("build", "options", "expected"),
    [
        (CapsNet, {"hidden": [6, 5], "routing": Shuffled}, [(8, 6), (6, 5), (5, 7)]),
        (MatrixCapsules, {}, [(4, 4, 18, 4), (2, 2, 36, 4), (16, 7)]),
        (EquivariantCapsNet, {}, [(72, 7)]),
        (EfficientCapsNet, {}, [(8, 7)]),
    ],
)
def test_built_ins_list_their_layers_and_a_wrapper_gets_the_same(build, options, expected):
    model = build((1, 24, 24), 7, size="tiny", **options).eval()
    own, traced = model(IMAGES), trace(Logits(model), IMAGES)
    assert sizes(own) == sizes(traced) == expected
    for first, second in zip(own.routed_layers, traced.routed_layers, strict=True):
        assert first.grid == second.grid
        torch.testing.assert_close(first.presence, second.presence)
    for below, above in zip(own.routed_layers, own.routed_layers[1:], strict=False):
        torch.testing.assert_close(below.routed.activations.flatten(1), above.presence)
    assert not any(module._forward_hooks for module in model.modules())


class OwnLayer(nn.Module):
    def __init__(self):
        super().__init__()
        self.shape = RoutingShape(5, 4, 8, 8)
        self.weight, self.routing = nn.Parameter(torch.randn(5, 8, 4, 8)), Dynamic(self.shape)

    def forward(self, children):
        return self.routing(votes=Votes(children, self.weight)).poses


class Mixed(nn.Module):
    def __init__(self):
        super().__init__()
        self.top, self.own = ClassCapsules(4, 7), OwnLayer()  # not in the order in which they run
        self.hidden = RoutedCapsules(RoutingShape(8, 5, 8, 8, (2, 2)), Dynamic)
        self.conv = ConvCapsules(8, 2, kernel=2)

    def forward(self, images):
        maps = self.conv(poses=images.view(-1, 3, 3, 8, 8)).poses
        return self.top(self.own(self.hidden(maps.flatten(1, 3))[1].poses))


def test_a_plugin_needs_no_hooks_for_our_layers_or_for_one_with_a_shape_and_a_routing():
    assert sizes(trace(Mixed(), IMAGES)) == [(2, 2, 32, 2), (8, 5), (5, 4), (4, 7)]


class ByHand(nn.Module):
    def __init__(self, listed):
        super().__init__()
        self.listed = listed

    def forward(self, images):
        routed = Routed(torch.ones(3, 2, 4), torch.ones(3, 2), torch.full((3, 6, 2), 0.5))
        layers = (RoutedLayer(torch.ones(3, 6, 4), routed),) * self.listed
        return Output(routed.activations, routed=routed, routed_layers=layers)


def test_a_models_own_list_is_kept_and_routed_alone_gives_the_class_layer():
    assert sizes(trace(ByHand(2), IMAGES)) == [(6, 2), (6, 2)]
    assert sizes(trace(ByHand(0), IMAGES)) == [(6, 2)]
    assert trace(nn.Flatten(), IMAGES).routed_layers == ()


class HiddenThenByHand(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden = RoutedCapsules(RoutingShape(72, 6, 8, 8), Dynamic)

    def forward(self, images):
        return ByHand(0)(self.hidden(images.view(3, 72, 8)))


def test_a_class_layer_given_as_routed_follows_the_hidden_layers_and_is_listed_once():
    assert sizes(trace(HiddenThenByHand(), IMAGES)) == [(72, 6), (6, 2)]
    square = CapsNet((1, 24, 24), 5, size="tiny", hidden=[5])
    assert sizes(trace(square, IMAGES)) == [(8, 5), (5, 5)]


def test_a_convolutional_layer_hands_values_down_through_every_window():
    conv, poses = ConvCapsules(2, 3, kernel=2), torch.randn(2, 3, 4, 2, 8)
    layer = conv.describe(conv(poses), poses)
    whole = torch.zeros(2, 3, 4, 2, 2, 3, 3)  # [B, H, W, types, rows, columns, parents]
    for row in range(2):
        for column in range(3):
            window = slice(None), slice(row, row + 2), slice(column, column + 2)
            whole[*window, :, row, column] = layer.couplings[:, row, column].view(2, 2, 2, 2, 3)
            lengths = poses[window].norm(dim=-1).flatten(1)
            torch.testing.assert_close(layer.by_row(layer.presence)[:, row, column], lengths)
    whole = whole.view(2, 24, 18)
    found = layer.to_children(torch.eye(18).expand(2, -1, -1))
    torch.testing.assert_close(found, whole / whole.sum(-1, keepdim=True))

"""The two networks that are equivariant to rotation, and their layers."""

import copy
from functools import partial

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from bench_models import (
    Batch,
    EquivariantCapsNet,
    GroupCapsules,
    GroupConv,
    Routed,
    RoutingShape,
    Uniform,
    squash,
)
from bench_models.baselines.equivariant import EquivariantCNN


class Cosine(nn.Module):
    """A plug-in's routing that uses only dot products and lengths."""

    def __init__(self, shape):
        super().__init__()

    def forward(self, votes):
        cosines = votes.agreement(squash(votes.total())) / votes.dense().norm(dim=-1).add(1e-3)
        poses = squash(votes.weighted_sum((5 * cosines).softmax(-1)))
        return Routed(poses, poses.norm(dim=-1))


NETWORKS = {
    "cnn": EquivariantCNN,
    "dynamic": EquivariantCapsNet,
    "uniform": partial(EquivariantCapsNet, routing=Uniform),
    "plug-in": partial(EquivariantCapsNet, routing=Cosine),
}


def scrambled(module):
    """The module in float64, with weights that no longer are special. Biases start at zero."""
    torch.manual_seed(0)
    with torch.no_grad():
        for parameter in module.parameters():
            parameter.add_(0.05 * torch.randn_like(parameter))
    return module.double()


def count(model):
    return sum(parameter.numel() for parameter in model.parameters())


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize(
    ("size", "side", "rotations"),
    [("compact", 28, 8), ("compact", 29, 4), ("compact", 42, 8), ("tiny", 51, 12)],
)
def test_scores_do_not_change_at_90_degrees_but_do_in_a_mirror(network, size, side, rotations):
    model = scrambled(NETWORKS[network]((3, side, side), 5, size=size, rotations=rotations))
    images = torch.rand(2, 3, side, side, dtype=torch.float64)
    upright = model(images).log_scores
    for quarters in (1, 2, 3):
        rotated = model(images.rot90(quarters, (2, 3))).log_scores
        torch.testing.assert_close(rotated, upright, rtol=0, atol=1e-11)
    assert (model(images.flip(3)).log_scores - upright).abs().max() > 1e-4


def test_a_class_capsule_shifts_by_a_quarter_of_its_orientations_at_90_degrees():
    model = scrambled(EquivariantCapsNet((1, 40, 40), 3, size="compact"))
    images = torch.rand(2, 1, 40, 40, dtype=torch.float64)
    upright, rotated = (
        model(x).poses.unflatten(2, (2, 8)) for x in (images, images.rot90(1, (2, 3)))
    )
    torch.testing.assert_close(rotated, upright.roll(2, dims=3))
    assert (rotated - upright).abs().max() > 1e-3


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.integers(1, 6),
    st.integers(1, 3),
    st.integers(0, 6),
    st.sampled_from([4, 8, 12]),
    st.booleans(),
)
def test_a_group_convolution_rotates_its_maps_and_shifts_their_orientations(
    kernel, stride, spare, rotations, lifting
):
    def rotate(maps, orientations):
        grouped = maps.unflatten(1, (-1, orientations)).rot90(1, (3, 4))
        return grouped.roll(orientations // 4, dims=2).flatten(1, 2)

    layer = scrambled(GroupConv(2, 3, kernel, stride, rotations=rotations, lifting=lifting))
    given_in, side = 1 if lifting else rotations, kernel + spare
    maps = torch.randn(1, 2 * given_in, side, side, dtype=torch.float64)
    assert layer(maps).shape == (1, 3 * rotations, spare // stride + 1, spare // stride + 1)
    torch.testing.assert_close(layer(rotate(maps, given_in)), rotate(layer(maps), rotations))


def blobs(degrees):
    """Smooth images [8, 1, 40, 40] that are drawn at this angle, with no interpolation."""
    generator = torch.Generator().manual_seed(1)
    centres = 5 * torch.randn(8, 6, 1, 1, dtype=torch.complex128, generator=generator)
    along = torch.arange(40.0) - 19.5
    rotated = centres * torch.tensor(1j * torch.pi * degrees / 180).exp()
    return (-((along - 1j * along[:, None] - rotated).abs() ** 2) / 6).exp().sum(1, keepdim=True)


@pytest.mark.parametrize("rotations", [8, 12])
def test_between_90_degrees_the_orientations_at_the_centre_shift_nearly_exactly(rotations):
    torch.manual_seed(0)
    layers = nn.Sequential(
        GroupConv(1, 4, 8, 2, rotations=rotations, lifting=True, relu=True),
        GroupConv(4, 8, 5, 2, rotations=rotations),
    ).double()
    upright, rotated = (
        layers(blobs(angle))[..., 3, 3].unflatten(1, (8, -1)) for angle in (0, 360 / rotations)
    )
    error = (rotated - upright.roll(1, dims=2)).norm()
    assert error < 0.1 * upright.norm()
    assert error < 0.4 * (rotated - upright).norm()


@pytest.mark.parametrize("size", ["tiny", "compact", "paper"])
def test_the_cnn_has_the_capsule_networks_parameters_or_as_many_as_asked(size):
    with torch.device("meta"):
        capsules = count(EquivariantCapsNet((1, 40, 40), 10, size=size))
        assert count(EquivariantCNN((1, 40, 40), 10, size=size)) == pytest.approx(
            capsules, rel=0.02
        )
        larger = EquivariantCNN((1, 40, 40), 10, size=size, parameters=2 * capsules)
        assert count(larger) == pytest.approx(2 * capsules, rel=0.02)


@pytest.mark.parametrize("network", ["cnn", "dynamic"])
def test_the_tuned_gradients_are_those_of_float64_on_an_oblong_image(network):
    torch.manual_seed(0)
    model = NETWORKS[network]((1, 30, 41), 3, size="compact", decoder=True)
    exact, images = copy.deepcopy(model).double(), torch.rand(3, 1, 30, 41)
    model.loss(Batch(images, torch.eye(3))).backward()
    exact.loss(Batch(images.double(), torch.eye(3).double())).backward()
    for (name, ours), theirs in zip(model.named_parameters(), exact.parameters(), strict=True):
        assert (ours.grad - theirs.grad).norm() < 1e-4 * theirs.grad.norm(), name


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: EquivariantCapsNet((1, 28, 28), 3, rotations=6), "multiple of 4"),
        (lambda: EquivariantCNN((1, 28, 28), 3, rotations=0), "multiple of 4"),
        (lambda: EquivariantCNN((1, 28, 28), 3, size="huge"), "tiny, compact, paper"),
        (lambda: GroupConv(1, 1, 3, lifting=True)(torch.zeros(1, 1, 5, 6)), "square"),
        (lambda: GroupCapsules(RoutingShape(4, 2, 8, 12)), "multiple of a child's 8"),
    ],
)
def test_what_would_break_the_symmetry_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()

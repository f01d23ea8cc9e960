import pytest
import torch

from bench.data.background import Background
from bench.data.perturbations.contract import Perturbation
from bench.data.perturbations.rotate import rotate
from bench.tools.plugins.check import find

FILLING = {"rotate": 30, "shift": 4, "scale": 0.5, "shear": 30, "affine": 1, "occlude": 5}
FILLING |= {"blank": 1, "distractor": 1, "part-swap": 2, "overlap": 1}


def shown(function, images, level, background, training=False):
    levels = level * torch.tensor([1.0, -1] * 5)
    targets, generator = torch.eye(3)[torch.arange(10) % 3], torch.Generator().manual_seed(0)
    return Perturbation(function, background)(images, targets, levels, generator, training=training)


def objects():
    ink = 0.1 + 0.9 * torch.rand(10, 3, 6, 6, generator=torch.Generator().manual_seed(1))
    return torch.nn.functional.pad(ink, [2, 6, 5, 1])


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("shades", [(1.0,), (1.0, 0.0, 1.0)])
@pytest.mark.parametrize(("name", "level"), FILLING.items())
def test_a_negative_is_perturbed_into_the_negative(name, level, shades, training):
    def negative(images):
        return (torch.tensor(shades).view(-1, 1, 1) - images).abs()

    function = find(name).bind()
    black = shown(function, objects(), level, Background(), training)
    other = shown(function, negative(objects()), level, Background(shades), training)
    assert torch.equal(other.targets, black.targets)
    for field in ("images", "control", "masks"):
        if getattr(black, field) is not None:
            assert torch.allclose(getattr(other, field), negative(getattr(black, field)), atol=1e-6)


@pytest.mark.parametrize(("name", "level"), [x for x in FILLING.items() if x[0] != "distractor"])
def test_an_empty_grey_image_stays_so_and_level_zero_changes_nothing(name, level):
    function, grey = find(name).bind(), Background((0.3,))
    empty = torch.full((10, 3, 12, 14), 0.3)
    assert torch.equal(shown(function, empty, level, grey).images, empty)
    assert torch.equal(shown(function, objects(), 0, grey).images, objects())


def test_a_plugins_own_option_of_that_name_is_left_alone():
    def fill(images, level, generator, *, background=0.25):
        return torch.full_like(images, background)

    assert (shown(fill, objects(), 1, Background((1.0,))).images == 0.25).all()


def test_large_batches_are_turned_in_parts_to_the_same_values(monkeypatch):
    whole = shown(rotate, objects(), 30, Background()).images
    monkeypatch.setattr("bench.data.perturbations.warp.AT_ONCE", 2000)
    assert torch.equal(shown(rotate, objects(), 30, Background()).images, whole)


@pytest.mark.parametrize("value", ["White", "#fff", 1, 1.0, 255, "255", [255, 255, 255]])
def test_white_may_be_spelt_in_many_ways(value):
    assert Background.parse(value) == Background((1.0,))


@pytest.mark.parametrize("value", ["whit", -1, 1.5, 256, True, [], [[1]], {}, float("nan")])
def test_what_is_no_colour_is_refused(value):
    with pytest.raises(ValueError, match="a colour such as white"):
        Background.parse(value)

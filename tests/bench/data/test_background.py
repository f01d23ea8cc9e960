import numpy as np
import pytest
import torch

from bench.data.background import Background
from bench.data.options import LoadOptions
from bench.data.perturbations.contract import Perturbation
from bench.data.perturbations.crop import random_crop
from bench.data.perturbations.rotate import rotate
from bench.data.perturbations.warp import move, warp
from bench.data.prepare.assemble import assemble
from bench.data.views import Step, View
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


def test_large_batches_are_rotated_in_parts_to_the_same_values(monkeypatch):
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


REFLECT = Background(reflect=True)
MOVING = {"rotate": 30, "shift": 4, "scale": 0.5, "shear": 30, "affine": 1, "crop": 4}


def photographs(split, frame=None):
    """Noise that is nowhere dark, perhaps in a frame of one shade."""
    images = np.random.RandomState(len(split)).randint(100, 256, (12, 10, 10)).astype(np.uint8)
    if frame is not None:
        images = np.pad(images, [(0, 0), (1, 1), (1, 1)], constant_values=frame)
    return images, np.arange(12) % 3


def load(frame=None, **options):
    return assemble("d", lambda split: photographs(split, frame), LoadOptions(**options))


@pytest.mark.parametrize("frame", [None, 255, 128])
@pytest.mark.parametrize(("name", "level"), MOVING.items())
def test_moving_a_light_image_uncovers_no_black(name, level, frame):
    view = View(level, find(name))
    assert view.chunk(load(frame, canvas=(14, 16)), 0).images.min() > 0.39
    assert view.chunk(load(frame, background=Background()), 0).images.min() == 0


def test_the_edges_decide_the_fill_and_leave_the_keys_of_the_images_alone():
    fills = {None: ((0,), True), 0: ((0,), False), 20: ((0,), False), 255: ((1,), False)}
    for frame, fill in fills.items():
        data, black = load(frame), load(frame, background=Background())
        assert (data.info.preparation.background, data.info.preparation.reflected) == fill
        assert (data.training_digest, data.test.digest) == (
            black.training_digest,
            black.test.digest,
        )


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("fill", [REFLECT, Background((1.0,), detected=True)])
@pytest.mark.parametrize(("name", "level"), (FILLING | MOVING | {"noise": 0.1, "flip": 1}).items())
def test_the_fill_enters_a_key_exactly_where_it_changes_the_images(name, level, fill, training):
    ref, images = find(name), torch.rand(10, 3, 12, 12, generator=torch.Generator().manual_seed(0))
    black, filled = (shown(ref.bind(), images, level, x, training) for x in (Background(), fill))
    user = Step(ref, level) if training else View(level, ref)
    assert bool(user.fill_key(fill)) != torch.equal(black.images, filled.images)
    assert user.fill_key(Background()) == View(0, ref).fill_key(fill) == ()


@pytest.mark.parametrize(("x", "y"), [(3, -2), (-13, 25)])
def test_a_reflected_move_is_numpys_symmetric_padding(x, y):
    images = torch.rand(2, 3, 8, 10, generator=torch.Generator().manual_seed(0))
    padded = np.pad(images, [(0, 0), (0, 0), (30, 30), (30, 30)], "symmetric")
    expected = padded[..., 30 - y : 38 - y, 30 - x : 40 - x]
    across, down = torch.full((2,), float(x)), torch.full((2,), float(y))
    assert np.array_equal(move(images, across, down, REFLECT), expected)
    assert np.allclose(warp(images, x=across, y=down, background=REFLECT), expected, atol=1e-5)


def test_random_crop_trains_on_every_window_and_tests_the_centre():
    data, whole = load(random_crop=(8, 6)), load()
    assert data.info.image_shape == (1, 8, 6)
    assert np.array_equal(data.test.images, whole.test.images[..., 1:9, 2:8])
    assert np.array_equal(data.train[:4].training_images, whole.train.images[:4])
    image = torch.arange(100.0).view(1, 1, 10, 10)
    crops = random_crop(image.repeat(200, 1, 1, 1), (8, 6), torch.Generator().manual_seed(0))
    windows = [image[0, :, y : y + 8, x : x + 6] for y in range(3) for x in range(5)]
    assert torch.equal(crops.unique(dim=0), torch.stack(windows))

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchvision.transforms import InterpolationMode
from torchvision.transforms.v2 import functional as reference

from bench.data.perturbations.affine import affine, scale, shear
from bench.data.perturbations.contract import Perturbation
from bench.data.perturbations.damage import occlude
from bench.data.perturbations.overlap import overlap
from bench.data.perturbations.part_swap import arrangements, part_swap
from bench.data.perturbations.rotate import rotate
from bench.data.perturbations.shift import shift
from bench.data.views import Augmentation, Step
from bench.refs.builtins import BUILTINS
from bench.tools.plugins.check import find
from bench_models import CapsNet

BILINEAR = InterpolationMode.BILINEAR
shapes = st.tuples(st.sampled_from([1, 3]), st.integers(4, 21), st.integers(4, 21))


def seeded():
    return torch.Generator().manual_seed(0)


def noise(count, shape, border=0):
    return torch.nn.functional.pad(
        0.1 + 0.9 * torch.rand(count, *shape, generator=seeded()), [border] * 4
    )


def levels(images, level):
    return torch.full((len(images),), float(level))


def one_hot(images, classes=3):
    return torch.eye(classes)[torch.arange(len(images)) % classes]


@given(shapes, st.floats(-180, 180, width=32))
def test_rotation_is_torchvisions(shape, angle):
    images = noise(2, shape)
    expected = reference.affine(images, -angle, [0, 0], 1, [0, 0], BILINEAR)
    assert torch.allclose(
        rotate(images, levels(images, angle), seeded()).images, expected, atol=1e-4
    )


def test_ninety_degrees_is_rot90_and_torchvisions_rotate():
    images = noise(2, (1, 9, 9))
    rotated = rotate(images, levels(images, 90), seeded()).images
    assert torch.allclose(rotated, images.rot90(1, (2, 3)), atol=1e-5)
    assert torch.allclose(rotated, reference.rotate(images, 90, BILINEAR), atol=1e-5)


def test_rotating_back_leaves_the_pose_and_adds_only_blur():
    images = torch.zeros(1, 1, 15, 15)
    images[0, 0, 4, 7] = 1
    back = rotate(images, levels(images, 30), seeded(), back=True).images
    assert back.argmax() == images.argmax()
    assert back.max() < 0.9


@given(shapes, st.integers(-4, 4))
def test_a_shift_is_torchvisions_and_loses_no_ink_on_a_canvas(shape, level):
    images = noise(4, shape, border=4)
    shown = shift(images, levels(images, level), seeded())
    for image, moved, x, y in zip(images, shown.images, *shown.pose.values(), strict=True):
        assert (x, abs(y)) == (level, abs(level))
        assert torch.equal(moved, reference.affine(image, 0, [int(x), int(y)], 1, [0, 0]))
        assert (moved > 0).sum() == (image > 0).sum()


def test_training_shifts_cover_the_whole_square():
    level = 4 * torch.rand(2000, generator=torch.Generator().manual_seed(1)) - 2
    pose = shift(torch.zeros(2000, 1, 2, 2), level, seeded(), training=True).pose
    assert len(set(zip(pose["x"].tolist(), pose["y"].tolist(), strict=True))) == 25


@given(shapes)
def test_scale_and_shear_are_torchvisions(shape):
    images = noise(2, shape)
    smaller = reference.affine(images, 0, [0, 0], 0.8, [0, 0], BILINEAR)
    slanted = reference.affine(images, 0, [0, 0], 1, [20, 0], BILINEAR)
    assert torch.allclose(scale(images, levels(images, -0.25), seeded()).images, smaller, atol=1e-4)
    assert torch.allclose(shear(images, levels(images, 20), seeded()), slanted, atol=1e-4)


def test_affine_reports_the_pose_that_it_applied():
    images = noise(6, (1, 12, 16))
    shown = affine(images, levels(images, 1), seeded(), shear=0)
    for n, image in enumerate(images):
        x, y, angle, size = (float(value[n]) for value in shown.pose.values())
        expected = reference.affine(image, -angle, [x, y], size, [0, 0], BILINEAR)
        assert torch.allclose(shown.images[n], expected, atol=1e-4)


def test_each_axis_is_scaled_on_its_own_and_the_pose_is_their_geometric_mean():
    images = torch.zeros(300, 1, 32, 32)
    images[:, :, 6:26, 6:26] = 1
    shown = affine(images, levels(images, 1), seeded(), angle=0, shear=0, shift=0, each_axis=True)
    width, height = shown.images[:, 0, 16].sum(1) / 20, shown.images[:, 0, :, 16].sum(1) / 20
    for factor in (width, height):
        assert [float(factor.min()), float(factor.max())] == pytest.approx([0.8, 1.2], abs=0.02)
    assert abs(torch.corrcoef(torch.stack([width, height]))[0, 1]) < 0.2
    assert torch.allclose(shown.pose["scale"], (width * height).sqrt(), atol=0.02)


def test_occlusion_hides_a_square_of_the_level():
    images = noise(20, (1, 20, 30))
    assert ((occlude(images, levels(images, 5), seeded()) == 0).sum((1, 2, 3)) == 25).all()


@given(shapes, st.integers(0, 3), st.integers(1, 3), st.integers(0, 4))
def test_a_swap_and_its_control_keep_every_pixel_of_ink(shape, border, swaps, gap):
    images = noise(5, shape, border)
    shown = part_swap(images, levels(images, swaps), seeded(), targets=one_hot(images), gap=gap)
    ink, swapped, control = (
        x.flatten(1).sort().values for x in (images, shown.images, shown.control)
    )
    assert torch.equal(swapped, control)
    assert torch.equal(control, ink) or (border == 0 and gap > 0)
    assert shown.valid.all()
    assert not shown.targets.any()


def test_a_swap_moves_tiles_and_its_control_has_the_same_gaps():
    tiles = torch.tensor([[0.1, 0.2], [0.3, 0.4]]).repeat_interleave(2, 0).repeat_interleave(2, 1)
    images = torch.nn.functional.pad(tiles, [2] * 4).expand(30, 1, 8, 8)
    shown = part_swap(images, levels(images, 1), seeded(), targets=one_hot(images))
    assert shown.control[0, 0, 1].tolist() == pytest.approx([0, 0.1, 0.1, 0, 0, 0.2, 0.2, 0])
    assert torch.equal(shown.images > 0, shown.control > 0)
    assert ((shown.images != shown.control).sum((1, 2, 3)) == 8).all()


def test_an_image_that_fills_the_frame_still_gets_gaps():
    images = noise(3, (3, 12, 12))
    shown = part_swap(images, levels(images, 1), seeded(), targets=one_hot(images))
    assert not shown.control[:, :, 5:7].any()
    assert torch.equal(shown.images > 0, shown.control > 0)


def test_a_swap_that_changes_nothing_is_left_out():
    images = torch.stack([torch.ones(1, 6, 6), torch.zeros(1, 6, 6)])
    assert not part_swap(images, levels(images, 1), seeded(), targets=one_hot(images)).valid.any()


def test_tests_use_arrangements_that_training_never_shows():
    trained, tested = (
        {order for n in (1, 2, 3) for order in arrangements(n, training=flag)}
        for flag in (True, False)
    )
    assert not trained & tested
    assert len(trained | tested) == 23


def test_training_swaps_some_images_and_gives_as_many_the_gaps_alone():
    images = noise(2000, (1, 4, 4), border=2)
    shown = part_swap(images, levels(images, 1), seeded(), targets=one_hot(images), training=True)
    changed, labelled = (shown.images != images).flatten(1).any(1), shown.targets.any(1)
    assert (~labelled).float().mean() == pytest.approx(0.2, abs=0.03)
    assert (changed & labelled).float().mean() == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize("training", [True, False])
def test_an_overlap_holds_two_classes_with_their_masks_in_order(training):
    targets = torch.eye(3)[torch.randint(3, (41,), generator=seeded())]
    images = torch.zeros(41, 1, 12, 12)
    images[:, 0, 6, 6] = (1 + targets.argmax(1)) / 10
    shown = overlap(images, levels(images, 1), seeded(), targets=targets, training=training)
    kept = slice(None) if training else shown.valid
    classes = shown.targets[kept].nonzero()[:, 1].view(-1, 2)
    assert torch.allclose(shown.masks[kept].sum((2, 3, 4)), (1 + classes) / 10)
    assert torch.allclose(shown.images, shown.masks.sum(1))
    assert 5 < shown.valid.sum() <= 21


@pytest.mark.parametrize("name", BUILTINS["perturbation"])
def test_every_perturbation_takes_colour_images_that_are_not_square(name):
    images = noise(7, (3, 9, 14))
    level = torch.tensor([0.0, 1, -1, 1, -1, 1, 0])
    targets, ref = one_hot(images), find(name)
    if ref.sees_model:
        images = noise(7, (3, 14, 19))
    torch.manual_seed(0)
    model = CapsNet((3, 14, 19), targets.shape[1], size="tiny")
    shown = Perturbation(ref.bind(), model=model)(images, targets, level, seeded(), training=False)
    assert torch.equal(shown.images[[0, 6]], images[[0, 6]])
    assert torch.equal(shown.images[1:6], images[1:6]) == (name == "normalize")


def augmented(name, level, images):
    return Augmentation([Step(find(name), level)])(images, one_hot(images), seeded())


def test_affine_moves_training_images_as_far_as_test_images():
    images = torch.zeros(2000, 1, 21, 21)
    images[:, :, 9:12, 9:12] = 1

    def mean_shift(shown):
        columns = shown.images.sum((1, 2))
        return float(((columns * torch.arange(-10, 11)).sum(1) / columns.sum(1)).abs().mean())

    # Even draws from ± 5 pixels lie 2.5 from the centre on average.
    assert mean_shift(augmented("affine", 1, images)) == pytest.approx(2.5, abs=0.1)
    assert mean_shift(affine(images, levels(images, 1), seeded())) == pytest.approx(2.5, abs=0.1)


@pytest.mark.parametrize("name", ["blank", "distractor"])
def test_the_share_of_training_images_that_is_replaced_is_the_level(name):
    replaced = ~augmented(name, 0.4, torch.ones(500, 1, 4, 4)).targets.any(1)
    assert replaced.float().mean() == pytest.approx(0.4, abs=0.06)


def test_a_free_shift_reaches_every_edge_and_loses_no_ink():
    images = torch.zeros(500, 1, 12, 16)
    images[:, :, 2:5, 9:13] = 1
    free = find("affine", sets=["angle=0", "scale=0", "shear=0", "shift=free"]).bind()
    shown = free(images, torch.ones(500), seeded())
    assert torch.allclose(shown.images.sum((1, 2, 3)), torch.tensor(12.0), atol=1e-3)
    (left, right), (up, down) = shown.pose["x"].aminmax(), shown.pose["y"].aminmax()
    assert -9 <= left <= -8 < 2 <= right <= 3  # rounding may ink a neighbouring pixel
    assert -2 <= up <= -1 < 6 <= down <= 7


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("brightness", lambda x, level: (x + level).clamp(0, 1)),
        ("contrast", lambda x, level: reference.adjust_contrast(x, 1 + level)),
    ],
)
def test_light_changes_by_the_level_in_either_direction(name, expected):
    images = torch.rand(2, 1, 6, 6, generator=torch.Generator().manual_seed(0))
    shown = find(name).bind()(images, torch.tensor([0.4, -0.4]), None)
    for image, own, level in zip(images, shown, (0.4, -0.4), strict=True):
        assert torch.allclose(own, expected(image, level), atol=1e-6)


def test_a_perturbation_that_writes_to_its_targets_changes_no_label():
    def careless(images, level, generator, *, targets):
        targets.zero_()
        return images

    images, targets = torch.zeros(2, 1, 4, 4), torch.eye(2)
    shown = Perturbation(careless)(images, targets, torch.ones(2), seeded(), training=False)
    assert shown.targets.tolist() == targets.tolist() == [[1, 0], [0, 1]]

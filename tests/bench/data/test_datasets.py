from functools import partial

import numpy as np
import pytest
from PIL import Image

from bench.data.dataset import Cut, assemble
from bench.data.datasets.folder import folder
from bench.data.datasets.mnist_5k import mnist_5k
from bench.data.datasets.npz import npz
from bench.data.datasets.objects import objects
from bench.data.scenes import OBJECTS, place, pose
from bench.errors import BadInput
from tests.bench.toy import bars


def test_mnist_5k_has_three_balanced_splits_that_share_no_image(tmp_path):
    data = assemble("mnist-5k", partial(mnist_5k, tmp_path), Cut(canvas=(40, 40)))
    splits = [data.train, data.validation, data.test]
    assert [set(np.bincount(split.labels)) for split in splits] == [{350}, {50}, {100}]
    assert len({image.tobytes() for split in splits for image in split.images}) == 5000
    assert data.train.images[:, :, 6:34, 6:34].sum() == data.train.images.sum()


def load_npz(path, images=lambda x: x, labels=lambda y: y, **options):
    (a, b), (c, d) = bars(30, 0, (8, 10, 3)), bars(9, 1, (8, 10, 3))
    np.savez(
        path / "d.npz", x_train=images(a), y_train=labels(b), x_test=images(c), y_test=labels(d)
    )
    return assemble("d", partial(npz, path, path=path / "d.npz", **options), Cut())


@pytest.mark.parametrize(
    "form",
    [
        {"images": lambda x: x.transpose(0, 3, 1, 2)},
        {"images": lambda x: x / 255},
        {"images": lambda x: x.astype(np.int64)},
        {"labels": lambda y: y[:, None]},
        {"labels": lambda y: np.eye(3)[y]},
        {"labels": lambda y: 10.0 * y + 1},
        {"labels": lambda y: np.array(["ant", "bee", "猫"])[y]},
    ],
)
def test_an_npz_reads_the_same_however_it_was_saved(tmp_path, form):
    plain, other = load_npz(tmp_path), load_npz(tmp_path, **form)
    scale = 255 if other.test.images.dtype == np.float32 else 1
    assert plain.info.image_shape == (3, 8, 10)
    assert np.allclose(other.test.images * scale, plain.test.images)
    assert np.array_equal(other.train.labels, plain.train.labels)


def ragged(images):
    mixed = np.empty(len(images), dtype=object)
    mixed[:] = [image[: 4 + n % 2] for n, image in enumerate(images)]
    return mixed


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"images": lambda x: x * 1.0}, r"d.npz: x_train: floats must lie in \[0, 1\]"),
        ({"images": lambda x: x * np.nan}, "floats must lie"),
        ({"images": ragged}, "d.npz: x_train holds Python objects.*never unpickled"),
        ({"images": lambda x: x.reshape(len(x), -1)}, r"d.npz: x_train: .*\[N, H, W\]"),
        ({"images": lambda x: x[:, :3]}, "channels could be first or last"),
        ({"labels": lambda y: y[1:]}, "d.npz: y_train: 30 images need 30 labels"),
        ({"labels": lambda y: y / 2}, "whole numbers"),
        ({"labels": lambda y: 0 * y}, "one class"),
        ({"labels": lambda y: y + (len(y) == 9)}, "test class '3' has no training images"),
    ],
)
def test_a_faulty_npz_is_refused_with_its_cause(tmp_path, form, cause):
    with pytest.raises(BadInput, match=cause):
        load_npz(tmp_path, **form)


def test_a_file_that_is_no_npz_is_named(tmp_path):
    (tmp_path / "d.npz").write_text("hello")
    with pytest.raises(BadInput, match=r"d\.npz: not a readable"):
        npz(tmp_path, "train", path=tmp_path / "d.npz")


def test_images_larger_than_the_canvas_are_refused():
    with pytest.raises(BadInput, match="8×8 don't fit the canvas of 6×6"):
        assemble("d", lambda split: bars(9, 0), Cut(canvas=(6, 6)))


@pytest.fixture
def pictures(tmp_path):
    for split in ("train", "Test"):
        for shade, name in enumerate(["cat", "小 狗"]):
            (tmp_path / split / name).mkdir(parents=True)
            for n in range(4):
                Image.new("L", (6, 4), 100 + shade).save(tmp_path / split / name / f"{n}.PNG")
    return tmp_path


def test_a_folder_skips_stray_files_and_stays_grey(pictures):
    for stray in [".DS_Store", "cat/.DS_Store", "cat/._0.png", "cat/notes.txt", ".cache/1.png"]:
        (pictures / "train" / stray).parent.mkdir(exist_ok=True)
        (pictures / "train" / stray).write_text("junk")
    images, labels, about = folder(pictures, "train", path=pictures)
    assert (images.shape, about.classes) == ((8, 1, 4, 6), ("cat", "小 狗"))
    assert np.array_equal(images[:, 0, 0, 0], 100 + labels)


def test_one_colour_file_makes_both_splits_colour(pictures):
    Image.new("RGB", (6, 4), "red").save(pictures / "Test" / "cat" / "red.png")
    assert folder(pictures, "train", path=pictures)[0].shape == (8, 3, 4, 6)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda p: Image.new("L", (5, 5)).save(p / "train/cat/odd.png"), "odd.png is 5×5"),
        (lambda p: (p / "train/bird").mkdir(), "bird: this class is empty"),
        (lambda p: (p / "train/cat/bad.png").write_text("no"), "bad.png: not a readable image"),
        (lambda p: (p / "Test/cat").rename(p / "Test/kat"), "'cat' must have a folder in both"),
        (lambda p: (p / "Test").rename(p / "val"), "test: no class folders"),
    ],
)
def test_a_faulty_folder_is_refused_with_the_file_and_cause(pictures, spoil, cause):
    spoil(pictures)
    with pytest.raises(BadInput, match=cause):
        folder(pictures, "train", path=pictures)


@pytest.mark.parametrize("protocol", OBJECTS)
def test_eye_and_mouth_vote_for_the_same_face_until_they_are_swapped(protocol):
    parts, face = OBJECTS[protocol]["face"], pose(20, 18, scale=13) @ pose(0.1, -0.2, 25, 0.9)
    for scrambled in (False, True):
        seen = place(parts, face, scrambled=scrambled)
        eye, mouth = parts[0].vote(seen[0]), parts[-1].vote(seen[-1])
        assert np.allclose(eye, face) == np.allclose(eye, mouth) == (not scrambled)
        assert np.allclose(parts[2].vote(seen[2]), face)


def test_the_two_protocols_share_no_parts_or_all_of_them():
    different, same = ([{p.shape for p in o} for o in kinds.values()] for kinds in OBJECTS.values())
    assert len(set().union(*different)) == sum(map(len, different))
    assert all(shapes == same[0] for shapes in same)


def test_a_scramble_redraws_the_same_test_objects_with_about_the_same_ink(tmp_path):
    (intact, labels, _), (scrambled, same, _) = (
        objects(tmp_path, "test", parts="same", count=200, scrambled=flag) for flag in (False, True)
    )
    assert np.array_equal(labels, same)
    assert (intact != scrambled).any(axis=(1, 2)).all()
    assert np.allclose(intact.sum((1, 2)), scrambled.sum((1, 2)), rtol=0.05)

from functools import partial

import numpy as np
import pytest

from bench.data.datasets.npz import npz
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.errors import BadInput
from tests.bench.toy import bars

SIZES = {"train": 30, "test": 9}


def load(path, images=lambda x: x, labels=lambda y: y, sizes=SIZES, keys=None, **options):
    arrays = {}
    for seed, (split, count) in enumerate(sizes.items()):
        x, y = bars(count, seed, (8, 10, 3))
        arrays |= {f"x_{split}": images(x), f"y_{split}": labels(y)}
    np.savez(path / "d.npz", **arrays)
    return assemble("d", partial(npz, path, path=path / "d.npz", **options), keys or LoadOptions())


@pytest.mark.parametrize(
    "form",
    [
        {"images": lambda x: x.transpose(0, 3, 1, 2)},
        {"images": np.asfortranarray},
        {"images": lambda x: np.asfortranarray(x / 255)},
        {"images": lambda x: x / 255},
        {"images": lambda x: x.astype(np.int64)},
        {"images": lambda x: x.astype(np.float32)},
        {"images": lambda x: x.astype(">u2") * 257},
        {"images": lambda x: x / 127.5 - 1, "range": (-1, 1)},
        {"images": lambda x: x.astype(np.int16) * 16 - 1000, "range": (-1000, 3080)},
        {"images": lambda x: x.reshape(len(x), -1), "shape": (8, 10, 3)},
        {"images": lambda x: x.transpose(0, 3, 1, 2).reshape(len(x), -1), "shape": (3, 8, 10)},
        {"labels": lambda y: y[:, None]},
        {"labels": lambda y: np.eye(3)[y]},
        {"labels": lambda y: 10.0 * y + 1},
        {"labels": lambda y: np.array(["ant", "bee", "猫"])[y]},
        {"labels": lambda y: np.array(["a", "b", "é" if len(y) == 9 else "e\u0301"])[y]},
        {"sizes": {"train": 30, "Valid": 9}},
    ],
)
def test_an_npz_reads_the_same_however_it_was_saved(tmp_path, form):
    plain, other = load(tmp_path), load(tmp_path, **form)
    scale = 255 if other.test.images.dtype == np.float32 else 1
    assert plain.info.image_shape == (3, 8, 10)
    assert np.allclose(other.test.images * scale, plain.test.images, atol=1e-4)
    assert np.array_equal(other.train.labels, plain.train.labels)
    assert np.array_equal(other.test.labels, plain.test.labels)


def test_floats_that_are_bytes_give_the_very_same_splits(tmp_path):
    assert load(tmp_path, lambda x: x * 1.0).training_digest == load(tmp_path).training_digest


def test_rounding_beyond_black_and_white_is_forgiven(tmp_path):
    images = load(tmp_path, lambda x: np.where(x > 64, 1.0000001, -1e-7)).train.images
    assert set(np.unique(images)) == {0, 1}


@pytest.mark.parametrize(("channels", "shape"), [("first", (8, 10, 3)), ("last", (3, 8, 10))])
def test_the_channels_are_where_the_option_says(tmp_path, channels, shape):
    assert load(tmp_path, channels=channels).info.image_shape == shape


def test_rows_may_mark_several_classes(tmp_path):
    def two(y):
        return np.eye(4)[y] + np.eye(4)[3] * (y > 0)[:, None]

    data = load(tmp_path, labels=two)
    for split in (data.train, data.validation, data.test[2:]):
        own = split.images.mean(axis=(1, 3)).argmax(axis=1) // 2
        assert np.array_equal(split.targets(4), two(own))
    assert data.test.digest != load(tmp_path).test.digest


def test_validation_arrays_beside_test_arrays_are_used_only_on_request(tmp_path):
    sizes = SIZES | {"val": 6}
    unused, used = (
        load(tmp_path, sizes=sizes),
        load(tmp_path, sizes=sizes, keys=LoadOptions(validation="val")),
    )
    assert unused.info.notes == ["'val' is not used. `validation: val` would validate on it."]
    assert (used.info.train, used.info.validation, used.info.notes) == (30, 6, [])


def ragged(images):
    mixed = np.empty(len(images), dtype=object)
    mixed[:] = [image[: 4 + n % 2] for n, image in enumerate(images)]
    return mixed


def spoilt(images, value):
    images = images / 255
    images[4, 1, 2, 0] = value
    return images


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        (
            {"images": lambda x: x / 127.5 - 1},
            r"d.npz: x_train: .* from -1 to .*`range: \[-1, 1\]`",
        ),
        ({"images": lambda x: x * 0.9}, r"floats must lie in \[0, 1\].*`range: \[0, 255\]`"),
        ({"images": lambda x: x // 16 * 1.0}, r"from 0 to 15\. .*`range: \[0, 15\]`"),
        ({"images": lambda x: x * np.uint16(16)}, r"depth is unclear.*`range: \[0, 4095\]`"),
        ({"range": (0, 100)}, r"from 0 to 249, outside `range: \[0, 100\]`"),
        ({"images": lambda x: spoilt(x, np.nan)}, r"d.npz: x_train: .* \[4, 1, 2, 0\] is NaN"),
        ({"images": lambda x: spoilt(x, -np.inf)}, r"\[4, 1, 2, 0\] is infinite"),
        ({"images": ragged}, "d.npz: x_train holds Python objects.*never unpickled.*mixed sizes"),
        ({"images": lambda x: x[:, :, :8, 0].reshape(-1, 64)}, r"x_train: .*`shape: \[8, 8\]`"),
        ({"shape": (8, 8)}, "needs 64 values an image, but there are 240"),
        ({"images": lambda x: x[:, :3]}, "channels could be first or last"),
        ({"labels": lambda y: y.astype(object)}, "d.npz: y_train holds Python objects.*pandas"),
        ({"labels": lambda y: y[1:]}, "d.npz: y_train: 30 images need 30 labels"),
        ({"labels": lambda y: y / 2}, "whole numbers or names, but label 1 is 0.5"),
        ({"labels": lambda y: np.stack([y, y], 1)}, "must be 0s and 1s"),
        ({"labels": lambda y: 0 * y}, "one class"),
        ({"labels": lambda y: y + (len(y) == 9)}, "test class '3' has no training images"),
        (
            {"labels": lambda y: np.array([*"abc"])[y] if len(y) == 9 else y},
            "test class 'a' has no training images",
        ),
        ({"sizes": {"train": 30}}, "no array named x_test, y_test. It has x_train, y_train"),
    ],
)
def test_a_faulty_npz_is_refused_with_its_cause(tmp_path, form, cause):
    with pytest.raises(BadInput, match=cause):
        load(tmp_path, **form)


def test_a_file_that_is_no_npz_is_named(tmp_path):
    (tmp_path / "d.npz").write_text("hello")
    with pytest.raises(BadInput, match=r"d\.npz: not a readable"):
        npz(tmp_path, "train", path=tmp_path / "d.npz")


def test_medmnists_names_give_the_same_splits(tmp_path):
    plain = load(tmp_path, sizes=SIZES | {"val": 6}, keys=LoadOptions(validation="val"))
    with np.load(tmp_path / "d.npz") as saved:
        stems = {"x": "images", "y": "labels"}
        arrays = {f"{name[2:]}_{stems[name[0]]}": saved[name] for name in saved}
    np.savez(tmp_path / "m.npz", **arrays)
    read = partial(npz, tmp_path, path=tmp_path / "m.npz")
    assert assemble("m", read, LoadOptions(validation="val")).digest == plain.digest


def test_rows_of_colour_are_refused_with_both_layouts(tmp_path):
    with pytest.raises(BadInput, match=r"`shape: \[3, 8, 8\]` .*CIFAR.*`shape: \[8, 8, 3\]`"):
        load(tmp_path, images=lambda x: x[:, :, :8].reshape(len(x), -1))

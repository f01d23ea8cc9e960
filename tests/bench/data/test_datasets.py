from functools import partial

import numpy as np
import pandas as pd
import pytest

from bench.data.background import Background
from bench.data.dataset import About
from bench.data.datasets.idx import mnist
from bench.data.datasets.missing import NotOnDisk
from bench.data.datasets.mnist_5k import mnist_5k
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.errors import BadInput
from tests.bench.toy import bars


def test_mnist_5k_has_three_balanced_splits_that_share_no_image(tmp_path):
    data = assemble("mnist-5k", partial(mnist_5k, tmp_path), LoadOptions(canvas=(40, 40)))
    splits = [data.train, data.validation, data.test]
    assert [set(np.bincount(split.labels)) for split in splits] == [{350}, {50}, {100}]
    assert len({image.tobytes() for split in splits for image in split.images}) == 5000
    assert data.train.images[:, :, 6:34, 6:34].sum() == data.train.images.sum()


def test_splits_keep_the_digests_under_which_models_are_stored(tmp_path):
    data = assemble(
        "d",
        partial(mnist_5k, tmp_path),
        LoadOptions(canvas=(36, 41), validation=100, train_size=1000, test_size=200),
    )
    assert [data.train.digest, data.validation.digest, data.test.digest] == [
        "279a54bfd32929adc7a14b5d32e44ba3",
        "d882d82825e87c74b7cff3ccee6c20a2",
        "3f62e80d1185695de8d287f87891205d",
    ]


def load(change=lambda x, y: (x, y), **keys):
    sizes = {"train": (30, 0), "val": (6, 2)}
    return assemble(
        "d", lambda split: change(*bars(*sizes.get(split, (9, 1)))), LoadOptions(**keys)
    )


def test_images_larger_than_the_canvas_are_refused():
    with pytest.raises(BadInput, match=r"8×8 don't fit the canvas of 6×6.*`resize`"):
        load(canvas=(6, 6))


@pytest.mark.parametrize("scale", [np.uint8(1), 1 / 255])
def test_resizing_averages_and_comes_before_the_canvas(scale):
    def doubled(x, y):
        return np.repeat(x[:, :1, :1], 64).reshape(-1, 8, 8) * scale, y

    small, plain = load(doubled, resize=(2, 4), canvas=(4, 4)), load(doubled)
    assert small.info.image_shape == (1, 4, 4)
    assert np.allclose(small.train.images[:, :, 1:3], plain.train.images[:, :, :2, :4])
    assert not small.train.images[:, :, ::3].any()


def test_a_list_of_mixed_sizes_needs_resize_and_is_read_with_it():
    def mixed(x, y):
        return [np.full((4 + n % 3, 5, 3), 100 * label, np.uint8) for n, label in enumerate(y)], y

    with pytest.raises(BadInput, match=r"mixed sizes.*`resize`"):
        load(mixed)
    test = load(mixed, resize=(6, 7), keep_test_copies=True).test
    assert test.images.shape == (9, 3, 6, 7)
    assert (100 * test.labels == test.images.T).all()


def test_splits_of_two_sizes_need_resize():
    def read(split):
        return bars(30, 0, (8, 8) if split == "train" else (9, 8))

    with pytest.raises(BadInput, match=r"\[1, 8, 8\] but test images \[1, 9, 8\].*`resize`"):
        assemble("d", read, LoadOptions())
    assert assemble("d", read, LoadOptions(resize=(8, 8))).test.images.shape == (30, 1, 8, 8)


def test_any_dataset_takes_shape_and_range():
    signed = load(lambda x, y: (x.reshape(-1, 64) / 127.5 - 1, y), shape=(8, 8), range=(-1, 1))
    assert np.allclose(signed.train.images * 255, load().train.images, atol=1e-4)


@pytest.mark.parametrize("shade", [0, 128, 255])
def test_training_images_that_are_all_alike_are_refused(shade):
    with pytest.raises(BadInput, match="all 30 training images are alike"):
        load(lambda x, y: (np.full_like(x, shade), y))


def test_the_stand_in_for_a_missing_mnist_can_be_planned_with(tmp_path, monkeypatch):
    monkeypatch.setattr("bench.data.datasets.idx.user_cache_path", lambda name: tmp_path)
    with pytest.raises(NotOnDisk) as missing:
        mnist(tmp_path, "train")
    info = assemble("mnist", missing.value.stand_in, LoadOptions(train_size=10)).info
    assert (info.validation, info.test, info.notes) == (5000, 10_000, [])


def test_a_validation_split_of_its_own_leaves_training_whole():
    info = load(validation="val").info
    assert (info.train, info.validation, info.test) == (30, 6, 9)


def test_a_dataset_that_answers_with_its_test_images_is_never_validated_on_them():
    with pytest.raises(BadInput, match="`validation: valid` gives the images of the test split"):
        load(validation="valid")


def test_a_pandas_column_of_names_is_read_and_a_gap_in_it_is_named():
    names = np.array(["ant", "bee", "cat"], object)
    assert load(lambda x, y: (x, pd.Series(names[y]))).info.classes == list(names)
    with pytest.raises(BadInput, match="among labels that are names, one is nan"):
        load(lambda x, y: (x, pd.Series(names[y]).where(y > 0)))


@pytest.mark.parametrize(
    "change",
    [
        lambda x, y: (x, np.array([b"a", b"b", b"caf\xe9"])[y]),
        lambda x, y: (x, np.array(["a", "b", "caf\udce9"])[y]),
        lambda x, y: (x, y, About(("a", "b", "caf\udce9"), "\ud83d", "\udce9", notes=("\udce9",))),
    ],
)
def test_text_that_no_file_could_hold_is_spelt_out(change):
    info = load(change).info
    assert info.classes == ["a", "b", r"caf\xe9"]
    assert info == info.model_validate_json(info.model_dump_json())


def test_too_few_class_names_are_refused():
    with pytest.raises(BadInput, match="2 classes are named, but a label is 2"):
        load(lambda x, y: (x, y, About(("a", "b"))))


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda x, y: (x, y % 2 if len(y) == 9 else y), "No test image is of class 2."),
        (lambda x, y: (x // 16, y), "5.9% of white. If it is meant to be white, set `range`."),
        (lambda x, y: (x, np.eye(3)[y] * (np.arange(len(y)) != 20)[:, None]), "for 1 of the train"),
    ],
)
def test_what_may_be_a_mistake_gets_a_note(change, note):
    (said,) = load(change).info.notes
    assert note in said


def test_a_background_fills_the_canvas_and_is_part_of_the_keys_unless_it_is_black():
    plain, black, white = (load(background=b) for b in (None, Background(), Background((1,))))
    assert (black.training_digest, black.test.digest) == (plain.training_digest, plain.test.digest)
    assert white.training_digest != plain.training_digest
    assert white.test.digest != plain.test.digest
    assert np.array_equal(white.train.images, plain.train.images)
    assert (load(background=Background((1,)), canvas=(8, 10)).test.images[..., ::9] == 255).all()
    with pytest.raises(BadInput, match="3 shades, but the images have 1 channels"):
        load(background=Background((1, 0, 0)))

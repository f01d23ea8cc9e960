"""Every split's labels are matched to the classes by name, and test images are not trained on."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.data.dataset import About
from bench.data.options import DatasetKeys, LoadOptions
from bench.data.prepare.assemble import another_test_set, assemble, read_split
from bench.errors import BadInput
from tests.bench.toy import bars

NAMES = ["ant", "bee", "cat", "dog"]
IMAGES = {"train": bars(24, 0)[0], "test": bars(12, 1)[0], "other": bars(12, 2)[0]}


def load(labels, legend=(), **options):
    """Each split repeats `labels`, and has each image's own label as an attribute."""

    def read(split):
        own = np.resize(labels, len(IMAGES[split]))
        return IMAGES[split], own, About(legend, attributes={"own": own})

    return assemble("d", read, LoadOptions(**options))


def outputs_of(data):
    return dict(zip(data.test.attributes["own"].tolist(), data.test.labels.tolist(), strict=True))


@given(st.permutations(NAMES), st.integers(2, 4), st.booleans())
def test_a_split_that_numbers_its_own_classes_is_matched_by_name(order, count, several):
    marks = np.eye(count, dtype=int)[np.arange(12) % count]
    marks[0] |= several

    def read(split):
        if split == "train":
            return IMAGES[split], np.arange(24) % 4, About(NAMES)
        return IMAGES[split], marks, About(order[:count], attributes={"row": np.arange(12)})

    data, options = assemble("d", read, LoadOptions()), LoadOptions()
    other = another_test_set("e", read_split("e", read, "other", options), options, data)[0]
    for split in (data.test, other):
        for row, found in zip(split.attributes["row"], split.targets(4), strict=True):
            assert {NAMES[n] for n in found.nonzero()[0]} == {
                order[n] for n in marks[row].nonzero()[0]
            }


def test_two_labels_of_one_name_stay_two_classes():
    assert outputs_of(load([0, 1, 2], ("crane", "owl", "crane"))) == {0: 0, 1: 1, 2: 2}


@pytest.mark.parametrize("stem", ["", "class_"])
def test_numbered_names_need_an_order_only_for_outside_weights(stem):
    one, two, ten = labels = [f"{stem}{n}" for n in (1, 2, 10)]
    assert outputs_of(load(labels)) == {one: 0, ten: 1, two: 2}
    with pytest.raises(BadInput, match=r"`classes: numeric`.*`classes: alphabetical`"):
        load(labels, outputs=0)
    assert outputs_of(load(labels, outputs=0, classes="numeric")) == {one: 0, two: 1, ten: 2}
    assert load(labels, outputs=0, classes="alphabetical").digest == load(labels).digest


@pytest.mark.parametrize(
    ("labels", "legend", "options", "outputs"),
    [
        ([0, 2], (), {"outputs": 3}, [0, 2]),
        ([1, 2, 3], (), {"outputs": 3}, [0, 1, 2]),
        ([2], (), {"outputs": 3, "trains": False}, [2]),
        (["0", "2"], ("0", "2"), {"outputs": 3}, [0, 2]),
        ([1, 2], ("c", "b", "a"), {"outputs": 3}, [1, 2]),
        ([0, 2], (), {"classes": ("c", "b", "a")}, [0, 2]),
        (["a", "c"], (), {"classes": ("c", "b", "a")}, [2, 0]),
        ([0, 1], ("a", "c"), {"classes": ("c", "b", "a")}, [2, 0]),
    ],
)
def test_data_may_lack_a_class_that_the_weights_have(labels, legend, options, outputs):
    data = load(labels, legend, **options)
    assert len(data.info.classes) == 3
    assert outputs_of(data) == dict(zip(labels, outputs, strict=True))


def test_a_list_of_classes_must_hold_every_class_once():
    assert DatasetKeys(classes=3).classes == ("0", "1", "2")
    with pytest.raises(ValueError, match="different names"):
        DatasetKeys(classes=["a", "a"])
    with pytest.raises(BadInput, match="class 'c'"):
        load(["a", "c"], classes=("a", "b"))


def with_copies(rows, scale=1, also_tested=(), **options):
    (x, y), (u, v) = bars(30, 0), bars(9, 1)
    test = np.concatenate([u, x[rows]]) * scale, np.concatenate([v, y[rows]])
    splits = {"train": (x, y), "test": test, "val": (x[:6], y[:6])}
    return assemble("d", splits.get, LoadOptions(**options), also_tested)


@given(
    st.lists(st.integers(3, 29), unique=True, max_size=6),
    st.sampled_from([np.uint8(1), 1 / 255]),
    st.sampled_from([None, "val"]),
)
def test_copies_of_test_images_leave_training_and_validation(rows, scale, validation):
    data = with_copies(rows, scale, validation=validation, test_size=2)
    seen = {image.tobytes() for split in (data.train, data.validation) for image in split.images}
    assert seen == {x.tobytes() for n, x in enumerate(bars(30, 0)[0]) if n not in rows}
    assert data.info.test_copies == len(rows) + sum(n < 6 for n in rows if validation)


def test_copies_are_counted_in_a_note_and_an_option_keeps_them():
    assert "Left out 2 " in with_copies([0, 1]).info.notes[0]
    kept = with_copies([0, 1], keep_test_copies=True)
    assert kept.training_digest == with_copies([]).training_digest
    with pytest.raises(BadInput, match="keep_test_copies"):
        with_copies(list(range(30)))


def test_copies_of_a_further_test_set_leave_training_too():
    assert with_copies([], also_tested=[bars(30, 0)[0][:4, None]]).info.test_copies == 4

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from bench.data.dataset import About
from bench.data.datasets.folder import folder
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble
from bench.data.prepare.attributes import as_column, column
from bench.data.where import Where
from bench.errors import BadInput
from tests.bench.toy import bars

ANGLES = {"angle": np.arange(360)}


def kept(rule, attributes=ANGLES):
    (name, values), = attributes.items()  # fmt: skip
    return Where.parse({name: rule}).rows(attributes, len(values), "test").tolist()


@given(st.integers(0, 359), st.integers(0, 359))
def test_a_range_holds_both_ends_and_wraps(start, end):
    walked = [(start + step) % 360 for step in range((end - start) % 360 + 1)]
    assert kept({"from": start, "to": end}) == sorted(walked)


def test_values_match_as_they_are_typed():
    assert kept(["2", 5.0, "1e1"]) == [2, 5, 10]
    assert kept({"From": "358"}) == [358, 359]
    assert kept("DIM", {"light": np.array(["bright", "Dim"])}) == [1]
    assert kept(0.1, {"size": as_column(np.float32([0.1, 0.2]), 2, "")}) == [0]


@given(st.lists(st.integers(1, 9), min_size=6, max_size=20), st.integers(1, 30))
def test_validation_keeps_groups_whole_and_every_class_in_training(sizes, validation):
    groups = np.repeat(range(len(sizes)), sizes)

    def read(split):
        images = bars(len(groups), len(split))[0]
        return images, groups % 3, About(attributes={"g": groups + 99 * len(split)})

    data = assemble("d", read, LoadOptions(validation=validation, group="g"))
    assert not set(data.train.groups) & set(data.validation.groups)
    assert len(data.train) + len(data.validation) == len(groups)
    assert set(data.train.labels) == {0, 1, 2}


def with_metadata(path, change):
    """Each image is filled with twice its angle."""
    for split, angles in (("train", range(8)), ("test", range(8, 12))):
        lines = ["file_name,angle,light"]
        for angle in angles:
            (path / split / "ab"[angle % 2]).mkdir(parents=True, exist_ok=True)
            name = f"{'ab'[angle % 2]}/{angle}.png"
            Image.new("L", (8, 8), 2 * angle + 100).save(path / split / name)
            lines.insert(1, f"{name},{angle},dim")
        (path / split / "metadata.csv").write_bytes(change("\n".join(lines) + "\n").encode())
    return assemble("d", partial(folder, path, path=path), LoadOptions())


@pytest.mark.parametrize(
    "change",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n").replace("file_name,angle", "File_Name, Angle"),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace("/", "\\"),
        lambda text: text.replace("\na/", "\n./a/").replace(",dim", ".0,dim"),
        lambda text: text + "a/gone.png,1,dim\n",
    ],
)
def test_metadata_as_users_save_it_gives_each_image_its_row(tmp_path, change):
    data = with_metadata(tmp_path, change)
    for split in (data.train, data.validation, data.test):
        assert (2 * column(split.attributes, "angle") + 100 == split.images[:, 0, 0, 0]).all()
        assert set(column(split.attributes, "light")) == {"dim"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("b/9.png,9,dim\n", ""), r"none for b/9\.png"),
        (lambda text: text.replace(",9,", ",,"), r"angle is empty for b/9\.png"),
        (lambda text: text + "b/9.png,1,dim\n", r"an earlier line has b/9\.png"),
        (lambda text: text.replace("light", "angle"), "two columns"),
    ],
)
def test_metadata_that_is_ambiguous_names_the_cause(tmp_path, change, message):
    with pytest.raises(BadInput, match=message):
        column(with_metadata(tmp_path, change).test.attributes, "angle")

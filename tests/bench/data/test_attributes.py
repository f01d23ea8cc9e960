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
from bench.data.prepare.text import typed_column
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


def cells(*texts, delimiter=","):
    return {"x": as_column(typed_column(texts, delimiter), len(texts), "")}


@pytest.mark.parametrize(
    ("texts", "delimiter", "values"),
    [
        (["500", "1,500", "2,500"], ",", [500, 1500, 2500]),
        (["1,234.5", "1,500"], ",", [1234.5, 1500]),
        (["1,234,567", "1,500"], ";", [1234567, 1500]),
        (["1.234,5", "1.500"], ";", [1234.5, 1500]),
        (["1 500", "2\u00a0500", "3'500"], ";", [1500, 2500, 3500]),
        (["1.500", "2.125"], ",", [1.5, 2.125]),
        (["0,500", "1,500"], ";", [0.5, 1.5]),
        (["090", "180", "-1e2", "180.0"], ",", [90, 180, -100, 180]),
        (["9007199254740993", "9007199254740992"], ",", [2**53 + 1, 2**53]),
        (["2.1", "2.10"], ",", ["2.1", "2.10"]),
        (["7", "007"], ",", ["7", "007"]),
        (["1" * 20, "1" * 19 + "2"], ",", ["1" * 20, "1" * 19 + "2"]),
        (["north", "North", "north", "a", "A"], ",", ["north"] * 3 + ["a", "A"]),
    ],
)
def test_a_column_means_what_its_cells_say(texts, delimiter, values):
    assert cells(*texts, delimiter=delimiter)["x"].tolist() == values


@pytest.mark.parametrize(
    ("texts", "delimiter"),
    [(["1,500", "2,125"], ","), (["1,500", "500"], ";"), (["1.500", "500"], ",")],
)
def test_a_separator_that_could_mean_two_numbers_is_refused_in_a_range(texts, delimiter):
    with pytest.raises(BadInput, match="thousands or decimals"):
        kept({"to": 1000}, cells(*texts, delimiter=delimiter))


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1))
def test_whole_numbers_with_thousands_separators_are_never_misread(numbers):
    for delimiter, mark in ((",", ","), (";", "."), (";", " ")):
        texts = [f"{number:,}".replace(",", mark) for number in numbers]
        assert typed_column(texts, delimiter) in (numbers, texts)


def test_numbers_of_two_spellings_stay_apart_and_still_take_a_range():
    versions = cells("2.1", "2.10", "3.5")
    assert kept("2.10", versions) == [1]
    assert kept(3.5, versions) == [2]
    assert kept({"to": 3}, versions) == [0, 1]
    with pytest.raises(BadInput, match="in quotes"):
        kept(2.1, versions)


def test_a_name_matches_in_every_letter_case_and_a_long_id_exactly():
    assert kept("north", {"site": as_column(["North", "north ", "south"], 3, "")}) == [0, 1]
    assert kept(str(2**53 + 1), {"id": np.array([2**53, 2**53 + 1])}) == [1]
    assert "20240101" in str(Where.parse({"day": {"from": 20240101}}))


@given(st.lists(st.integers(1, 9), min_size=6, max_size=20), st.none() | st.integers(1, 30))
def test_validation_keeps_groups_whole_and_every_class_in_training(sizes, validation):
    groups = np.repeat(range(len(sizes)), sizes)

    def read(split):
        images = bars(len(groups), len(split))[0]
        return images, groups % 3, About(attributes={"g": groups + 99 * len(split)})

    data = assemble("d", read, LoadOptions(validation=validation, group="g"))
    assert not set(data.train.groups) & set(data.validation.groups)
    assert len(data.train) + len(data.validation) == len(groups)
    assert set(data.train.labels) == {0, 1, 2}


@pytest.mark.parametrize(
    ("classes", "objects", "validation", "held"),
    [(8, 7, None, 8), (5, 5, None, 5), (8, 16, None, 16), (8, 2, None, 2), (8, 7, 21, 7)],
    ids=["eth-80", "smallnorb", "plenty", "more-than-twice", "as-asked"],
)
def test_validation_has_an_object_of_every_class_if_that_at_most_doubles_it(
    classes, objects, validation, held
):
    groups = np.repeat(range(classes * objects), 3)

    def read(split):
        images = bars(len(groups), len(split))[0]
        return images, groups % classes, About(attributes={"g": groups + 999 * len(split)})

    data = assemble("d", read, LoadOptions(validation=validation, group="g"))
    assert len(set(data.validation.groups)) == held
    assert len(set(data.validation.labels)) == min(held, classes)


@given(st.integers(0, 23), st.sampled_from([None, "g"]))
def test_validation_never_takes_the_last_images_of_a_class_that_is_only_a_second_label(rare, group):
    groups = np.repeat(range(24), 10)
    targets = np.eye(5, dtype=int)[groups % 4]
    targets[10 * rare, 4] = 1

    def read(split):
        images = bars(len(groups), len(split))[0]
        return images, targets, About(attributes={"g": groups + 99 * len(split)})

    assert assemble("d", read, LoadOptions(group=group)).train.class_numbers == {0, 1, 2, 3, 4}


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
        lambda text: "My photographs\n\n" + text.replace("dim\n", "dim,,\n"),
        lambda text: text.replace("light\n", "light,caption\n").replace("dim\n", 'dim,"a\nb"\n'),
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

"""From what a dataset function returns to a checked Dataset."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from bench.data.background import BLACK, Background
from bench.data.dataset import About, Dataset, Split
from bench.data.options import LoadOptions, Rows, balanced_order, reading_for
from bench.data.prepare import notes
from bench.data.prepare.attributes import as_attributes, column, usable
from bench.data.prepare.depth import Range, blocks, edge_shade
from bench.data.prepare.labels import Classes, Given, as_labels, encodable
from bench.data.prepare.pixels import Images, as_images
from bench.data.prepare.selection import choose_rows, shared_groups
from bench.errors import BadInput
from bench.store.facts import DatasetInfo, Placement

Reader = Callable[[str], tuple[Any, ...]]  # a split's name -> images, labels and maybe About


def assemble(name: str, read: Reader, cut: LoadOptions) -> Dataset:
    """Read the splits, check them, and set validation images aside from the training ones."""
    with _reworded(encodable):
        return _assemble(encodable(name), read, cut)


def another_test_set(
    name: str, read: Reader, cut: LoadOptions, like: Dataset
) -> tuple[Split, list[str]]:
    """Its test split alone, with the classes and the canvas of `like`, and its reader's notes."""
    assert like.classes is not None
    with _reworded(encodable):
        images, labels, about = _read(name, read, "test", replace(cut, test_only=True))
        if (shape := cut.image_shape(images.shape, name)) != like.info.image_shape:
            raise BadInput(
                f"{name}: its images have the shape {[*shape]}, but the models take "
                f"{[*like.info.image_shape]}. `resize` and `canvas` change their size."
            )
        numbers = like.classes.number_others(labels, about.classes, name)
        whole = Split(images, *numbers, BLACK, about.attributes, cut.group)
        rows = balanced_order(whole.labels)[: cut.test_size]
        cut.require_room(name, len(rows), images.shape, images.itemsize)
        test = _taken(whole, rows, cut, like.test.background)
    if test.digest == like.test.digest:
        raise BadInput(f"{name} gives the suite's own test images. Name another test set.")
    return test, [*about.notes, *shared_groups({"train": like.train, "other test": test})]


@contextmanager
def _reworded(change: Callable[[str], str]) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        error.args = error.problems = tuple(map(change, error.problems))
        raise


def _taken(part: Split, rows: Rows, cut: LoadOptions, background: Background) -> Split:
    return replace(part.of(rows, cut.take(part.images, rows, background)), background=background)


def _assemble(name: str, read: Reader, cut: LoadOptions) -> Dataset:
    whole, classes, about = _read_all(name, read, cut)
    _check_images(name, whole, cut)
    background = _background(name, whole["train"].images, cut)
    with _reworded(lambda problem: f"{name}: {problem}"):
        chosen = choose_rows(whole, cut, classes.names)
    said = [*about.notes, *_notes(whole, classes, cut)]
    counts = {split: len(part) for split, part in chosen.items()}
    shape, itemsize = whole["train"].images.shape, whole["train"].images.itemsize
    cut.require_room(name, sum(counts.values()), shape, itemsize)

    preparation = Placement(
        size=cut.resize or shape[2:],
        resized=cut.resize is not None or about.resized,
        background=background.shades,
        ranges=dict(about.ranges) or _file_ranges(cut.form.range),
        edge=edge_shade(whole["train"].images),
    )
    # Each is let go as soon as it is cut, which keeps the peak below two copies.
    whole.setdefault("validation", whole["train"])
    splits = {key: _taken(whole.pop(key), rows, cut, background) for key, rows in chosen.items()}
    groups = splits["test"].groups
    if groups is not None and len(set(groups)) < 2:
        raise BadInput(f"{name}: all test images are of one {cut.group}. An interval needs two.")
    info = DatasetInfo(
        name=name,
        noun=encodable(about.noun),
        classes=classes.names,
        image_shape=cut.image_shape(shape, name),
        train=counts["train"],
        validation=counts["validation"],
        test=counts["test"],
        credit=encodable(about.credit),
        notes=[encodable(note) for note in dict.fromkeys([*said, *shared_groups(splits)])],
        preparation=preparation,
        attributes=[*map(encodable, usable(splits["test"].attributes))],
        where=encodable(cut.where),
        group=encodable(cut.group or ""),
        test_groups=0 if groups is None else len(set(groups)),
    )
    return Dataset(info, splits["train"], splits["validation"], splits["test"], {}, classes=classes)


def _file_ranges(given: Range | None) -> dict[str, Range]:
    """An array's range holds for a file of 8 bits only if bytes can be meant by it."""
    if given is None:
        return {}
    return dict.fromkeys(["16", "I", "F", *["8"] * (given[0] >= 0 and 1 < given[1] <= 255)], given)


def _read_all(name: str, read: Reader, cut: LoadOptions) -> tuple[dict[str, Split], Classes, About]:
    asked = {"train": "train", "test": "test"}
    if isinstance(cut.validation, str):
        asked["validation"] = cut.validation
    whole = {}
    for split, typed in asked.items():
        images, labels, told = _read(name, read, typed, cut)
        if split == "train":
            classes, about = Classes.of(labels, told.classes, name), told
        about = replace(about, notes=(*about.notes, *told.notes))
        numbers = classes.number(labels, split, name)
        whole[split] = Split(images, *numbers, BLACK, told.attributes, cut.group)
    return whole, classes, about


def _read(name: str, read: Reader, split: str, cut: LoadOptions) -> tuple[Images, Given, About]:
    with reading_for(cut):
        where, result = f"{name}, {split} split", read(split)
    if not isinstance(result, tuple | list) or len(result) not in (2, 3):
        raise BadInput(f"{where}: a dataset returns (images, labels), not {type(result).__name__}.")
    about = result[2] if len(result) == 3 else About()
    if not isinstance(about, About):
        raise BadInput(f"{where}: the third value must be an About, not {type(about).__name__}.")
    form = replace(cut.form, channels=about.channels or cut.form.channels)
    images = as_images(result[0], where, form, cut.resize)
    labels = as_labels(result[1], len(images), where)
    attributes = as_attributes(about.attributes, len(images), where)
    if cut.group:
        with _reworded(lambda problem: f"{where}: for `group`, {problem}"):
            column(attributes, cut.group)
    return images, labels, replace(about, attributes=attributes)


def _check_images(name: str, whole: dict[str, Split], cut: LoadOptions) -> None:
    train = whole["train"].images
    for split, part in whole.items():
        ours, theirs = list(train.shape[1:]), list(part.images.shape[1:])
        if ours[0] != theirs[0] or (ours != theirs and not cut.resize):
            way_out = "Give them one size with `resize`." * (ours[0] == theirs[0])
            raise BadInput(
                f"{name}: training images have shape {ours} but {split} images {theirs}. "
                f"{way_out or 'Save both with the same channels.'}"
            )
    if all((train[rows] == train[0]).all() for rows in blocks(train.shape)):
        raise BadInput(
            f"{name}: all {len(train):,} training images are alike, so nothing can be learned from "
            "them. Check how they were saved."
        )
    if "validation" in whole:
        for split in ("train", "test"):
            if whole["validation"].digest == whole[split].digest:
                raise BadInput(
                    f"{name}: `validation: {cut.validation}` gives the images of the {split} "
                    "split. Remove it, and validation images are set aside from the training ones."
                )


def _background(name: str, images: Images, cut: LoadOptions) -> Background:
    shades = (cut.background or BLACK).shades
    if len(shades) not in (1, images.shape[1]):
        raise BadInput(
            f"{name}: `background` has {len(shades)} shades, but the images have "
            f"{images.shape[1]} channels. Give one shade, or one for each channel."
        )
    if images.dtype == np.uint8:  # so that the canvas is exactly the colour that is looked for
        return Background(tuple(round(255 * shade) / 255 for shade in shades))
    return Background(shades)


def _notes(whole: dict[str, Split], classes: Classes, cut: LoadOptions) -> list[str]:
    train, test = whole["train"], whole["test"]
    tested = test.labels if test.several is None else test.several.nonzero()[1]
    return [
        *cut.where.idle(train.attributes, "training"),
        *notes.on_brightness(train.images),
        *(notes.on_edges(train.images) if cut.background is None else ()),
        *notes.on_classes(classes.names, set(tested.tolist())),
        *(note for split, part in whole.items() for note in notes.on_several(part.several, split)),
    ]

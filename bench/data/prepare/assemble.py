"""Turn what a dataset function returns into a checked Dataset."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bench.data.background import BLACK, Background
from bench.data.dataset import About, Dataset, Split
from bench.data.datasets.splits import NoSuchSplit
from bench.data.options import LoadOptions, Rows, centre
from bench.data.prepare import notes
from bench.data.prepare.attributes import as_attributes, column, usable
from bench.data.prepare.depth import Range, blocks, edge_shade
from bench.data.prepare.labels import Classes, Given, as_labels
from bench.data.prepare.pixels import Images, as_images
from bench.data.prepare.selection import balanced_order, choose_rows, copies_of
from bench.data.prepare.text import encodable, some
from bench.errors import BadInput
from bench.store.facts import DatasetInfo, Placement

Reader = Callable[..., tuple[Any, ...]]  # a split's name -> images, labels and maybe About


@dataclass(frozen=True)
class RawSplit:
    """One split as it was read: checked, but with its own labels and all of its images."""

    images: Images
    labels: Given
    about: About


@contextmanager
def _reworded(change: Callable[[str], str]) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        error.args = error.problems = tuple(map(change, error.problems))
        raise


@_reworded(encodable)
def read_split(name: str, read: Reader, split: str, options: LoadOptions) -> RawSplit:
    """Call a dataset function, and check what it returns."""
    parameters = inspect.signature(read).parameters.values()
    takes_options = any(isinstance(own.default, LoadOptions) for own in parameters)
    where, result = f"{name}, {split} split", read(split, options) if takes_options else read(split)
    if not isinstance(result, tuple | list) or len(result) not in (2, 3):
        raise BadInput(f"{where}: a dataset returns (images, labels), not {type(result).__name__}.")
    about = result[2] if len(result) == 3 else About()
    if not isinstance(about, About):
        raise BadInput(f"{where}: the third value must be an About, not {type(about).__name__}.")
    form = options.model_copy(update={"channels": about.channels or options.channels})
    images = as_images(result[0], where, form, options.resize)
    labels = as_labels(result[1], len(images), where)
    attributes = as_attributes(about.attributes, len(images), where)
    if options.group:
        with _reworded(lambda problem: f"{where}: for `group`, {problem}"):
            column(attributes, options.group)
    return RawSplit(
        images, labels, replace(about, classes=(*about.classes,), attributes=attributes)
    )


@_reworded(encodable)
def assemble(
    name: str, read: Reader, options: LoadOptions, also_tested: Sequence[Images] = ()
) -> Dataset:
    """Read the splits, check them, and set validation images aside from the training ones.

    Copies of test images are not trained on, nor are copies of the `also_tested` images.
    """
    whole, classes, about = _read_all(name, read, options)
    _check_images(name, whole, options)
    seen = whole["train" if len(whole["train"]) else "test"].images
    background, shape, edge = _background(name, seen, options), seen.shape, edge_shade(seen)
    tested = [] if options.keep_test_copies else [whole["test"].images, *also_tested]
    copies = {key: copies_of(tested, part.images) for key, part in whole.items() if key != "test"}
    with _reworded(lambda problem: f"{name}: {problem}"):
        chosen = choose_rows(whole, copies, options, classes.names)
    options.require_room(name, sum(map(len, chosen.values())), shape, seen.itemsize)

    said = [*about.notes, *notes.on_contents(whole, classes.names)]
    if len(whole["train"]):
        said += options.where.idle(whole["train"].attributes, "training")
    if removed := sum(int(mask.sum()) for mask in copies.values()):
        said.append(
            f"Left out {removed:,} of the training and validation images, which are exact copies "
            "of test images. `keep_test_copies: true` keeps them."
        )
    # Each source is freed as soon as it is copied, which keeps the peak below two copies.
    del seen, tested
    whole.setdefault("validation", whole["train"])
    validation, train, test = (
        _taken(whole.pop(key), rows, options, background, key) for key, rows in chosen.items()
    )
    groups = 0 if test.groups is None else len(set(test.groups))
    if groups == 1:
        raise BadInput(f"{name}: all test images are of one {test.group}. An interval needs two.")
    said += notes.on_shared_groups(train, {"validation": validation, "test": test})
    info = DatasetInfo(
        name=encodable(name),
        called=encodable(options.called),
        noun=encodable(about.noun),
        classes=classes.names,
        image_shape=test.images.shape[1:],
        train=len(train),
        validation=len(validation),
        test=len(test),
        test_copies=removed,
        several=train.several is not None or test.several is not None,
        credit=encodable(about.credit),
        notes=[encodable(note) for note in dict.fromkeys(said)],
        preparation=Placement(
            size=options.resize or shape[2:],
            resized=options.resize is not None or about.resized,
            background=background.shades,
            reflected=background.reflect,
            ranges=dict(about.ranges) or _file_ranges(options.range),
            edge=edge,
        ),
        attributes=[*map(encodable, usable(test.attributes))],
        where=encodable(options.where),
        group=encodable(options.group or ""),
        test_groups=groups,
    )
    return Dataset(info, train, validation, test, {}, classes=classes)


@_reworded(encodable)
def another_test_set(
    name: str, raw: RawSplit, options: LoadOptions, like: Dataset
) -> tuple[Split, list[str]]:
    """Prepare a further test set with the classes of `like`. Return it with its notes."""
    assert like.classes is not None
    legend = raw.about.classes or like.classes.legend_for(raw.labels)
    numbers = like.classes.number(raw.labels, legend, "test", name)
    whole = Split(raw.images, *numbers, BLACK, raw.about.attributes, options.group)
    rows = balanced_order(whole.labels)[: options.test_size]
    options.require_room(name, len(rows), raw.images.shape, raw.images.itemsize)
    test = _taken(whole, rows, options, _background(name, raw.images, options), "test")
    if test.images.shape[1:] != like.info.image_shape:
        raise BadInput(
            f"{name}: its images have the shape {[*test.images.shape[1:]]}, but the models take "
            f"{[*like.info.image_shape]}. `resize` and `canvas` change their size."
        )
    if test.digest == like.test.digest:
        raise BadInput(f"{name} gives the suite's own test images. Name another test set.")
    return test, [*raw.about.notes, *notes.on_shared_groups(like.train, {"other test": test})]


def _read_all(
    name: str, read: Reader, options: LoadOptions
) -> tuple[dict[str, Split], Classes, About]:
    """Read every split, and number its classes. Without training, a test split is enough."""
    asked = {"train": "train", "test": "test", "validation": options.validation}
    raw = {}
    for split, typed in asked.items():
        try:
            if isinstance(typed, str):
                raw[split] = read_split(name, read, typed, options)
        except NoSuchSplit:
            if options.trains or split == "test":
                raise
    first, *_ = everything = list(raw.values())
    labelled = [(part.labels, part.about.classes) for part in everything]
    classes = Classes.of(
        labelled[:1] if options.trains else labelled, options.classes, options.outputs, name
    )
    if len(classes.names) < 2 and options.outputs != 0:
        raise BadInput(f"{name}: the labels hold one class, and a classifier needs two or more.")
    whole = {}
    for split, part in raw.items():
        if first.labels.dtype.kind == "U":
            legend = part.about.classes or classes.legend_for(part.labels)
        else:  # if the training labels have no names, all labels are matched by number
            legend = classes.legend and (part.about.classes or classes.legend)
        numbers = classes.number(part.labels, legend, split, name)
        whole[split] = Split(part.images, *numbers, BLACK, part.about.attributes, options.group)
    whole.setdefault("train", whole["test"][np.arange(0)])
    untrained = whole["test"].class_numbers - whole["train"].class_numbers
    if untrained and options.trains:
        lacking = some([classes.names[number] for number in sorted(untrained)])
        raise BadInput(f"{name}: test class {lacking} has no training images. Add some.")
    said = tuple(note for part in everything for note in part.about.notes)
    return whole, classes, replace(first.about, notes=said)


def _check_images(name: str, whole: dict[str, Split], options: LoadOptions) -> None:
    train = whole["train"].images
    for split, part in whole.items():
        ours, theirs = list(train.shape[1:]), list(part.images.shape[1:])
        shapes = f"{name}: training images have shape {ours} but {split} images {theirs}."
        if ours[0] != theirs[0]:
            raise BadInput(f"{shapes} Save both with the same channels.")
        if ours != theirs and not options.resize:
            raise BadInput(f"{shapes} Give them one size with `resize`.")
    if len(train) and all((train[rows] == train[0]).all() for rows in blocks(train.shape)):
        raise BadInput(
            f"{name}: all {len(train):,} training images are alike, so nothing can be learned from "
            "them. Check how they were saved."
        )
    for split in ("train", "test"):
        if "validation" in whole and whole["validation"].digest == whole[split].digest:
            raise BadInput(
                f"{name}: `validation: {options.validation}` gives the images of the {split} "
                "split. Remove it, and validation images are set aside from the training ones."
            )


def _background(name: str, images: Images, options: LoadOptions) -> Background:
    background = options.background or Background.detect(images)
    if len(shades := background.shades) not in (1, images.shape[1]):
        raise BadInput(
            f"{name}: `background` has {len(shades)} shades, but the images have "
            f"{images.shape[1]} channels. Give one shade, or one for each channel."
        )
    if images.dtype == np.uint8:  # so that the canvas is exactly the colour that is looked for
        return replace(background, shades=tuple(round(255 * shade) / 255 for shade in shades))
    return background


def _taken(
    part: Split, rows: Rows, options: LoadOptions, background: Background, split: str
) -> Split:
    """Copy those rows of a split onto the canvas, and crop their centres if `random_crop` asks."""
    images, size = options.take(part.images, rows, background), options.random_crop
    taken = replace(part.of(rows, images), background=background)
    if size is None:
        return taken
    if size[0] > images.shape[2] or size[1] > images.shape[3]:
        raise BadInput(
            f"`random_crop: {list(size)}` is larger than the images, which are "
            f"{list(images.shape[2:])}. Lower it, or raise `resize` or `canvas`."
        )
    uncropped = images if split == "train" else None
    return replace(taken, images=centre(images, size).copy(), uncropped=uncropped)


def _file_ranges(given: Range | None) -> dict[str, Range]:
    """Apply an array's `range` to image files: to those of 8 bits only if it could mean bytes."""
    if given is None:
        return {}
    could_be_bytes = given[0] >= 0 and 1 < given[1] <= 255
    return dict.fromkeys(["16", "I", "F", "8"] if could_be_bytes else ["16", "I", "F"], given)

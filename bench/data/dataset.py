"""A dataset as trials see it: three disjoint splits on one canvas."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bench.data import notes
from bench.data.arrays import Channels, Images, Labels, as_images
from bench.data.background import BLACK, Background
from bench.data.cut import Cut, Rows, balanced_order, reading_for
from bench.data.depth import Range, blocks, edge_shade
from bench.data.labels import Classes, Given, Several, as_labels, encodable
from bench.errors import BadInput
from bench.store.records import digest, digest_arrays
from bench.store.summary import DatasetInfo, Placement

Reader = Callable[[str], tuple[Any, ...]]  # a split's name -> images, labels and maybe About


@dataclass(frozen=True)
class About:
    """What a dataset function may return third, after its images and labels."""

    classes: tuple[str, ...] = ()  # the name of label 0, label 1...
    noun: str = "image"
    credit: str = ""
    channels: Channels | None = None  # where the images have them, if their shape can't tell
    notes: tuple[str, ...] = ()  # sentences for the terminal and the report
    resized: bool = False  # whether it stretched the images to their size itself
    ranges: Mapping[str, Range] = field(default_factory=dict)  # that it read image files with


@dataclass(frozen=True)
class Split:
    images: Images
    labels: Labels  # [N]: each image's class, or its lowest
    several: Several | None = None  # [N, K], where any image holds several classes, or none
    background: Background = BLACK

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | Rows) -> "Split":
        several = None if self.several is None else self.several[rows]
        return Split(self.images[rows], self.labels[rows], several, self.background)

    def targets(self, classes: int) -> Several:
        """`[N, K]`: the classes that each image holds."""
        return self.labels[:, None] == np.arange(classes) if self.several is None else self.several

    @cached_property
    def digest(self) -> str:
        arrays = {"images": self.images, "labels": self.labels}
        if self.several is not None:
            arrays["several"] = self.several
        if not self.background.is_black:
            arrays["background"] = np.array(self.background.shades)
        return digest_arrays(arrays)


@dataclass(frozen=True)
class Dataset:
    info: DatasetInfo
    train: Split
    validation: Split
    test: Split
    twins: dict[str, Split]  # other drawings of the test examples, by their digest

    def testing_on(self, count: int) -> "Dataset":
        """With only its first test examples."""
        twins = {key: twin[:count] for key, twin in self.twins.items()}
        return replace(self, test=self.test[:count], twins=twins)

    @property
    def training_digest(self) -> str:
        return digest(self.train.digest, self.validation.digest, len(self.info.classes))

    @cached_property
    def digest(self) -> str:
        """Of all that a trial can see of it."""
        parts = self.test.digest, sorted(self.twins), self.info.classes, self.info.noun
        return digest(self.training_digest, parts)


def assemble(name: str, read: Reader, cut: Cut) -> Dataset:
    """Read the splits, check them, and set validation images aside from the training ones."""
    try:
        return _assemble(encodable(name), read, cut)
    except BadInput as error:
        error.args = error.problems = tuple(map(encodable, error.problems))
        raise


def _assemble(name: str, read: Reader, cut: Cut) -> Dataset:
    whole, classes, about = _read_all(name, read, cut)
    _check_images(name, whole, cut)
    said = [*about.notes, *_notes(whole, classes, cut)]
    background = _background(name, whole["train"].images, cut)

    rows = {split: balanced_order(part.labels) for split, part in whole.items()}
    held = cut.held_out(len(whole["train"]))
    chosen = {
        "validation": rows.get("validation", rows["train"][:held]),
        "train": rows["train"][held:][: cut.train_size],
        "test": rows["test"][: cut.test_size],
    }
    counts = {split: len(part) for split, part in chosen.items()}
    if counts["train"] == 0 or counts["test"] < 2:
        raise BadInput(
            f"{name}: {counts['train']} training and {counts['test']} test images are left beside "
            f"{counts['validation']} for validation, which is too few."
        )
    shape, itemsize = whole["train"].images.shape, whole["train"].images.itemsize
    cut.require_room(name, sum(counts.values()), shape, itemsize)

    def taken(part: Split, rows: Rows) -> Split:
        several = None if part.several is None else part.several[rows]
        return Split(
            cut.take(part.images, rows, background), part.labels[rows], several, background
        )

    preparation = Placement(
        size=cut.resize or shape[2:],
        resized=cut.resize is not None or about.resized,
        background=background.shades,
        ranges=dict(about.ranges) or _file_ranges(cut.form.range),
        edge=edge_shade(whole["train"].images),
    )
    # Each is let go as soon as it is cut, which keeps the peak below two copies.
    whole.setdefault("validation", whole["train"])
    splits = {split: taken(whole.pop(split), rows) for split, rows in chosen.items()}
    info = DatasetInfo(
        name=name,
        noun=encodable(about.noun),
        classes=classes.names,
        image_shape=cut.image_shape(shape, name),
        train=counts["train"],
        validation=counts["validation"],
        test=counts["test"],
        credit=encodable(about.credit),
        notes=[encodable(note) for note in dict.fromkeys(said)],
        preparation=preparation,
    )
    return Dataset(info, **splits, twins={})


def _file_ranges(given: Range | None) -> dict[str, Range]:
    """An array's range holds for a file of 8 bits only if bytes can be meant by it."""
    if given is None:
        return {}
    return dict.fromkeys(["16", "I", "F", *["8"] * (given[0] >= 0 and 1 < given[1] <= 255)], given)


def _read_all(name: str, read: Reader, cut: Cut) -> tuple[dict[str, Split], Classes, About]:
    asked = {"train": "train", "test": "test"}
    if isinstance(cut.validation, str):
        asked["validation"] = cut.validation
    whole = {}
    for split, typed in asked.items():
        images, labels, told = _read(name, read, typed, cut)
        if split == "train":
            classes, about = Classes.of(labels, told.classes, name), told
        about = replace(about, notes=(*about.notes, *told.notes))
        whole[split] = Split(images, *classes.number(labels, split, name))
    return whole, classes, about


def _read(name: str, read: Reader, split: str, cut: Cut) -> tuple[Images, Given, About]:
    with reading_for(cut):
        where, result = f"{name}, {split} split", read(split)
    if not isinstance(result, tuple | list) or len(result) not in (2, 3):
        raise BadInput(f"{where}: a dataset returns (images, labels), not {type(result).__name__}.")
    about = result[2] if len(result) == 3 else About()
    if not isinstance(about, About):
        raise BadInput(f"{where}: the third value must be an About, not {type(about).__name__}.")
    form = replace(cut.form, channels=about.channels or cut.form.channels)
    images = as_images(result[0], where, form, cut.resize)
    return images, as_labels(result[1], len(images), where), about


def _check_images(name: str, whole: dict[str, Split], cut: Cut) -> None:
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


def _background(name: str, images: Images, cut: Cut) -> Background:
    shades = (cut.background or BLACK).shades
    if len(shades) not in (1, images.shape[1]):
        raise BadInput(
            f"{name}: `background` has {len(shades)} shades, but the images have "
            f"{images.shape[1]} channels. Give one shade, or one for each channel."
        )
    if images.dtype == np.uint8:  # so that the canvas is exactly the colour that is looked for
        return Background(tuple(round(255 * shade) / 255 for shade in shades))
    return Background(shades)


def _notes(whole: dict[str, Split], classes: Classes, cut: Cut) -> list[str]:
    train, test = whole["train"], whole["test"]
    tested = test.labels if test.several is None else test.several.nonzero()[1]
    return [
        *notes.on_brightness(train.images),
        *(notes.on_edges(train.images) if cut.background is None else ()),
        *notes.on_classes(classes.names, set(tested.tolist())),
        *(note for split, part in whole.items() for note in notes.on_several(part.several, split)),
    ]

"""A dataset as trials see it: three disjoint splits on one canvas."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.data.background import BLACK, Background
from bench.data.options import Rows
from bench.data.prepare.attributes import Attributes, column, rows_of, usable
from bench.data.prepare.depth import Range
from bench.data.prepare.labels import Classes, Several
from bench.data.prepare.pixels import Channels, Images, Labels
from bench.data.where import EVERYWHERE, Where
from bench.names import match
from bench.store.facts import DatasetInfo
from bench.store.records import digest, digest_arrays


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
    attributes: Mapping[str, Any] = field(default_factory=dict)  # a value for each image, by name


@dataclass(frozen=True)
class Split:
    """The images of one split, with their labels and attributes."""

    images: Images
    labels: Labels  # [N]: each image's class, or its lowest
    several: Several | None = None  # [N, K], where any image holds several classes, or none
    background: Background = BLACK
    attributes: Attributes = field(default_factory=dict)
    group: str | None = None  # the attribute whose values are the independent units
    uncropped: Images | None = None  # with `random_crop`: what `images` are the centres of

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | Rows) -> "Split":
        uncropped = None if self.uncropped is None else self.uncropped[rows]
        return replace(self.of(rows, self.images[rows]), uncropped=uncropped)

    def of(self, rows: slice | Rows, images: Images) -> "Split":
        """Return those examples, with these images in place of their own."""
        several = None if self.several is None else self.several[rows]
        attributes = rows_of(self.attributes, rows)
        return Split(images, self.labels[rows], several, self.background, attributes, self.group)

    @property
    def training_images(self) -> Images:
        """The images that training draws its batches from, before `random_crop`."""
        return self.images if self.uncropped is None else self.uncropped

    @property
    def class_numbers(self) -> set[int]:
        """The classes that occur."""
        return set((self.labels if self.several is None else self.several.nonzero()[1]).tolist())

    def targets(self, classes: int) -> Several:
        """`[N, K]`: the classes that each image holds."""
        return self.labels[:, None] == np.arange(classes) if self.several is None else self.several

    @property
    def groups(self) -> NDArray[np.str_] | None:
        return None if self.group is None else column(self.attributes, self.group).astype(str)

    @cached_property
    def digest(self) -> str:
        """A digest of what training and readings depend on, which leaves out the attributes.

        A detected background is left out too: see `fill_key` in views.py.
        """
        arrays = {"images": self.images, "labels": self.labels}
        if self.several is not None:
            arrays["several"] = self.several
        if self.uncropped is not None:
            arrays["uncropped"] = self.uncropped
        if not (self.background.is_black or self.background.detected):
            arrays["background"] = np.array(self.background.shades)
        return digest_arrays(arrays)

    @cached_property
    def whole_digest(self) -> str:
        """A digest that covers the attributes too."""
        return digest(self.digest, digest_arrays(usable(self.attributes)), self.group)


@dataclass(frozen=True)
class Subset:
    """The test examples of one level of a condition."""

    source: str | None = None  # a key of Dataset.others, in place of the test split
    where: Where = EVERYWHERE


WHOLE = Subset()


@dataclass(frozen=True)
class Dataset:
    """The splits of one regime, and the facts about them that a run records."""

    info: DatasetInfo
    train: Split
    validation: Split
    test: Split
    twins: dict[str, Split]  # other drawings of the test examples, by their digest
    others: dict[str, Split] = field(default_factory=dict)  # other test sets, likewise
    classes: Classes | None = None  # for matching further test sets to it

    def testing_on(self, count: int) -> "Dataset":
        """Keep only the first test examples."""
        return self._tested(self.test, slice(count))

    def select(self, subset: Subset) -> tuple[Split, Rows]:
        """Return the test set that a subset is taken from, and its rows there."""
        source = self.others[subset.source] if subset.source else self.test
        return source, subset.where.rows(source.attributes, len(source), "test")

    def testing(self, subset: Subset) -> "Dataset":
        """Make that subset the test split."""
        return self if subset == WHOLE else self._tested(*self.select(subset))

    def _tested(self, source: Split, rows: slice | Rows) -> "Dataset":
        twins = {key: twin[rows] for key, twin in self.twins.items() if source is self.test}
        return replace(self, test=source[rows], twins=twins, others={})

    def numbers(self, names: Iterable[str]) -> list[str]:
        """Return those of these attributes that hold numbers in both training and test."""
        splits = [usable(split.attributes) for split in (self.train, self.test)]
        return [
            name
            for name in names
            if all(match(name, own) and column(own, name).dtype.kind != "U" for own in splits)
        ]

    @property
    def training_digest(self) -> str:
        """A digest of all that training sees. It is part of a trial's key."""
        return digest(self.train.digest, self.validation.digest, len(self.info.classes))

    @cached_property
    def digest(self) -> str:
        """A digest of all that a trial can see, which tells a run's datasets apart."""
        splits = self.train.whole_digest, self.test.whole_digest, sorted(self.twins | self.others)
        about = self.info.classes, self.info.noun, self.test.background
        return digest(self.training_digest, splits, *about)

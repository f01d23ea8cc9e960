"""A dataset as trials see it: three disjoint splits on one canvas."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.data.arrays import Images, Labels, as_images, as_labels
from bench.errors import BadInput
from bench.store.records import digest, digest_arrays
from bench.store.summary import DatasetInfo

Reader = Callable[[str], tuple[Any, ...]]  # "train" or "test" -> images, labels and maybe About
VALIDATION_SHARE, MOST_VALIDATION = 1 / 8, 5000


@dataclass(frozen=True)
class About:
    """What a dataset function may return third, after its images and labels."""

    classes: tuple[str, ...] = ()  # the name of label 0, label 1...
    noun: str = "image"
    credit: str = ""


@dataclass(frozen=True)
class Cut:
    """The runner's own dataset keys."""

    canvas: tuple[int, int] | None = None
    validation: int | None = None
    train_size: int | None = None
    test_size: int | None = None


@dataclass(frozen=True)
class Split:
    images: Images
    labels: Labels

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> "Split":
        return Split(self.images[rows], self.labels[rows])

    @cached_property
    def digest(self) -> str:
        return digest_arrays({"images": self.images, "labels": self.labels})


@dataclass(frozen=True)
class Dataset:
    info: DatasetInfo
    train: Split
    validation: Split
    test: Split
    twins: dict[str, Split]  # other drawings of the test examples, by their digest

    @property
    def training_digest(self) -> str:
        return digest(self.train.digest, self.validation.digest, len(self.info.classes))

    @cached_property
    def digest(self) -> str:
        """Of all that a trial can see of it."""
        parts = self.test.digest, sorted(self.twins), self.info.classes, self.info.noun
        return digest(self.training_digest, parts)


def balanced_order(labels: Labels) -> NDArray[np.intp]:
    """A fixed shuffle in which every prefix holds the classes in the proportions of the whole."""
    # RandomState's stream is frozen across NumPy releases; Generator's is not.
    random = np.random.RandomState(0)
    position = np.empty(len(labels))
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        position[random.permutation(rows)] = (
            np.arange(len(rows)) + random.uniform(size=len(rows))
        ) / len(rows)
    return np.argsort(position, kind="stable")


def assemble(name: str, read: Reader, cut: Cut) -> Dataset:
    """Read both splits, check them, and set validation images aside from the training ones."""
    train_images, train_labels, about = _read(name, read, "train")
    test_images, test_labels, _ = _read(name, read, "test")
    if train_images.shape[1:] != test_images.shape[1:]:
        raise BadInput(
            f"{name}: training images have shape {list(train_images.shape[1:])} but test images "
            f"{list(test_images.shape[1:])}. Resize them to one size."
        )
    values = np.unique(train_labels)
    if len(values) < 2:
        raise BadInput(f"{name}: the training labels hold one class, and two are the least.")
    if unseen := set(test_labels.tolist()) - set(values.tolist()):
        raise BadInput(f"{name}: test class '{min(unseen)}' has no training images.")

    def arrange(images: Images, labels: NDArray[Any]) -> Split:
        split = Split(_on_canvas(images, cut.canvas, name), np.searchsorted(values, labels))
        return split[balanced_order(split.labels)]

    pool, test = arrange(train_images, train_labels), arrange(test_images, test_labels)
    held = cut.validation or min(max(int(len(pool) * VALIDATION_SHARE), 1), MOST_VALIDATION)
    validation, train, test = pool[:held], pool[held:][: cut.train_size], test[: cut.test_size]
    if len(train) == 0 or len(test) < 2:
        raise BadInput(
            f"{name}: {len(train)} training and {len(test)} test images are left beside {held} "
            "for validation, which is too few."
        )
    info = DatasetInfo(
        name=name,
        noun=about.noun,
        classes=[about.classes[v] if about.classes else str(v) for v in values.tolist()],
        image_shape=train.images.shape[1:],
        train=len(train),
        validation=len(validation),
        test=len(test),
        credit=about.credit,
    )
    return Dataset(info, train, validation, test, twins={})


def _read(name: str, read: Reader, split: str) -> tuple[Images, NDArray[Any], About]:
    where, result = f"{name}, {split} split", read(split)
    if not isinstance(result, tuple | list) or len(result) not in (2, 3):
        raise BadInput(f"{where}: a dataset returns (images, labels), not {type(result).__name__}.")
    images = as_images(result[0], where)
    about = result[2] if len(result) == 3 else About()
    return images, as_labels(result[1], len(images), where), about


def _on_canvas(images: Images, canvas: tuple[int, int] | None, name: str) -> Images:
    if canvas is None:
        return images
    height, width = images.shape[2:]
    if height > canvas[0] or width > canvas[1]:
        raise BadInput(
            f"{name}: images of {height}×{width} don't fit the canvas of {canvas[0]}×{canvas[1]}. "
            "Raise dataset.canvas, or set it to null."
        )
    spare = (canvas[0] - height, canvas[1] - width)
    return np.pad(images, [(0, 0), (0, 0), *((n // 2, n - n // 2) for n in spare)])

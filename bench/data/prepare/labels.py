"""Bring labels, however they were saved, into one form, and number their classes by name."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bench.data.prepare.pixels import Labels
from bench.data.prepare.text import encodable, same_spelling, some
from bench.errors import BadInput
from bench.names import matcher

Given = NDArray[Any]  # [N] whole numbers or names, or [N, K] bool where images hold several classes
Several = NDArray[np.bool_]
ClassOrder = Literal["numeric", "alphabetical"] | tuple[str, ...]
MOST_CLASSES = 100_000


def as_labels(values: Any, count: int, where: str) -> Given:
    """Read labels from numbers or names, a column of them, or one-hot or multi-hot rows."""
    labels = _array(values, where)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim not in (1, 2) or len(labels) != count or not labels.size:
        raise BadInput(
            f"{where}: {count} images need {count} labels, but the shape is {list(labels.shape)}."
        )
    if labels.ndim == 2:
        if labels.dtype.kind not in "buif" or not ((labels == 0) | (labels == 1)).all():
            raise BadInput(
                f"{where}: rows of {labels.shape[1]} labels must be 0s and 1s, with a column for "
                "each class and a 1 for each class present."
            )
        several: Several = labels != 0
        if not several.any():
            raise BadInput(f"{where}: no image has a class.")
        return several.argmax(axis=1) if (several.sum(axis=1) == 1).all() else several
    if labels.dtype.kind == "S":
        return np.char.decode(labels, "utf-8", "surrogateescape")
    if labels.dtype.kind == "U":
        return labels.astype(str)
    if labels.dtype.kind not in "buif":
        raise BadInput(f"{where}: labels must be whole numbers or names, not {labels.dtype}.")
    with np.errstate(invalid="ignore"):
        whole = labels.astype(np.int64)
    if (wrong := np.flatnonzero(whole != labels)).size:
        raise BadInput(
            f"{where}: labels must be whole numbers or names, but label {wrong[0]} is "
            f"{labels[wrong[0]]}."
        )
    return whole


def _array(values: Any, where: str) -> NDArray[Any]:
    try:
        labels = np.asarray(values)
        if labels.dtype.kind not in "OT":
            return labels
        if len({isinstance(label, str) for label in labels.flat}) > 1:
            odd = next(label for label in labels.flat if not isinstance(label, str))
            raise BadInput(f"{where}: among labels that are names, one is {odd!r}.")
        return np.array(labels.tolist())
    except ValueError:
        raise BadInput(
            f"{where}: the rows of labels differ in length. For several classes on an image, give "
            "0s and 1s, with a column for each class."
        ) from None


def parse_class_order(value: Any) -> ClassOrder:
    """Read a dataset's key `classes`. A count stands for the names 0, 1, 2 and so on."""
    if isinstance(value, str) and (word := value.strip().lower()) in ("numeric", "alphabetical"):
        return "numeric" if word == "numeric" else "alphabetical"
    if isinstance(value, int) and value <= MOST_CLASSES:
        value = list(range(value))
    plain = isinstance(value, list | tuple) and all(type(name) in (str, int) for name in value)
    if not plain or not 2 <= len(set(map(str, value))) == len(value):
        raise ValueError(
            "expected numeric, alphabetical, a number of classes, or a list of two or more "
            "different names (put quotes around a name such as '2.10' or 'true')"
        )
    return tuple(map(str, value))


@dataclass(frozen=True)
class Classes:
    """The classes that the models tell apart. Every split is matched to them by name."""

    names: list[str]  # in the order of the models' outputs
    legend: Sequence[object]  # the names of label 0, label 1..., for a split that gives none

    @staticmethod
    def of(
        splits: Sequence[tuple[Given, Sequence[object]]],
        order: ClassOrder | None,
        outputs: int | None,
        where: str,
    ) -> "Classes":
        """Find the classes of these splits, each given as its labels and its legend.

        `outputs` is the number of classes of outside weights, or None if there are no weights.
        """
        labels, legend = splits[0]
        has_names = labels.dtype.kind == "U"
        if isinstance(order, tuple):
            unnamed = not legend and not set(_names(labels, (), where)) <= set(order)
            return Classes(list(order), order if unnamed or has_names else legend)
        spelt: dict[str, str] = {}
        for name in (name for own, told in splits for name in _names(own, told or legend, where)):
            spelt.setdefault(same_spelling(name), name)
        names = list(spelt.values())
        if outputs:  # the weights may know classes that the data lacks
            known = _numbered_twins(legend if len(legend) == outputs else range(outputs))
            complete = len(names) == outputs != len(legend)
            names = known if set(names) <= set(known) and not complete else names
        if order == "numeric" or not (order or has_names or legend):
            names.sort(key=_numeric_order)
        elif order == "alphabetical":
            names.sort()
        elif has_names and outputs is not None:
            names = _in_only_order(names, where)
        return Classes(names, legend)

    def number(
        self, labels: Given, legend: Sequence[object], split: str, where: str
    ) -> tuple[Labels, Several | None]:
        """Return each image's lowest class, and all its classes if any has several or none."""
        find, places = matcher(map(same_spelling, self.names)), []
        numbers = {same_spelling(name): place for place, name in enumerate(self.names)}
        for name in map(same_spelling, _names(labels, legend, where)):
            known = find(name) if len(name) > 1 else name  # the letters a and A are two classes
            if known not in numbers:
                raise BadInput(
                    f"{where}: {split} class '{name}' has no training images, or is missing from "
                    f"`classes`. The classes are {some(self.names, 10)}. Correct its name, or "
                    "remove its images."
                )
            places.append(numbers[known])
        if labels.ndim == 1:
            return np.array(places, np.int64)[np.unique(labels, return_inverse=True)[1]], None
        several = np.zeros((len(labels), len(self.names)), bool)
        several[:, places] = labels[:, labels.any(axis=0)]
        return several.argmax(axis=1), several

    def legend_for(self, labels: Given) -> Sequence[object]:
        """Name the labels of a further test set that gives no names: 7 is class '7', if any is."""
        return () if set(_names(labels, (), "")) <= set(self.names) else self.legend


def _names(labels: Given, legend: Sequence[object], where: str) -> list[str]:
    """The name of each label that occurs, in the order of `np.unique`."""
    found = np.unique(labels) if labels.ndim == 1 else np.flatnonzero(labels.any(axis=0))
    if not legend or labels.dtype.kind == "U":
        return [encodable(value) for value in found.tolist()]
    if odd := [value for value in found.tolist() if not 0 <= value < len(legend)]:
        raise BadInput(f"{where}: {len(legend)} classes are named, but a label is {odd[0]}.")
    names = _numbered_twins(legend)
    return [names[value] for value in found.tolist()]


def _numbered_twins(legend: Collection[object]) -> list[str]:
    """Keep apart two labels of one name, as ImageNet has: `crane` and `crane (2)`."""
    seen, names = Counter[str](), []
    for name in map(encodable, legend):
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def _numeric_order(name: str) -> list[str | int]:
    """A sort key under which `class2` comes before `class10`, and -2 before -1."""
    parts = re.split(r"(^-?\d{1,30}|\d{1,30})", name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _in_only_order(names: list[str], where: str) -> list[str]:
    """Sort the names for outside weights, or refuse if two orders are common for them."""
    alphabetical, numeric = sorted(names), sorted(names, key=_numeric_order)
    if alphabetical != numeric:
        raise BadInput(
            f"{where}: a model has `weights`, and its classes could be in either of two orders. "
            f"Add the one that it was trained with to the dataset: `classes: numeric` for "
            f"{some(numeric, 4)}; `classes: alphabetical` for {some(alphabetical, 4)}, as in "
            "torchvision's ImageFolder; or a list of all the names."
        )
    return alphabetical

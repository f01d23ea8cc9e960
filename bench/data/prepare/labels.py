"""Bring labels, however they were saved, into one form, and number their classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from bench.data.prepare.pixels import Labels
from bench.errors import BadInput

Given = NDArray[Any]  # [N] whole numbers or names, or [N, K] bool where images hold several classes
Several = NDArray[np.bool_]


def as_labels(values: Any, count: int, where: str) -> Given:
    """From numbers or names, from a column of them, or from one-hot or multi-hot rows."""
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


def same_spelling(name: str) -> str:
    """`é` is one character on most systems, and two in names from macOS."""
    return normalize("NFC", name)


def encodable(text: object) -> str:
    r"""Text that any file can hold. A byte of a name that is not UTF-8 is shown as `\xe9`."""
    return str(text).encode("utf-8", "backslashreplace").decode().replace("\\udc", "\\x")


@dataclass(frozen=True)
class Classes:
    """The classes of the training labels, in order."""

    values: list[Any]  # numbers, or names
    names: list[str]

    @staticmethod
    def of(labels: Given, names: Sequence[object], where: str) -> "Classes":
        """`names`, if there are any, are those of label 0, label 1..."""
        spelt: dict[Any, Any] = {}
        for value in _present(labels):
            spelt.setdefault(_key(value), value)
        values = list(spelt.values())
        if len(values) < 2:
            raise BadInput(f"{where}: the training labels hold one class, and two are the least.")
        if not len(names) or isinstance(values[0], str):
            return Classes(values, [encodable(value) for value in values])
        if odd := [value for value in values if not 0 <= value < len(names)]:
            raise BadInput(f"{where}: About names {len(names)} classes, but a label is {odd[0]}.")
        return Classes(values, [encodable(names[value]) for value in values])

    def number(self, labels: Given, split: str, where: str) -> tuple[Labels, Several | None]:
        """Each image's lowest class, and all its classes if any image has several or none."""
        found, numbers = _present(labels), {_key(v): n for n, v in enumerate(self.values)}
        if not found:
            raise BadInput(f"{where}: no {split} image has a class.")
        if isinstance(found[0], str) != isinstance(self.values[0], str):
            ours, theirs = (
                f"{'strings' if isinstance(v, str) else 'integers'}, such as {v!r}"
                for v in (self.values[0], found[0])
            )
            raise BadInput(
                f"{where}: the training labels are {ours}, but the {split} labels are {theirs}. "
                "Save both as one type."
            )
        if unseen := [value for value in found if _key(value) not in numbers]:
            raise BadInput(f"{where}: {split} class '{unseen[0]}' has no training images.")
        places = np.array([numbers[_key(value)] for value in found], np.int64)
        if labels.ndim == 1:
            return places[np.unique(labels, return_inverse=True)[1]], None
        several = np.zeros((len(labels), len(self.values)), bool)
        several[:, places] = labels[:, found]
        return several.argmax(axis=1), several

    def number_others(
        self, labels: Given, names: Sequence[object], where: str
    ) -> tuple[Labels, Several | None]:
        """The labels of another test set: by name where they have names, and else by number."""
        if labels.ndim == 1:
            named = len(names) > 0 and labels.dtype.kind != "U"
            text = np.array([encodable(names[x] if named else x) for x in labels.tolist()])
            if named or labels.dtype.kind == "U" or set(text) <= set(self.names):
                return Classes(self.names, self.names).number(text, "test", where)
        return self.number(labels, "test", where)


def _present(labels: Given) -> list[Any]:
    found = np.unique(labels) if labels.ndim == 1 else np.flatnonzero(labels.any(axis=0))
    return list(found.tolist())


def _key(value: object) -> object:
    return same_spelling(value) if isinstance(value, str) else value

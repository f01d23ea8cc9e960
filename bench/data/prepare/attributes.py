"""Attributes: what is known of each example beside its class, such as its viewing angle."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.data.prepare.text import encodable, one_case, same_spelling
from bench.errors import BadInput, unknown
from bench.names import match

Column = NDArray[Any]  # [N]: int64, float64 or text


@dataclass(frozen=True)
class Unusable:
    """Something in a user's files that looks like an attribute. Only naming it is an error."""

    reason: str


Attributes = Mapping[str, Column | Unusable]


def as_attributes(given: object, count: int, where: str) -> Attributes:
    """Check the attributes that a dataset function gave for `count` images."""
    if not isinstance(given, Mapping):
        raise BadInput(f"{where}: `attributes` must map names to values, one for each image.")
    return {
        str(name): values
        if isinstance(values, Unusable)
        else as_column(values, count, f"{where}: the attribute '{name}'")
        for name, values in given.items()
    }


def as_column(values: Any, count: int, what: str) -> Column:
    """Bring one attribute into one form. Names that differ only in letter case become one."""
    found = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
    found = found[:, 0] if found.shape[1:] == (1,) else found
    if found.shape != (count,):
        raise BadInput(
            f"{what} needs a value for each of {count} images, but its shape is {[*found.shape]}."
        )
    if found.dtype.kind in "OT":
        if missing := [n for n, value in enumerate(found) if value is None or np.ndim(value)]:
            raise BadInput(f"{what} has no single value for image {missing[0]}.")
        found = np.array(found.tolist())
    if found.dtype.kind == "S":
        found = np.char.decode(found, "utf-8", "surrogateescape")
    if found.dtype.kind not in "buif":
        return np.array(
            one_case([same_spelling(encodable(x)).strip() for x in found.tolist()]), str
        )
    if not np.isfinite(found).all():
        raise BadInput(f"{what} is not a finite number for image {np.isfinite(found).argmin()}.")
    if (found == np.round(found.astype(np.float64))).all() and (np.abs(found) < 2**63).all():
        return found.astype(np.int64)
    if found.dtype.kind == "u":  # ids that neither an int64 nor a float can hold
        return found.astype(str)
    return found.astype(str).astype(np.float64)  # so that a float32's 0.1 is the one that is typed


def column(attributes: Attributes, typed: str) -> Column:
    """Return the attribute that a suite names, or say why it can't be used."""
    if not attributes:
        raise BadInput(
            f"unknown attribute '{typed}', as these images have none. An .npz holds one as "
            "NAME_train and NAME_test, and a folder in a metadata.csv beside its class folders."
        )
    if (name := match(typed, attributes)) is None:
        raise BadInput(unknown("attribute", typed, attributes))
    if isinstance(found := attributes[name], Unusable):
        raise BadInput(found.reason)
    return found


def usable(attributes: Attributes) -> dict[str, Column]:
    """Return the attributes that have a value for each image."""
    return {name: own for name, own in attributes.items() if not isinstance(own, Unusable)}


def rows_of(attributes: Attributes, rows: slice | NDArray[Any]) -> Attributes:
    """Return the attributes of some of the images."""
    return {**attributes, **{name: own[rows] for name, own in usable(attributes).items()}}

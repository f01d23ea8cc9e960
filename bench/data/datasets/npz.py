"""The user's own arrays."""

import zlib
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile

from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from bench.data.arrays import Images, as_images, as_labels
from bench.errors import BadInput

KEYS = ("x_train", "y_train", "x_test", "y_test")


def npz(
    root: Path, split: str, *, path: Path, channels: Literal["first", "last"] | None = None
) -> tuple[Images, NDArray[Any]]:
    """An .npz file with the arrays x_train, y_train, x_test and y_test."""
    try:
        with path.open("rb") as stream, NpzFile(stream, allow_pickle=False) as file:
            stored = {key.lower(): key for key in file.files}
            if missing := [key for key in KEYS if key not in stored]:
                raise BadInput(
                    f"{path}: no array named {', '.join(missing)}. "
                    f"It has {', '.join(file.files) or 'none'}."
                )
            x, y = (_array(file, stored[f"{side}_{split}"], path) for side in "xy")
    except (OSError, BadZipFile, zlib.error) as error:
        raise BadInput(f"{path}: not a readable .npz file ({error}).") from None
    images = as_images(x, f"{path}: x_{split}", channels)
    return images, as_labels(y, len(images), f"{path}: y_{split}")


def _array(file: NpzFile, key: str, path: Path) -> NDArray[Any]:
    try:
        return file[key]
    except ValueError:
        raise BadInput(
            f"{path}: {key} holds Python objects, as images of mixed sizes do, and those are "
            "never unpickled. Save it as one array of numbers."
        ) from None

"""Bring images and labels, however they were saved, into one form."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bench.errors import BadInput

Images = NDArray[Any]  # [N, C, H, W]: uint8, or float32 in [0, 1]
Labels = NDArray[np.int64]


def as_images(
    values: ArrayLike, where: str, channels: Literal["first", "last"] | None = None
) -> Images:
    try:
        images = np.asarray(values)
    except ValueError:
        raise BadInput(f"{where}: the images have mixed sizes. Resize them to one.") from None
    if images.ndim not in (3, 4) or images.size == 0 or images.dtype.kind not in "buif":
        raise BadInput(
            f"{where}: found {images.dtype} values of shape {list(images.shape)}. Images are "
            "numbers of shape [N, H, W], [N, C, H, W] or [N, H, W, C]."
        )
    return np.ascontiguousarray(_in_range(_channels_first(images, where, channels), where))


def _channels_first(images: Images, where: str, channels: str | None) -> Images:
    if images.ndim == 3:
        return images[:, None]
    if channels is None and images.shape[1] == images.shape[3]:
        raise BadInput(
            f"{where}: in shape {list(images.shape)} the channels could be first or last. "
            "Say which with `channels: first` or `channels: last`."
        )
    last = channels == "last" if channels else images.shape[3] < images.shape[1]
    return images.transpose(0, 3, 1, 2) if last else images


def _in_range(images: Images, where: str) -> Images:
    low, high = images.min(), images.max()
    if images.dtype.kind == "f":
        if not 0 <= low <= high <= 1:
            raise BadInput(
                f"{where}: floats must lie in [0, 1], but these run from {low:g} to {high:g}. "
                "Rescale them (divide bytes by 255), or save them as uint8."
            )
        return images.astype(np.float32, copy=False)
    if low < 0 or high > 255:
        raise BadInput(f"{where}: integers must lie in 0 to 255, but these run {low} to {high}.")
    black_and_white = high <= 1
    return images.astype(np.uint8) * np.uint8(255 if black_and_white else 1)


def as_labels(values: ArrayLike, count: int, where: str) -> NDArray[Any]:
    """`[N]` whole numbers or names, from those, from a column of them, or from one-hot rows."""
    labels = np.asarray(values)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    elif labels.ndim == 2 and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
        labels = labels.argmax(axis=1)
    if labels.shape != (count,):
        raise BadInput(
            f"{where}: {count} images need {count} labels, but the shape is {list(labels.shape)}."
        )
    if labels.dtype.kind in "US":
        return labels.astype(str)
    if labels.dtype.kind not in "buif" or not (np.isfinite(labels) & (labels == labels // 1)).all():
        raise BadInput(f"{where}: labels must be whole numbers or names.")
    return labels.astype(np.int64)

"""Bring images, however they were saved, into one form."""

from math import isqrt, prod
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import BeforeValidator, Field

from bench.data.prepare.depth import BYTE, UNIT, Range, Spread, blocks, to_bytes, to_unit
from bench.errors import BadInput
from bench.fields import Count, Entry, lower

MOST_SIDE = 4096


def _square(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value, value]


Images = NDArray[Any]  # [N, C, H, W]: uint8, or float32 in [0, 1]
Labels = NDArray[np.int64]
Channels = Literal["first", "last"]
_Side = Annotated[Count, Field(le=MOST_SIDE)]
Size = Annotated[tuple[_Side, _Side], BeforeValidator(_square)]  # height and width
Sides = Annotated[tuple[_Side, ...], Field(min_length=2, max_length=3), BeforeValidator(_square)]


class Form(Entry):
    """The layout and range of an array of images, where its shape and values don't tell."""

    channels: Annotated[Channels, BeforeValidator(lower)] | None = None
    shape: Sides | None = None  # of one image, where each was flattened to a row
    range: Range | None = None

    def layout(self, shape: tuple[int, ...], where: str) -> tuple[tuple[int, ...], bool]:
        """Return an array's shape with four axes, and whether the last holds the channels."""
        if self.shape is not None and shape:
            if prod(shape[1:]) != prod(self.shape):
                raise BadInput(
                    f"{where}: `shape: {list(self.shape)}` needs {prod(self.shape)} values an "
                    f"image, but there are {prod(shape[1:])}."
                )
            shape = (shape[0], *self.shape)
        if len(shape) not in (3, 4) or min(shape) < 1:
            rows = len(shape) == 2 and min(shape) > 0
            hint = f" If each row is an image, give its {likely_shapes(shape[1])}." if rows else ""
            raise BadInput(
                f"{where}: found the shape {list(shape)}. Images are [N, H, W], [N, C, H, W] or "
                f"[N, H, W, C].{hint}"
            )
        if len(shape) == 3:
            return (shape[0], 1, *shape[1:]), False
        if self.channels is None and shape[1] == shape[3]:
            raise BadInput(
                f"{where}: in shape {list(shape)} the channels could be first or last. "
                "Say which with `channels: first` or `channels: last`."
            )
        return shape, self.channels == "last" if self.channels else shape[3] < shape[1]

    def arranged(self, shape: tuple[int, ...], where: str) -> tuple[int, ...]:
        """Return `[N, C, H, W]` for an array of this shape."""
        axes, last = self.layout(shape, where)
        return (axes[0], axes[3], *axes[1:3]) if last else axes


def likely_shapes(values: int) -> str:
    """Advise a `shape` for a flat row of so many values. Colour has two common layouts."""
    grey, side = isqrt(values), isqrt(values // 3)
    if 3 * side**2 == values:
        return (
            f"layout: `shape: [3, {side}, {side}]` if all red values come first, then green, then "
            f"blue, as in CIFAR; or `shape: [{side}, {side}, 3]` if each pixel's three are together"
        )
    if grey**2 == values:
        return f"`shape`, such as `shape: [{grey}, {grey}]`"
    return "`shape`: [H, W], or [C, H, W] if the channels follow each other, or [H, W, C]"


def as_images(values: Any, where: str, form: Form, resize: Size | None = None) -> Images:
    """Bring images into the form `[N, C, H, W]`. An array that needs no conversion is not copied.

    `resize` is used only on a list of images of mixed sizes, which make no array without it.
    """
    if isinstance(values, np.ndarray) and values.dtype == object and values.ndim:
        values = list(values)
    if isinstance(values, list | tuple) and len({np.shape(image) for image in values}) > 1:
        values, form = (
            _one_size(values, where, form, resize),
            Form(channels="first", range=form.range),
        )
    images = _numbers(values, where)
    arranged, spread = channels_first(images, where, form), Spread.of(images, where)
    return _converted(arranged, spread, spread.settle(where, form.range))


def resized(image: Images, size: Size) -> Images:
    """Stretch one `[C, H, W]` image bilinearly to `size`, with antialiasing."""
    if image.shape[1:] == size:
        return image
    planes = image if image.dtype == np.uint8 else image.astype(np.float32)
    found = np.stack(
        [
            np.asarray(Image.fromarray(p).resize(size[::-1], Image.Resampling.BILINEAR))
            for p in planes
        ]
    )
    return found if image.dtype.kind == "f" else found.round().astype(image.dtype)


def _numbers(values: Any, where: str) -> Images:
    images = np.asarray(values)
    if images.dtype.kind not in "buif":
        raise BadInput(f"{where}: pixels must be numbers, but these are {images.dtype}.")
    return images


def channels_first(images: Images, where: str, form: Form) -> Images:
    """Return a view of the images as `[N, C, H, W]`."""
    axes, last = form.layout(images.shape, where)
    return images.reshape(axes).transpose(0, 3, 1, 2) if last else images.reshape(axes)


def _one_size(values: Any, where: str, form: Form, size: Size | None) -> list[Images]:
    if size is None:
        raise BadInput(f"{where}: the images have mixed sizes. Give them one with `resize`.")
    images = [
        resized(channels_first(_numbers(image, where)[None], where, form)[0], size)
        for image in values
    ]
    if len(counts := sorted({len(image) for image in images})) > 1:
        raise BadInput(f"{where}: some images have {counts[0]} channels and some {counts[-1]}.")
    return images


def _converted(images: Images, spread: Spread, ends: Range) -> Images:
    as_bytes = (ends == BYTE and spread.whole) or (ends == UNIT and images.dtype.kind != "f")
    dtype, own = (np.uint8, BYTE) if as_bytes else (np.float32, UNIT)
    if ends == own and ends[0] <= spread.low and spread.high <= ends[1]:
        return images.astype(dtype, copy=False)
    converted = np.empty(images.shape, dtype)
    for rows in blocks(images.shape):
        converted[rows] = (to_bytes if as_bytes else to_unit)(images[rows], ends)
    return converted

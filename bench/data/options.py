"""The options that every dataset takes: which images are kept, at what size, and in what order."""

from math import prod
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PlainValidator, TypeAdapter, ValidationError

from bench.data.background import Background
from bench.data.prepare.depth import blocks
from bench.data.prepare.labels import ClassOrder, parse_class_order
from bench.data.prepare.pixels import Form, Images, Size, resized
from bench.data.where import EVERYWHERE, Where
from bench.errors import BadInput
from bench.fields import Count
from bench.memory import require_memory

CHUNK = 250  # part of the protocol: a perturbation's generator is seeded once for each chunk
VALIDATION_SHARE, MOST_VALIDATION = 1 / 8, 5000
VALIDATION_NAMES = ("val", "valid", "validation")
Rows = NDArray[np.intp]

# These keys are never passed to a dataset function. Any other key of DatasetKeys goes to the
# function instead if its signature names it, as `folder` names `resize`.
RESERVED_KEYS = ("canvas", "validation", "train_size", "test_size")
# A further test set with another `use` inherits only these keys from the suite's dataset.
KEYS_OF_ANY_TEST_SET = ("canvas", "resize", "random_crop", "test_size", "background", "group")


def _count_or_split(value: Any) -> int | str:
    if isinstance(value, str) and value.strip().lower() in VALIDATION_NAMES:
        return value.strip().lower()
    try:
        return TypeAdapter[int](Count).validate_python(value)
    except ValidationError:
        raise ValueError("expected a number of images, or `val` for a split of its own") from None


class DatasetKeys(Form):
    """The keys that a suite may write beside `use` in any dataset. See docs/datasets.md."""

    called: str = ""  # its name in a report
    canvas: Size | None = None
    # A count of training images, or the name of a split of its own.
    validation: Annotated[int | str, PlainValidator(_count_or_split)] | None = None
    train_size: Count | None = None
    test_size: Count | None = None
    resize: Size | None = None
    random_crop: Size | None = None
    background: Annotated[Background, PlainValidator(Background.parse)] | None = None
    group: Annotated[str, Field(min_length=1)] | None = None
    classes: Annotated[ClassOrder, PlainValidator(parse_class_order)] | None = None
    keep_test_copies: bool = False


class LoadOptions(DatasetKeys):
    """How to load a dataset: its keys, and what the rest of the suite needs from it.

    A built-in reader gets them as a third, positional-only argument, which no suite can set.
    """

    where: Where = EVERYWHERE  # chooses training and validation images
    test_only: bool = False  # it is a further test set, so only its test split is read
    trains: bool = True  # False if every model of the suite has `weights`
    outputs: int | None = None  # how many classes the `weights` have: 0 if unknown, None if none

    @property
    def identity(self) -> dict[str, object]:
        """The options that are set, for the digest of a saved choice.

        Users' files hold that digest, so these names and this spelling must never change. A choice
        also holds a digest of the images and labels, which covers the options not listed here.
        """
        layout = f"Form(channels={self.channels!r}, shape={self.shape}, range={self.range})"
        colour = self.background
        values = {
            "canvas": self.canvas,
            "validation": self.validation,
            "train_size": self.train_size,
            "test_size": self.test_size,
            "resize": self.resize,
            "background": colour and f"Background(shades={colour.shades})",
            "reflect": True if colour and colour.reflect else None,
            "form": layout if self.channels or self.shape or self.range else None,
            "group": self.group,
            "where": self.where.identity if self.where.rules else None,
            "random_crop": self.random_crop,
        }
        return {name: value for name, value in values.items() if value is not None}

    def held_out(self, count: int) -> int:
        """Return how many of `count` training images are set aside for validation."""
        if isinstance(self.validation, str):
            return 0
        return self.validation or min(max(int(count * VALIDATION_SHARE), 1), MOST_VALIDATION)

    def image_shape(self, shape: tuple[int, ...], where: str) -> tuple[int, int, int]:
        """Return `[C, H, W]` for images that were read in `shape`, after `resize` and `canvas`."""
        height, width = self.resize or shape[-2:]
        canvas = self.canvas or (height, width)
        if height > canvas[0] or width > canvas[1]:
            raise BadInput(
                f"{where}: images of {height}×{width} don't fit the canvas of "
                f"{canvas[0]}×{canvas[1]}. Raise dataset.canvas, set it to null, or use `resize`."
            )
        return shape[-3], *canvas

    def check_memory(
        self, where: str, split: str, shape: tuple[int, ...], way_out: str, itemsize: int = 1
    ) -> None:
        """Refuse images of `[N, C, H, W]` that would not fit, before a reader allocates them."""
        count, unread = shape[0], prod(shape) * itemsize
        what = f"{where}: {count:,} images of {'×'.join(map(str, shape[1:]))}"
        require_memory(unread, what, way_out)
        training = self.train_size and self.held_out(count) + self.train_size
        most = {"train": training, "test": self.test_size}.get(split)
        self.require_room(where, min(count, most or count), shape, itemsize, unread)

    def require_room(
        self, where: str, count: int, shape: tuple[int, ...], itemsize: int, unread: int = 0
    ) -> None:
        """Refuse to keep `count` images that are read in `shape`, if they would not fit in memory.

        At first they are held beside the `unread` bytes that they are copied from. Later they are
        held beside a trial's own copy, and three chunks in float32: clean, perturbed and input.
        """
        shape = self.image_shape(shape, where)
        kept, chunk = count * prod(shape) * itemsize, min(count, CHUNK) * prod(shape) * 4
        what = f"{where}: {count:,} images of {'×'.join(map(str, shape))}"
        way_out = "Keep fewer with `train_size` and `test_size`, or lower `resize` or `canvas`."
        require_memory(kept + max(unread, kept + 3 * chunk), what, way_out)

    def take(self, images: Images, rows: Rows, background: Background) -> Images:
        """Copy those rows, resized and centred on the canvas. No other full copy is made."""
        taken = np.empty((len(rows), *self.image_shape(images.shape, "")), images.dtype)
        height, width = self.resize or images.shape[2:]
        spare = taken.shape[2] - height, taken.shape[3] - width
        margins = [(0, 0), (0, 0), *((side // 2, side - side // 2) for side in spare)]
        if any(spare):
            shades = np.reshape(background.shades, (-1, 1, 1))
            taken[:] = (255 * shades).round() if images.dtype == np.uint8 else shades
        for part in blocks((len(rows), *max(images.shape[1:], taken.shape[1:], key=prod))):
            block = images[rows[part]]
            if block.shape[2:] != (height, width):
                block = np.stack([resized(image, (height, width)) for image in block])
            if background.reflect:
                taken[part] = np.pad(block, margins, "symmetric")
            else:
                centre(taken[part], (height, width))[:] = block
        return taken


DEFAULT_OPTIONS = LoadOptions()


def centre(images: Images, size: Size) -> Images:
    """Return a view of the middle `size` pixels of `[N, C, H, W]` images."""
    top, left = (images.shape[2] - size[0]) // 2, (images.shape[3] - size[1]) // 2
    return images[:, :, top : top + size[0], left : left + size[1]]

"""Which of a dataset's images are kept, at what size, and whether they fit in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from math import prod
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field, PlainValidator, TypeAdapter, ValidationError

from bench.data.background import Background
from bench.data.prepare.depth import Range, blocks
from bench.data.prepare.pixels import Channels, Form, Images, Labels, Sides, Size, resized
from bench.data.where import EVERYWHERE, Where
from bench.errors import BadInput
from bench.fields import Count, Entry, lower
from bench.memory import require_memory

CHUNK = 250  # part of the protocol: a perturbation's generator is seeded once for each chunk
VALIDATION_SHARE, MOST_VALIDATION = 1 / 8, 5000
VALIDATION_NAMES = ("val", "valid", "validation")
Rows = NDArray[np.intp]

# These keys are never passed to a dataset function. Any other key of DatasetKeys goes to the
# function instead if its signature names it, as `folder` names `resize`.
RESERVED_KEYS = ("canvas", "validation", "train_size", "test_size")
# A further test set with another `use` inherits only these keys from the suite's dataset.
KEYS_OF_ANY_TEST_SET = ("canvas", "resize", "test_size", "background", "group")


@dataclass(frozen=True)
class LoadOptions:
    """The keys that every dataset takes."""

    canvas: Size | None = None
    validation: int | str | None = None  # a count of training images, or a split of its own
    train_size: int | None = None
    test_size: int | None = None
    resize: Size | None = None
    background: Background | None = None
    form: Form = field(default_factory=Form)
    group: str | None = None
    where: Where = EVERYWHERE  # of training and validation images
    test_only: bool = False  # it is a further test set, and needs no training images

    @property
    def identity(self) -> dict[str, object]:
        """The options that are set, for the digest of a saved choice.

        Users' files hold that digest, so these names and this spelling must never change.
        """
        form, colour = self.form, self.background
        layout = f"Form(channels={form.channels!r}, shape={form.shape}, range={form.range})"
        values = {
            "canvas": self.canvas,
            "validation": self.validation,
            "train_size": self.train_size,
            "test_size": self.test_size,
            "resize": self.resize,
            "background": colour and f"Background(shades={colour.shades})",
            "form": None if form == Form() else layout,
            "group": self.group,
            "where": self.where.identity if self.where.rules else None,
        }
        return {name: value for name, value in values.items() if value is not None}

    def held_out(self, count: int) -> int:
        """How many of `count` training images go to validation."""
        if isinstance(self.validation, str):
            return 0
        return self.validation or min(max(int(count * VALIDATION_SHARE), 1), MOST_VALIDATION)

    def kept(self, split: str, count: int) -> int:
        if split == "train" and self.train_size:
            return min(count, self.held_out(count) + self.train_size)
        return min(count, self.test_size or count) if split == "test" else count

    def image_shape(self, shape: tuple[int, ...], where: str) -> tuple[int, int, int]:
        """`[C, H, W]` of images that were read in `shape`, once resized and on the canvas."""
        height, width = self.resize or shape[-2:]
        canvas = self.canvas or (height, width)
        if height > canvas[0] or width > canvas[1]:
            raise BadInput(
                f"{where}: images of {height}×{width} don't fit the canvas of "
                f"{canvas[0]}×{canvas[1]}. Raise dataset.canvas, set it to null, or use `resize`."
            )
        return shape[-3], *canvas

    def require_room(
        self, where: str, count: int, shape: tuple[int, ...], itemsize: int, unread: int = 0
    ) -> None:
        """Refuse to keep `count` images that are read in `shape`, if that can't be done.

        They lie beside the `unread` bytes while they are cut. Later they lie beside a trial's own
        copy, and beside one chunk in float32, clean, perturbed and as the model's input.
        """
        shape = self.image_shape(shape, where)
        kept, chunk = count * prod(shape) * itemsize, min(count, CHUNK) * prod(shape) * 4
        what = f"{where}: {count:,} images of {'×'.join(map(str, shape))}"
        way_out = "Keep fewer with `train_size` and `test_size`, or lower `resize` or `canvas`."
        require_memory(kept + max(unread, kept + 3 * chunk), what, way_out)

    def take(self, images: Images, rows: Rows, background: Background) -> Images:
        """Those rows, resized and centred on the canvas, in the only full copy that is made."""
        taken = np.empty((len(rows), *self.image_shape(images.shape, "")), images.dtype)
        height, width = self.resize or images.shape[2:]
        top, left = (taken.shape[2] - height) // 2, (taken.shape[3] - width) // 2
        if self.canvas:
            shades = np.reshape(background.shades, (-1, 1, 1))
            taken[:] = (255 * shades).round() if images.dtype == np.uint8 else shades
        window = taken[:, :, top : top + height, left : left + width]
        if images.shape[2:] == (height, width):
            for part in blocks(window.shape):
                window[part] = images[rows[part]]
        else:
            for place, row in enumerate(rows):
                window[place] = resized(images[row], (height, width))
        return taken


def _count_or_split(value: Any) -> int | str:
    if isinstance(value, str) and value.strip().lower() in VALIDATION_NAMES:
        return value.strip().lower()
    try:
        return TypeAdapter[int](Count).validate_python(value)
    except ValidationError:
        raise ValueError("expected a number of images, or `val` for a split of its own") from None


class DatasetKeys(Entry):
    """The keys that a suite may write beside `use` in any dataset. See docs/datasets.md."""

    canvas: Size | None = None
    validation: Annotated[int | str, PlainValidator(_count_or_split)] | None = None
    train_size: Count | None = None
    test_size: Count | None = None
    resize: Size | None = None
    background: Annotated[Background, PlainValidator(Background.parse)] | None = None
    channels: Annotated[Channels, BeforeValidator(lower)] | None = None
    shape: Sides | None = None
    range: Range | None = None
    group: Annotated[str, Field(min_length=1)] | None = None

    def load_options(self, where: Where = EVERYWHERE) -> LoadOptions:
        """Turn the keys into options. `where` is a regime's choice of training images."""
        keys = dict(self)
        form = Form(keys.pop("channels"), keys.pop("shape"), keys.pop("range"))
        return LoadOptions(**keys, form=form, where=where)


_coming: ContextVar[LoadOptions] = ContextVar("coming")


@contextmanager
def reading_for(cut: LoadOptions) -> Iterator[None]:
    """Let readers see the cut, which a dataset function's signature knows nothing of."""
    token = _coming.set(cut)
    try:
        yield
    finally:
        _coming.reset(token)


def coming_cut() -> LoadOptions:
    return _coming.get(LoadOptions())


def check_memory(
    where: str, split: str, shape: tuple[int, ...], unread: int, way_out: str, itemsize: int = 1
) -> None:
    """What a reader calls before it allocates `unread` bytes for images of `[N, C, H, W]`."""
    what = f"{where}: {shape[0]:,} images of {'×'.join(map(str, shape[1:]))}"
    require_memory(unread, what, way_out)
    cut = coming_cut()
    cut.require_room(where, cut.kept(split, shape[0]), shape, itemsize, unread)


def balanced_order(labels: Labels) -> Rows:
    """A fixed shuffle in which every prefix holds the classes in the proportions of the whole."""
    # RandomState's stream is frozen across NumPy releases; Generator's is not.
    random = np.random.RandomState(0)
    position = np.empty(len(labels))
    by_class = np.argsort(labels, kind="stable")
    for rows in np.split(by_class, np.flatnonzero(np.diff(labels[by_class])) + 1):
        position[random.permutation(rows)] = (
            np.arange(len(rows)) + random.uniform(size=len(rows))
        ) / len(rows)
    return np.argsort(position, kind="stable")

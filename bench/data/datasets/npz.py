"""Read the user's own arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from bench.data.dataset import About
from bench.data.datasets.splits import SPLIT_NAMES, NoSuchSplit, part_for
from bench.data.options import DEFAULT_OPTIONS, LoadOptions
from bench.data.prepare.attributes import Column, Unusable, as_column
from bench.data.prepare.depth import Range, blocks
from bench.data.prepare.labels import Given, as_labels
from bench.data.prepare.pixels import Channels, Form, Images, Sides, as_images
from bench.errors import BadInput
from bench.memory import require_memory

_TOO_LARGE = "An .npz is read whole: save fewer or smaller images, or save them as uint8."
_STEMS = (("x", "y"), ("images", "labels"), ("x", "labels"), ("images", "y"))  # the first wins
_MIXED_SIZES = (
    "Images of mixed sizes do. Save one array of numbers, or use a `folder` with `resize`."
)
_PANDAS = "A pandas column does. Save it as numbers or as text, with `.to_numpy(dtype=str)`."


def npz(
    root: Path,
    split: str,
    options: LoadOptions = DEFAULT_OPTIONS,
    /,
    *,
    path: Path,
    channels: Channels | None = None,
    shape: Sides | None = None,
    range: Range | None = None,
) -> tuple[Images, Given, About]:
    """An .npz file with the arrays x_train, y_train, x_test and y_test.

    They may be called train_images, train_labels and so on, as MedMNIST's are. Any others called
    NAME_train and NAME_test are attributes.
    """
    form = Form(channels=channels, shape=shape, range=range)
    with _opened(path) as file:
        names = [name.removesuffix(".npy") for name in file.namelist()]
        parts = {part for stem, part in map(_parsed, names) if stem.lower() in ("x", "images")}
        part, notes = part_for(split, sorted(parts), str(path), options)
        own = {_parsed(name)[0]: name for name in names if _parsed(name)[1] == part}
        lower = {stem.lower(): name for stem, name in own.items()}
        pairs = [(lower[x], lower[y]) for x, y in _STEMS if x in lower and y in lower]
        if not pairs:
            missing = f"y_{part}" if part else f"x_{split}, y_{split}"
            raise NoSuchSplit(
                f"{path}: no array named {missing}. It has {', '.join(names) or 'none'}."
            )
        x, y = pairs[0]
        labels, saved = _Member.of(file, y, _PANDAS), _Member.of(file, x, _MIXED_SIZES)
        where, held = f"{path}: {x}", np.dtype("f4" if saved.dtype.kind == "f" or range else "u1")
        arranged = form.arranged(saved.shape, where)
        options.check_memory(where, split, arranged, _TOO_LARGE, held.itemsize)
        pixels = None if range else saved.narrowed(held)
        pixels, given = saved.whole() if pixels is None else pixels, labels.whole()
        attributes = {
            stem: _attribute(file, name, saved.shape[0])
            for stem, name in own.items()
            if name not in (x, y)
        }
    images = as_images(pixels, where, form)
    about = About(channels="first", notes=tuple(notes), attributes=attributes)
    return images, as_labels(given, len(images), f"{path}: {y}"), about


def _parsed(name: str) -> tuple[str, str]:
    """Split `x_train` or `train_images` into what the array holds and its part."""
    first, _, rest = name.partition("_")
    stem, _, last = name.rpartition("_")
    leading = first.lower() in SPLIT_NAMES and last.lower() not in SPLIT_NAMES
    return (rest, first.lower()) if leading else (stem, last.lower())


def _attribute(file: ZipFile, name: str, count: int) -> Column | Unusable:
    """Read one attribute. One of the wrong size is not read: it may be masks, and very large."""
    try:
        member = _Member.of(file, name, _PANDAS)
        fits = prod(member.shape) == count
        values = member.whole() if fits else np.broadcast_to(0, member.shape)
        return as_column(values, count, f"{file.filename}: {name}")
    except (BadInput, ValueError) as error:
        return Unusable(str(error))


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as file:
            yield file
    except BadInput:
        raise
    except Exception as error:  # zipfile, its codecs and NumPy's parser each have their own
        raise BadInput(f"{path}: not a readable .npz file ({error}).") from None


@dataclass(frozen=True)
class _Member:
    """One array of the file, of which only the header has been read."""

    file: ZipFile
    name: str
    start: int  # where its values begin
    shape: tuple[int, ...]
    fortran: bool
    dtype: np.dtype[Any]

    @staticmethod
    def of(file: ZipFile, array: str, on_objects: str) -> "_Member":
        name = array if array in file.namelist() else f"{array}.npy"
        with file.open(name) as stream:
            first = npy.read_magic(stream) == (1, 0)
            header = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(stream)
            member = _Member(file, name, stream.tell(), *header)
        if member.dtype.hasobject:
            raise BadInput(
                f"{file.filename}: {array} holds Python objects, which are never unpickled. "
                f"{on_objects}"
            )
        return member

    def whole(self) -> NDArray[Any]:
        size = prod(self.shape) * self.dtype.itemsize
        require_memory(size, f"{self.file.filename}: {self.name}", _TOO_LARGE)
        with self.file.open(self.name) as stream:
            return npy.read_array(stream, allow_pickle=False)

    def narrowed(self, dtype: np.dtype[Any]) -> NDArray[Any] | None:
        """Read wide numbers as `dtype`, a block at a time. Return None if they don't suit it."""
        if self.dtype.kind not in "uif" or self.dtype.itemsize <= dtype.itemsize:
            return None
        values = np.empty(prod(self.shape), dtype)
        with self.file.open(self.name) as stream:
            stream.seek(self.start)
            for part in blocks(values.shape):
                content = stream.read(len(values[part]) * self.dtype.itemsize)
                block = np.frombuffer(content, self.dtype, len(values[part]))
                if not -1 < block.min() <= block.max() < 256:
                    return None
                values[part] = block
        return values.reshape(self.shape, order="F" if self.fortran else "C")

"""The user's own arrays."""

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
from bench.data.datasets.splits import part_for
from bench.data.options import check_memory
from bench.data.prepare.attributes import Column, Unusable, as_column
from bench.data.prepare.depth import Range, blocks
from bench.data.prepare.labels import Given, as_labels
from bench.data.prepare.pixels import Channels, Form, Images, Sides, as_images
from bench.errors import BadInput
from bench.memory import require_memory

_TOO_LARGE = "An .npz is read whole: save fewer or smaller images, or save them as uint8."
_OBJECTS = {
    "x": "as images of mixed sizes do. Save one array of numbers, or use a `folder` with `resize`",
    "y": "as a pandas column does. Save it as numbers or as text, with `.to_numpy(dtype=str)`",
}


def npz(
    root: Path,
    split: str,
    *,
    path: Path,
    channels: Channels | None = None,
    shape: Sides | None = None,
    range: Range | None = None,
) -> tuple[Images, Given, About]:
    """An .npz file with the arrays x_train, y_train, x_test and y_test.

    Any others called NAME_train and NAME_test are attributes.
    """
    form = Form(channels, shape, range)
    with _opened(path) as file:
        members = {name.removesuffix(".npy").lower(): name for name in file.namelist()}
        parts = [key.removeprefix("x_") for key in members if key.startswith("x_")]
        part, notes = part_for(split, parts, str(path))
        x, y = (f"{side}_{part or split}" for side in "xy")
        if missing := [key for key in (x, y) if key not in members]:
            found = ", ".join(name.removesuffix(".npy") for name in file.namelist())
            raise BadInput(
                f"{path}: no array named {', '.join(missing)}. It has {found or 'none'}."
            )

        labels, saved = (_Member.of(file, members[key], path) for key in (y, x))
        where, held = f"{path}: {x}", np.dtype("f4" if saved.dtype.kind == "f" or range else "u1")
        unread = prod(saved.shape) * held.itemsize
        check_memory(
            where, split, form.arranged(saved.shape, where), unread, _TOO_LARGE, held.itemsize
        )
        pixels = None if range else saved.narrowed(held)
        pixels, given = saved.whole() if pixels is None else pixels, labels.whole()
        end = f"_{part or split}"
        attributes = {
            name.removesuffix(".npy")[: -len(end)]: _attribute(file, name, path, saved.shape[0])
            for key, name in members.items()
            if key.endswith(end) and key not in (x, y)
        }
    images = as_images(pixels, where, form)
    about = About(channels="first", notes=tuple(notes), attributes=attributes)
    return images, as_labels(given, len(images), f"{path}: {y}"), about


def _attribute(file: ZipFile, name: str, path: Path, count: int) -> Column | Unusable:
    """One of the wrong size is not read: it may be masks, as large as the images."""
    try:
        member = _Member.of(file, name, path)
        fits = prod(member.shape) == count
        values = member.whole() if fits else np.broadcast_to(0, member.shape)
        return as_column(values, count, f"{path}: {name.removesuffix('.npy')}")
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
    def of(file: ZipFile, name: str, path: Path) -> "_Member":
        with file.open(name) as stream:
            first = npy.read_magic(stream) == (1, 0)
            header = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(stream)
            member = _Member(file, name, stream.tell(), *header)
        if member.dtype.hasobject:
            raise BadInput(
                f"{path}: {name.removesuffix('.npy')} holds Python objects, which are never "
                f"unpickled, {_OBJECTS['x' if name.lower().startswith('x_') else 'y']}."
            )
        return member

    def whole(self) -> NDArray[Any]:
        size = prod(self.shape) * self.dtype.itemsize
        require_memory(size, f"{self.file.filename}: {self.name}", _TOO_LARGE)
        with self.file.open(self.name) as stream:
            return npy.read_array(stream, allow_pickle=False)

    def narrowed(self, dtype: np.dtype[Any]) -> NDArray[Any] | None:
        """Wide numbers as `dtype`, without ever holding them all. None if they don't suit it."""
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

"""Read the user's own table, as Kaggle has MNIST: a label column, and one for each pixel."""

from math import isqrt
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator

from bench.data.dataset import About
from bench.data.datasets.table import CsvFile
from bench.data.options import DEFAULT_OPTIONS, LoadOptions
from bench.data.prepare.depth import Range
from bench.data.prepare.labels import Given, as_labels
from bench.data.prepare.pixels import Channels, Form, Images, Sides, as_images, likely_shapes
from bench.data.prepare.selection import set_aside_for_test
from bench.errors import BadInput

Columns = Annotated[tuple[str, ...], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]


def csv(
    root: Path,
    split: str,
    options: LoadOptions = DEFAULT_OPTIONS,
    /,
    *,
    path: Path,
    test: Path | None = None,
    label: str | None = None,
    ignore: Columns = (),
    shape: Sides | None = None,
    channels: Channels | None = None,
    range: Range | None = None,
    encoding: str = "utf-8-sig",
) -> tuple[Images, Given, About]:
    """A row for each image: a label and its pixels. Without `test`, a fifth of them are tested."""
    table = CsvFile.of(test if test and split != "train" else path, encoding, label, ignore)
    where, found, notes = str(table.path), table.labels(), [*table.notes]
    labels, wanted = as_labels(found, len(found), where), np.ones(len(found), bool)
    if test is None and not options.test_only:
        tested = set_aside_for_test(labels)
        if tested.all():
            raise BadInput(f"{where}: {len(labels)} rows are too few to set a test set aside.")
        wanted = ~tested if split == "train" else tested
        notes.append(
            f"The test set is {tested.sum():,} of the {len(labels):,} rows of {path.name}, "
            "since `test` names no second file."
        )
    form = Form(channels=channels, shape=shape or _square(table), range=range)
    images = as_images(_pixels(table, wanted, form, split, options), where, form)
    return images, labels[wanted], About(channels="first", notes=tuple(notes))


def _square(table: CsvFile) -> Sides:
    side = isqrt(len(table.pixels))
    if not side or side**2 != len(table.pixels):
        raise BadInput(
            f"{table.path}: {len(table.pixels)} columns of pixels make no square image. Give one "
            f"image's {likely_shapes(len(table.pixels))}. Or list the columns that are not pixels "
            "in `ignore`."
        )
    return side, side


def _pixels(
    table: CsvFile, wanted: NDArray[np.bool_], form: Form, split: str, options: LoadOptions
) -> NDArray[Any]:
    """Read the wanted rows as bytes, and change to floats at the first value that is no byte."""
    where, size = str(table.path), (int(wanted.sum()), len(table.pixels))

    def allocate(dtype: np.dtype[Any]) -> NDArray[Any]:
        shape = form.arranged(size, where)
        options.check_memory(where, split, shape, "Save fewer rows.", dtype.itemsize)
        return np.empty(size, dtype)

    pixels, done = allocate(np.dtype(np.uint8)), 0
    for block in table.values(wanted):
        if pixels.dtype == np.uint8 and (block != block.clip(0, 255).round()).any():
            read, pixels = pixels[:done], allocate(np.dtype(np.float32))
            pixels[:done] = read
        with np.errstate(over="ignore"):
            pixels[done : done + len(block)] = block
        done += len(block)
    if done < len(pixels):
        raise BadInput(f"{where}: the file changed while it was read.")
    return pixels

"""The user's own table, as Kaggle has MNIST: a label column, and one for each pixel."""

from math import isqrt, prod
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator

from bench.data.dataset import About
from bench.data.datasets.table import CsvFile
from bench.data.options import balanced_order, check_memory, coming_cut
from bench.data.prepare.depth import Range
from bench.data.prepare.labels import Given, as_labels
from bench.data.prepare.pixels import Channels, Form, Images, Sides, as_images
from bench.errors import BadInput

TEST_SHARE, MOST_TEST = 1 / 5, 10_000
Columns = Annotated[tuple[str, ...], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]


def csv(
    root: Path,
    split: str,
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
    if test is None and not coming_cut().test_only:
        count = min(max(int(len(labels) * TEST_SHARE), 2), MOST_TEST)
        if len(labels) <= count:
            raise BadInput(f"{where}: {len(labels)} rows are too few to set a test set aside.")
        wanted[balanced_order(np.unique(labels, return_inverse=True)[1])[:count]] = False
        wanted = wanted if split == "train" else ~wanted
        notes.append(
            f"The test set is {count:,} of the {len(labels):,} rows of {path.name}, since `test` "
            "names no second file."
        )
    form = Form(channels, shape or _square(table), range)
    images = as_images(_pixels(table, wanted, form, split), where, form)
    return images, labels[wanted], About(channels="first", notes=tuple(notes))


def _square(table: CsvFile) -> Sides:
    side = isqrt(len(table.pixels))
    if not side or side**2 != len(table.pixels):
        raise BadInput(
            f"{table.path}: {len(table.pixels)} columns of pixels make no square image. Give the "
            "`shape` of one, such as [32, 32, 3], or list columns that are not pixels in `ignore`."
        )
    return side, side


def _pixels(table: CsvFile, wanted: NDArray[np.bool_], form: Form, split: str) -> NDArray[Any]:
    """Bytes, for as long as every value is one. Text has no type that would say so sooner."""
    where, size = str(table.path), (int(wanted.sum()), len(table.pixels))

    def allocate(dtype: np.dtype[Any]) -> NDArray[Any]:
        shape, unread = form.arranged(size, where), prod(size) * dtype.itemsize
        check_memory(where, split, shape, unread, "Save fewer rows.", dtype.itemsize)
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

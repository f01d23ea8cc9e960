"""Read the user's own image files."""

import os
from collections.abc import Iterator
from itertools import combinations, compress
from math import prod
from pathlib import Path

import numpy as np

from bench.data.dataset import About
from bench.data.datasets.image_files import Header, is_grey, pixels_of, ranges
from bench.data.datasets.listing import LabelColumn, Listing, list_images, metadata_in, subfolders
from bench.data.datasets.splits import SPLIT_NAMES, NoSuchSplit, part_for
from bench.data.options import DEFAULT_OPTIONS, LoadOptions
from bench.data.prepare.attributes import column, rows_of
from bench.data.prepare.depth import Range
from bench.data.prepare.labels import Given
from bench.data.prepare.pixels import Images, Size, resized
from bench.data.prepare.selection import set_aside_for_test
from bench.data.prepare.text import some
from bench.data.where import Mask
from bench.errors import BadInput
from bench.memory import require_memory
from bench.names import match

_TOO_LARGE = "Make them smaller with `resize`."


def folder(
    root: Path,
    split: str,
    options: LoadOptions = DEFAULT_OPTIONS,
    /,
    *,
    path: Path,
    label: LabelColumn = None,
    resize: Size | None = None,
    range: Range | None = None,
) -> tuple[Images, Given, About]:
    """Image files in train/<class>/ and test/<class>/, or in <class>/ alone. Grey or RGB.

    If a metadata.csv has a column `label`, or one that the option `label` names, that gives the
    classes. `label: false` takes them from the folders all the same.
    """
    try:
        if _has_split_folders(path):
            listings, notes = _split_folders(path, split, options, label)
            rows = np.ones(len(listings[0].files), bool)
        else:
            listings = [_one_folder(path, label)]
            rows, notes = _rows_of_split(listings[0], split, options)
    except OSError as error:
        raise BadInput(f"{error.filename or path}: can't be read ({error.strerror}).") from None
    own = listings[0]
    empty = sorted(set(own.class_folders) - set(own.labels.tolist()))
    if empty and split == "train" and options.trains and not isinstance(options.classes, tuple):
        raise BadInput(
            f"{own.top / empty[0]}: this class is empty. Add images, or remove the folder."
        )
    everything = [file for listing in listings for file in listing.files]
    files = list(compress(own.files, rows))
    images, ends = read_files(files, everything, split, resize, range, options)
    about = About(
        tuple(own.class_folders),
        channels="first",
        notes=(*_left_out(path, listings), *notes),
        resized=resize is not None,
        ranges=ends,
        attributes=rows_of(own.attributes, rows),
    )
    return images, own.labels[rows], about


def read_files(
    files: list[Header],
    everything: list[Header],
    split: str,
    size: Size | None,
    given: Range | None,
    options: LoadOptions = DEFAULT_OPTIONS,
) -> tuple[Images, dict[str, Range]]:
    """Decode `files`, with the channels and the depth that suit `everything` in the dataset."""
    where = os.path.commonpath([files[0].path, files[-1].path])
    least = len(files) * prod(size) if size else sum(file.area for file in files)
    require_memory(least, f"{where}: {len(files):,} images", _TOO_LARGE)  # before any is decoded
    first, grey = everything[0], all(map(is_grey, everything))
    shape = (len(files), 1 if grey else 3, *(size or pixels_of(first, grey, None).shape[1:]))
    options.check_memory(where, split, shape, _TOO_LARGE)
    ends, images = ranges(everything, given), np.empty(shape, np.uint8)
    for row, file in enumerate(files):
        image = pixels_of(file, grey, ends.get(file.depth))
        if not size and image.shape != shape[1:]:
            raise BadInput(
                f"{file.path} is {image.shape[2]}×{image.shape[1]}, but {first.path} is "
                f"{shape[3]}×{shape[2]}. Give them one size with `resize`, such as "
                f"`resize: {list(shape[2:])}`."
            )
        images[row] = resized(image, size) if size else image
    return images, ends


def _has_split_folders(path: Path) -> bool:
    """Tell splits from classes. Among `bus`, `car` and `train`, the last is a class."""
    names = subfolders(path)
    splits = [path / name for name in names if name.lower() in SPLIT_NAMES]
    return len(splits) > 1 or any(subfolders(own) or metadata_in(own) for own in splits)


def _split_folders(
    path: Path, split: str, options: LoadOptions, label: LabelColumn
) -> tuple[list[Listing], list[str]]:
    """List the folder of `split` first, then those of the other splits that are read."""
    names, others = (
        subfolders(path),
        () if options.test_only else ("train", "test", options.validation),
    )
    used = [own for own in (split, *others) if isinstance(own, str)]
    parts = [part_for(own, names, str(path), options) for own in used]
    if parts[0][0] is None:
        raise NoSuchSplit(
            f"{path / split}: no class folders. The layout is {split}/<class>/<image>. For data "
            "with no split, let `path` name the folder that holds the class folders."
        )
    notes = parts[0][1]
    if unused := [f"{name}/" for name in names if name.lower() not in SPLIT_NAMES]:
        notes.append(f"Only the folders of splits are read, and not {some(unused)}.")
    tops = dict.fromkeys(name for name, _ in parts if name)
    return [list_images(path / name, path, label) for name in tops], notes


def _one_folder(path: Path, label: LabelColumn) -> Listing:
    """List a folder with no split, unless its folders look like splits under unknown names."""
    listing = list_images(path, path, label)
    inner = {name: set(subfolders(path / name)) for name in listing.class_folders if label is None}
    for first, second in combinations([name for name in inner if len(inner[name]) > 1], 2):
        if len(inner[first] & inner[second]) > 1:
            raise BadInput(
                f"{path}: {first}/ and {second}/ hold folders of the same names, as splits do. "
                "Rename them train and test, or say `label: false` if they are classes."
            )
    return listing


def _rows_of_split(listing: Listing, split: str, options: LoadOptions) -> tuple[Mask, list[str]]:
    """Divide one folder by its column `split`, or else set a fifth of it aside for the test."""
    attributes, count = listing.attributes, len(listing.files)
    if match("split", attributes):
        parts = column(attributes, "split").astype(str)
        part, notes = part_for(split, np.unique(parts).tolist(), str(listing.top), options)
        rows = parts == part
    elif options.test_only or not options.trains:
        rows = np.full(count, split == "test")
        notes = [f"{listing.top.name} has no split, so all its {count:,} images are tested."]
    else:
        groups = column(attributes, options.group) if options.group else None
        tested = set_aside_for_test(listing.labels, groups)
        rows = ~tested if split == "train" else tested & (split == "test")
        notes = [
            f"{listing.top.name} has no split, so {tested.sum():,} of its {count:,} images are "
            "the test set."
        ]
    if not rows.any():
        raise NoSuchSplit(f"{listing.top}: none of its {count:,} images is in the {split} split.")
    return rows, notes


def _left_out(path: Path, listings: list[Listing]) -> Iterator[str]:
    if others := sorted(os.path.relpath(file, path) for own in listings for file in own.left_out):
        files = "1 file" if len(others) == 1 else f"{len(others):,} files"
        yield f"Left out {files} (not an image, hidden, or in no class folder): {some(others)}."
    read = (file for listing in listings for file in listing.files)
    if moving := sorted(os.path.relpath(file.path, path) for file in read if file.frames):
        yield f"Only the first frame is read of {some(moving)}."

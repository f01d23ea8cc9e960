"""List the image files under one folder, with their labels and attributes."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from bench.data.datasets.image_files import Header, header_of
from bench.data.datasets.metadata import read_metadata
from bench.data.prepare.attributes import Attributes, column
from bench.data.prepare.labels import Given
from bench.data.prepare.text import same_spelling
from bench.errors import BadInput
from bench.names import match

LabelColumn = str | Literal[False] | None  # False: the folders are the classes, whatever the table
LABEL_COLUMNS = ("label", "labels", "class")  # the first wins
_STORAGE_FOLDERS = ("images", "image", "imgs", "img", "data")


@dataclass(frozen=True)
class Listing:
    """The images under one folder, in the order of torchvision's ImageFolder."""

    top: Path
    files: list[Header]
    labels: Given
    class_folders: list[str]  # with the empty ones. There are none if a column gives the labels
    attributes: Attributes
    left_out: list[str]  # the other files


def list_images(top: Path, dataset: Path, label: LabelColumn) -> Listing:
    """List `top`, with the metadata.csv that lies in it or else in the `dataset`'s folder."""
    table = metadata_in(top) or metadata_in(dataset)
    visible = [
        (inside, file)
        for inside, file in _walk(top)
        if not any(map(_from_macos, inside)) and file != str(table)
    ]
    columns = read_metadata(table, []) if table else {}
    named = (match(name, columns) for name in LABEL_COLUMNS)
    label = next(filter(None, named), None) if label is None else label
    found = [
        (inside[0], header)
        for inside, file in visible
        if (label or len(inside) > 1) and not any(map(_hidden, inside))
        if (header := header_of(file))
    ]
    files, homes = [header for _, header in found], np.array([home for home, _ in found])
    class_folders = subfolders(top)
    only_storage = len(class_folders) == 1 and class_folders[0].lower() in _STORAGE_FOLDERS
    if not files or (only_storage and not label):
        place = top / class_folders[0] if only_storage else top
        raise BadInput(
            f"{place}: no class folders with images. Sort the images into {top.name}/<class>/, or "
            f"give their classes in {top.name}/metadata.csv, with the columns file_name and label. "
            "Images without labels can't be scored: move such a folder away."
        )
    names = [os.path.relpath(file.path, table.parent) for file in files] if table else []
    attributes = read_metadata(table, names) if table else {}
    labels = column(attributes, label) if label else homes
    if label and (several := _lists_of_classes(np.unique(labels).astype(str).tolist())):
        raise BadInput(
            f"{table}: the label '{several[0]}' lists several classes, but an image file can have "
            "only one. Save the data as an .npz with a row of 0s and 1s for each image. If it is "
            "one class, rename it."
        )
    if label and labels.astype(str).tolist() != list(map(same_spelling, homes.tolist())):
        class_folders = []
    read = {file.path for file in files}
    left_out = [file for _, file in visible if file not in read]
    return Listing(
        top, files, homes if class_folders else labels, class_folders, attributes, left_out
    )


def _lists_of_classes(names: list[str]) -> list[str]:
    """Find names such as `cat,dog` or `['cat', 'dog']`, where each part is a label on its own."""
    parts = {name: {x.strip(" '\"[]()") for x in re.split("[,;|]", name)} for name in names}
    alone = {part for own in parts.values() if len(own) == 1 for part in own}
    return [name for name, own in parts.items() if len(own) > 1 and own <= alone]


def metadata_in(folder: Path) -> Path | None:
    """Find the folder's metadata.csv, in any letter case."""
    return next((file for file in folder.iterdir() if file.name.lower() == "metadata.csv"), None)


def subfolders(path: Path) -> list[str]:
    """List the names of the folders in `path` that are not hidden."""
    return sorted(e.name for e in path.iterdir() if e.is_dir() and not _hidden(e.name))


def _walk(top: Path) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield each file's names below `top`, and its path."""

    def fail(error: OSError) -> None:
        raise error

    found = []
    for place, _, names in os.walk(top, onerror=fail, followlinks=True):
        here = Path(place)
        if here.is_symlink() and any(here.samefile(above) for above in here.parents):
            raise BadInput(f"{here}: this link leads back to a folder that holds it. Remove it.")
        found.append((place, here.relative_to(top).parts, names))
    for place, inside, names in sorted(found):
        yield from (((*inside, name), f"{place}{os.sep}{name}") for name in sorted(names))


def _hidden(name: str) -> bool:
    return name.startswith(".") or _from_macos(name)


def _from_macos(name: str) -> bool:
    return name in (".DS_Store", "__MACOSX") or name.startswith("._")

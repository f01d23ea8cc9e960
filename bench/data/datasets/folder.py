"""The user's own image files."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import prod
from pathlib import Path

import numpy as np

from bench.data.dataset import About
from bench.data.datasets.image_files import Header, header_of, is_grey, pixels_of, ranges
from bench.data.datasets.metadata import read_metadata
from bench.data.datasets.splits import VALIDATION_NAMES, part_for
from bench.data.options import check_memory, coming_cut
from bench.data.prepare.depth import Range
from bench.data.prepare.labels import same_spelling
from bench.data.prepare.notes import some
from bench.data.prepare.pixels import Images, Labels, Size, resized
from bench.errors import BadInput
from bench.memory import require_memory

_TOO_LARGE = "Make them smaller with `resize`."


def folder(
    root: Path, split: str, *, path: Path, resize: Size | None = None, range: Range | None = None
) -> tuple[Images, Labels, About]:
    """Image files in train/<class>/ and test/<class>/. Grey if every file is, else RGB."""
    cut = coming_cut()
    used = ["train", "test", *([cut.validation] if isinstance(cut.validation, str) else []), split]
    used = [split] if cut.test_only else used
    try:
        parts = {name: _Part.of(path, name) for name in dict.fromkeys(used)}
        notes = [*parts[split].notes, *_left_out(path, list(parts.values()))]
    except OSError as error:
        raise BadInput(f"{error.filename or path}: can't be read ({error.strerror}).") from None
    part, train, classes = parts[split], parts[used[0]], parts[used[0]].classes
    if not cut.test_only and (empty := [key for key, files in train.files.items() if not files]):
        raise BadInput(
            f"{train.top / classes[empty[0]]}: this class is empty. Add images, or remove "
            "the folder."
        )
    if odd := [key for key, files in part.files.items() if files and key not in classes]:
        raise BadInput(
            f"{part.top / part.classes[odd[0]]}: this class has no folder in "
            f"{train.top.name}/. Add one, or correct its name."
        )
    groups = [part.files.get(key, []) for key in classes]
    if not any(groups):
        raise BadInput(f"{part.top}: its class folders hold no images.")
    everything = [file for p in parts.values() for files in p.files.values() for file in files]
    own = [file for group in groups for file in group]
    images, ends = read_files(own, everything, split, resize, range)
    labels = np.repeat(np.arange(len(groups), dtype=np.int64), [len(group) for group in groups])
    names = [os.path.relpath(file.path, part.top) for file in own] if part.metadata else []
    attributes, unread = read_metadata(part.metadata, names) if part.metadata else ({}, [])
    about = About(tuple(classes.values()), channels="first", notes=(*notes, *unread))
    about = replace(about, resized=resize is not None, ranges=ends, attributes=attributes)
    return images, labels, about


def read_files(
    files: list[Header],
    everything: list[Header],
    split: str,
    size: Size | None,
    given: Range | None,
) -> tuple[Images, dict[str, Range]]:
    where = os.path.commonpath([files[0].path, files[-1].path])
    least = len(files) * prod(size) if size else sum(file.area for file in files)
    require_memory(least, f"{where}: {len(files):,} images", _TOO_LARGE)  # before any is decoded
    first, grey = everything[0], all(map(is_grey, everything))
    shape = (len(files), 1 if grey else 3, *(size or pixels_of(first, grey, None).shape[1:]))
    check_memory(where, split, shape, prod(shape), _TOO_LARGE)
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


@dataclass
class _Part:
    """The folder of one split. Its classes are keyed by `same_spelling`."""

    top: Path
    notes: list[str]
    classes: dict[str, str] = field(default_factory=dict)  # the names of their folders
    files: dict[str, list[Header]] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    metadata: Path | None = None

    @staticmethod
    def of(path: Path, split: str) -> "_Part":
        name, notes = part_for(split, _folders(path), str(path))
        part = _Part(path / (name or split), notes)
        for own in _folders(part.top) if name else ():
            part.classes.setdefault(same_spelling(own), own)
            part.files.setdefault(same_spelling(own), [])
        if not part.classes:
            raise BadInput(f"{part.top}: no class folders. The layout is {split}/<class>/<image>.")
        for inside, file in _walk(part.top):
            wanted = len(inside) > 1 and not any(map(_hidden, inside))
            if wanted and (header := header_of(file)):
                part.files[same_spelling(inside[0])].append(header)
            elif [name.lower() for name in inside] == ["metadata.csv"]:
                part.metadata = Path(file)
            elif not any(map(_from_macos, inside)):
                part.others.append(file)
        return part


def _left_out(path: Path, parts: list[_Part]) -> Iterator[str]:
    if others := [os.path.relpath(file, path) for part in parts for file in part.others]:
        files = f"{len(others):,} files" if others[1:] else "1 file"
        yield f"Left out {files} (not an image, hidden, or in no class folder): {some(others)}."
    known = ("train", "test", *VALIDATION_NAMES)
    if unused := [f"{name}/" for name in _folders(path) if name.lower() not in known]:
        yield f"Only the folders of splits are read, and not {some(unused)}."
    read = (file for part in parts for group in part.files.values() for file in group)
    if moving := [os.path.relpath(file.path, path) for file in read if file.frames]:
        yield f"Only the first frame is read of {some(moving)}."


def _folders(path: Path) -> list[str]:
    return sorted(e.name for e in path.iterdir() if e.is_dir() and not _hidden(e.name))


def _walk(top: Path) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each file's names below `top`, and its path, in the order of torchvision's ImageFolder."""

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

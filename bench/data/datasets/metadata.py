"""The attributes of image files, from a metadata.csv beside their class folders."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.data.datasets.table import read_rows
from bench.data.prepare.attributes import Attributes, Column, Unusable, as_column
from bench.data.prepare.labels import same_spelling
from bench.data.prepare.notes import some
from bench.errors import BadInput
from bench.names import match

FILE_NAME = "file_name"


def read_metadata(path: Path, files: Sequence[str]) -> tuple[Attributes, list[str]]:
    """For these files, named from its folder on; and a note if none of it can be read."""
    try:
        (_, header), *rows = read_rows(path) or [(0, [])]
        if (key := match(FILE_NAME, header)) is None:
            raise BadInput(f"{path}: no column is called {FILE_NAME}.")
    except BadInput as error:
        return {}, [f"No attributes are read from {error}"]
    names = [name for name in header if name and name != key]
    by_file: dict[str, dict[str, str]] = {}
    try:
        for number, cells in rows:
            row = dict(zip(header, cells, strict=False))
            if any(cells[len(header) :]):
                raise BadInput(f"{path}, line {number}: it has more cells than the header.")
            if by_file.setdefault(_spelt(row.get(key, "")), row) != row:
                raise BadInput(f"{path}, line {number}: an earlier line has {row.get(key)} too.")
        if missing := [file for file in files if _spelt(file) not in by_file]:
            raise BadInput(f"{path} needs a row for each image, and has none for {some(missing)}.")
    except BadInput as error:
        return dict.fromkeys(names, Unusable(str(error))), []
    own = [by_file[_spelt(file)] for file in files]
    return {
        name: Unusable(f"{path}: two columns are called {name}.")
        if names.count(name) > 1
        else _column([row.get(name, "") for row in own], files, f"{path}: {name}")
        for name in names
    }, []


def _spelt(file: str) -> str:
    return same_spelling(posixpath.normpath(file.replace("\\", "/")))


def _column(cells: list[str], files: Sequence[str], what: str) -> Column | Unusable:
    """Numbers if all its cells are, with a point or a comma."""
    if "" in cells:
        return Unusable(f"{what} is empty for {files[cells.index('')]}.")
    for kind in (np.int64, np.float64):
        try:
            return as_column(np.char.replace(cells, ",", ".").astype(kind), len(cells), what)
        except (ValueError, OverflowError):
            continue
        except BadInput as error:
            return Unusable(str(error))
    return as_column(cells, len(cells), what)

"""Read the labels and attributes of image files from a metadata.csv."""

import posixpath
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from bench.data.datasets.table import DELIMITERS, text_lines
from bench.data.prepare.attributes import Attributes, Column, Unusable, as_column
from bench.data.prepare.text import same_spelling, some, typed_column
from bench.errors import BadInput
from bench.names import fold

FILE_COLUMNS = ("file_name", "filename", "file name", "file", "path", "image")  # the first wins


def read_metadata(path: Path, files: Sequence[str]) -> Attributes:
    """Return each column's values for these files, which are named from the table's folder on."""
    table, delimiter = _table(path)
    names = [name for name in table.columns if name]
    keys = [name for known in FILE_COLUMNS for name in names if fold(name) == known]
    if not keys or names.count(keys[0]) > 1:
        return dict.fromkeys(names, Unusable(f"{path}: it needs one column called file_name."))
    names.remove(keys[0])
    table = table.set_index(table[keys[0]].map(_spelt)).drop_duplicates()
    spelt = [_spelt(file) for file in files]
    if twice := table.index[table.index.duplicated() & table.index.isin(spelt)].tolist():
        return dict.fromkeys(names, Unusable(f"{path}: an earlier line has {twice[0]} too."))
    if missing := [file for file in spelt if file not in table.index]:
        reason = f"{path} needs a row for each image, and has none for {some(missing)}."
        return dict.fromkeys(names, Unusable(reason))
    rows = table.loc[spelt]
    return {
        name: Unusable(f"{path}: two columns are called {name}.")
        if names.count(name) > 1
        else _column(rows[name].tolist(), files, delimiter, f"{path}: {name}")
        for name in names
    }


def _table(path: Path) -> tuple[pd.DataFrame, str]:
    """Read every cell as text. The header is the first line that has a column of file names."""
    way_out = "Save it as a CSV in UTF-8."
    lines = list(text_lines(path, "utf-8-sig", way_out))
    headers = (
        (number, mark, len(cells))
        for number, text in lines
        for mark in DELIMITERS
        if len(cells := text.split(mark)) > 1
        if any(fold(cell.strip(' "')) in FILE_COLUMNS for cell in cells)
    )
    number, mark, width = next(headers, (1, ",", None))

    def trimmed(cells: list[str]) -> list[str]:
        if any(cell.strip() for cell in cells[width:]):
            raise BadInput(f"{path}: the row of {cells[0]} has more cells than the header.")
        return cells[:width]

    try:
        table = pd.read_csv(
            path,
            sep=mark,
            header=None,
            skiprows=number - 1,
            dtype=str,
            keep_default_na=False,
            skipinitialspace=True,
            engine="python",
            on_bad_lines=trimmed,
        )
    except ValueError as error:
        raise BadInput(f"{path}: not a readable table ({error}). {way_out}") from None
    table = table.fillna("").map(str.strip)
    return table[1:].set_axis(table.iloc[0].tolist(), axis=1), mark


def _spelt(file: str) -> str:
    return same_spelling(posixpath.normpath(file.replace("\\", "/")))


def _column(cells: list[str], files: Sequence[str], delimiter: str, what: str) -> Column | Unusable:
    if "" in cells:
        return Unusable(f"{what} is empty for {files[cells.index('')]}.")
    return as_column(typed_column(cells, delimiter), len(cells), what)

"""Read a CSV with a row for each image: its columns, its labels and its pixels.

NumPy parses the pixels. pandas would pad a short row without a word, and name no line.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.data.prepare.depth import BLOCK
from bench.data.prepare.text import some, typed_column
from bench.errors import BadInput

DELIMITERS = ",;\t|"
LABEL_NAMES = ("label", "labels", "class", "target", "digit", "category", "y")  # the first wins
INDEX_NAME = re.compile(r"|unnamed: ?\d+|index|level_0|row|#|(image|row)?[ _]?id")
_NAME_THE_ENCODING = "Save it as a CSV in UTF-8, or name its `encoding`, such as utf-16 or cp1252."
Line = tuple[int, str]  # its number in the file, and its text


@dataclass(frozen=True)
class CsvFile:
    """Where the labels and the pixels lie in a table."""

    path: Path
    encoding: str
    delimiter: str
    first: int  # the number of the first line of data
    names: list[str]
    label: int
    pixels: list[int]  # their columns, in reading order
    notes: list[str]

    @staticmethod
    def of(path: Path, encoding: str, label: str | None, ignore: Sequence[str]) -> "CsvFile":
        """Find the columns. The first line of more than two cells is the header or first row."""
        titles = []
        for number, text in text_lines(path, encoding):
            delimiter = max(DELIMITERS, key=lambda mark: len(_cells(text, mark, path, number)))
            cells = [cell.strip() for cell in _cells(text, delimiter, path, number)]
            if sum(map(bool, cells)) > 2 and not text.startswith("# "):
                break
            titles.append(number)
        else:
            raise BadInput(f"{path}: no line has a label and pixels, separated by , ; | or tabs.")
        column = _label_column(cells, label, path)
        named = _is_header(cells, column)
        names = cells if named else [f"column {n + 1}" if c else "" for n, c in enumerate(cells)]
        unwanted = {name.casefold() for name in ignore}
        others = [n for n in range(len(names)) if n != column]
        others = [n for n in others if names[n].casefold() not in unwanted]
        index = [n for n in others if INDEX_NAME.fullmatch(names[n].casefold())]
        above = f"Line {some(titles)} of {path.name} is above the table, and is not read."
        notes = [above] if titles else []
        if index:
            shown = some([f"'{names[n]}'" if names[n] else n + 1 for n in index])
            notes.append(f"Column {shown} of {path.name} is taken for an index, and is not read.")
        pixels = _in_order([n for n in others if n not in index], names)
        return CsvFile(path, encoding, delimiter, number + named, names, column, pixels, notes)

    def lines(self) -> Iterator[Line]:
        return (line for line in text_lines(self.path, self.encoding) if line[0] >= self.first)

    def labels(self) -> NDArray[Any]:
        """Read the labels, as numbers if they all are. This also checks each row's length."""
        found, least = [], max([self.label, *self.pixels]) + 1
        for number, text in self.lines():
            cells = _cells(text, self.delimiter, self.path, number)
            if len(cells) < least or any(cell.strip() for cell in cells[len(self.names) :]):
                raise BadInput(
                    f"{self.path}, line {number}: {len(cells)} cells, where the first line has "
                    f"{len(self.names)}."
                )
            if not (name := cells[self.label].strip()):
                raise BadInput(f"{self.path}, line {number}: the label is empty.")
            found.append(name)
        if not found:
            raise BadInput(f"{self.path}: there are no rows below the header.")
        return np.array(typed_column(found, self.delimiter))

    def values(self, wanted: NDArray[np.bool_]) -> Iterator[NDArray[np.float64]]:
        """Yield the pixels of the wanted rows, in blocks of `[n, pixels]`."""
        lines = compress(self.lines(), wanted)
        while block := list(islice(lines, max(BLOCK // len(self.names), 1))):
            try:
                values = np.loadtxt(
                    [text for _, text in block],
                    delimiter=self.delimiter,
                    quotechar='"',
                    comments=None,
                    usecols=self.pixels,
                    ndmin=2,
                )
            except ValueError:
                values = np.empty(0)
            parsed = len(values) == len(block) and np.isfinite(values).all()
            yield values if parsed else np.array([self._cell_by_cell(line) for line in block])

    def _cell_by_cell(self, line: Line) -> list[float | None]:
        """Read a line that NumPy could not: it has decimal commas, or a fault to name."""
        cells = _cells(line[1], self.delimiter, self.path, line[0])
        values = [_number(cells[n]) for n in self.pixels]
        if None in values:
            n = self.pixels[values.index(None)]
            raise BadInput(
                f"{self.path}, line {line[0]}: {self.names[n]} is {cells[n][:40]!r}, which is no "
                "number. Correct it, or list the column in `ignore` if it is not a pixel."
            )
        return values


def text_lines(path: Path, encoding: str, way_out: str = _NAME_THE_ENCODING) -> Iterator[Line]:
    """Yield the lines that hold anything but delimiters."""
    try:
        with path.open(encoding=encoding) as file:
            for number, text in enumerate(file, 1):
                if text.strip(f'{DELIMITERS}" \n'):
                    yield number, text.rstrip("\n")
    except OSError as error:
        raise BadInput(f"{path}: can't be read ({error.strerror}).") from None
    except (ValueError, LookupError) as error:
        raise BadInput(f"{path}: not readable as text ({error}). {way_out}") from None


def _cells(text: str, delimiter: str, path: Path, number: int) -> list[str]:
    if '"' not in text:
        return text.split(delimiter)
    try:
        return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise BadInput(f"{path}, line {number}: {error}.") from None


def _number(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if np.isfinite(value) else None


def _label_column(cells: list[str], label: str | None, path: Path) -> int:
    folded = [cell.casefold() for cell in cells]
    for name in [label.casefold()] if label else LABEL_NAMES:
        if folded.count(name) > 1:
            raise BadInput(f"{path}: two columns are called '{name}'. Rename one.")
        if name in folded:
            return folded.index(name)
    if label and label.casefold() in ("first", "last"):
        filled = [n for n, cell in enumerate(cells) if cell]
        return filled[0 if label.casefold() == "first" else -1]
    raise BadInput(
        f"{path}: no column is called '{label or 'label'}'; the first line has {some(cells)}. Name "
        "the column with `label`, or say `label: first` or `label: last`. A file without labels, "
        "as Kaggle's test.csv is, can't be scored: give the labelled one alone, as `path`."
    )


def _is_header(cells: list[str], label: int) -> bool:
    """Whether this line is a header: it has words, or counts its columns as pandas does."""
    numbers = [_number(cell) for n, cell in enumerate(cells) if n != label and cell]
    counting = numbers in ([*range(len(numbers))], [*range(1, len(numbers) + 1)])
    return cells[label].casefold() in LABEL_NAMES or counting or numbers.count(None) > 1


def _in_order(columns: list[int], names: list[str]) -> list[int]:
    """Sort columns called pixel0, pixel1 and so on by their numbers. Others stay in order."""
    parts = [re.fullmatch(r"(\D*)(\d{1,9})", names[n].casefold()) for n in columns]
    numbered = {n: part for n, part in zip(columns, parts, strict=True) if part}
    if len(numbered) < len(columns) or len({part[1] for part in numbered.values()}) > 1:
        return columns
    return sorted(columns, key=lambda n: int(numbered[n][2]))

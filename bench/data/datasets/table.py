"""The text of a CSV with a row for each image: its columns, its labels and its pixels."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.data.prepare.depth import BLOCK
from bench.data.prepare.notes import some
from bench.errors import BadInput

DELIMITERS = ",;\t|"
LABEL_NAMES = ("label", "labels", "class", "target", "digit", "category", "y")  # the first wins
INDEX_NAME = re.compile(r"|unnamed: ?\d+|index|level_0|row|#|(image|row)?[ _]?id")
Line = tuple[int, str]  # its number in the file, and its text


@dataclass(frozen=True)
class CsvFile:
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
        """The first line of more than two cells is the header, or the first row if it has none."""
        titles = []
        for number, text in _lines(path, encoding):
            delimiter = max(DELIMITERS, key=lambda mark: len(_cells(text, mark, path, number)))
            cells = [cell.strip() for cell in _cells(text, delimiter, path, number)]
            if sum(map(bool, cells)) > 2 and not text.startswith("# "):
                break
            titles.append(number)
        else:
            raise BadInput(f"{path}: no line has a label and pixels, parted by , ; | or tabs.")
        column = _label_column(cells, label, path)
        named = _is_header(cells, column)
        names = cells if named else [f"column {n + 1}" if c else "" for n, c in enumerate(cells)]
        unwanted = {name.casefold() for name in ignore}
        others = [n for n in range(len(names)) if n != column]
        others = [n for n in others if names[n].casefold() not in unwanted]
        index = [n for n in others if INDEX_NAME.fullmatch(names[n].casefold())]
        notes = [f"Line {some(titles)} of {path.name} is above the table, and is not read."]
        notes *= bool(titles)
        if index:
            shown = some([f"'{names[n]}'" if names[n] else n + 1 for n in index])
            notes.append(f"Column {shown} of {path.name} is taken for an index, and is not read.")
        pixels = _in_order([n for n in others if n not in index], names)
        return CsvFile(path, encoding, delimiter, number + named, names, column, pixels, notes)

    def lines(self) -> Iterator[Line]:
        return (line for line in _lines(self.path, self.encoding) if line[0] >= self.first)

    def labels(self) -> NDArray[Any]:
        """Whole numbers if all of them are, else names. This also checks each row's length."""
        found, least = [], max([self.label, *self.pixels]) + 1
        distinct: dict[str, int] = {}
        for number, text in self.lines():
            cells = _cells(text, self.delimiter, self.path, number)
            if len(cells) < least or any(cell.strip() for cell in cells[len(self.names) :]):
                raise BadInput(
                    f"{self.path}, line {number}: {len(cells)} cells, where the first line has "
                    f"{len(self.names)}."
                )
            if not (name := cells[self.label].strip()):
                raise BadInput(f"{self.path}, line {number}: the label is empty.")
            found.append(distinct.setdefault(name, len(distinct)))
        if not found:
            raise BadInput(f"{self.path}: there are no rows below the header.")
        numbers = [_number(name) for name in distinct]
        return np.array(list(distinct) if None in numbers else numbers)[found]

    def values(self, wanted: NDArray[np.bool_]) -> Iterator[NDArray[np.float64]]:
        """The pixels of the wanted rows, in blocks of `[n, pixels]`."""
        lines = (line for line, keep in zip(self.lines(), wanted, strict=False) if keep)
        while block := list(islice(lines, max(BLOCK // len(self.names), 1))):
            values = self._quickly(block)
            yield np.array([self._plainly(line) for line in block]) if values is None else values

    def _quickly(self, block: list[Line]) -> NDArray[np.float64] | None:
        """What `_plainly` gives, if every cell is a number as NumPy spells them."""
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
            return None
        return values if len(values) == len(block) and np.isfinite(values).all() else None

    def _plainly(self, line: Line) -> list[float | None]:
        cells = _cells(line[1], self.delimiter, self.path, line[0])
        values = [_number(cells[n]) for n in self.pixels]
        if None in values:
            n = self.pixels[values.index(None)]
            raise BadInput(
                f"{self.path}, line {line[0]}: {self.names[n]} is {cells[n][:40]!r}, which is no "
                "number. Correct it, or list the column in `ignore` if it is not a pixel."
            )
        return values


def read_rows(path: Path) -> list[tuple[int, list[str]]]:
    """The number and the cells of each line of a small table whose first line is its header."""
    lines = list(_lines(path, "utf-8-sig"))
    mark = max(DELIMITERS, key=lambda mark: sum(text.count(mark) for _, text in lines[:1]))
    return [(n, [cell.strip() for cell in _cells(text, mark, path, n)]) for n, text in lines]


def _lines(path: Path, encoding: str) -> Iterator[Line]:
    """Those that hold anything but delimiters."""
    try:
        with path.open(encoding=encoding) as file:
            for number, text in enumerate(file, 1):
                if text.strip(f'{DELIMITERS}" \n'):
                    yield number, text.rstrip("\n")
    except OSError as error:
        raise BadInput(f"{path}: can't be read ({error.strerror}).") from None
    except (ValueError, LookupError) as error:
        raise BadInput(
            f"{path}: not readable as text ({error}). Save it as a CSV in UTF-8, or name its "
            "`encoding`, such as utf-16 or cp1252."
        ) from None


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
    """It has words, or counts its columns as pandas does."""
    numbers = [_number(cell) for n, cell in enumerate(cells) if n != label and cell]
    counting = numbers in ([*range(len(numbers))], [*range(1, len(numbers) + 1)])
    return cells[label].casefold() in LABEL_NAMES or counting or numbers.count(None) > 1


def _in_order(columns: list[int], names: list[str]) -> list[int]:
    """By their numbers, if they are called pixel0, pixel1 and so on; else as they stand."""
    parts = [re.fullmatch(r"(\D*)(\d{1,9})", names[n].casefold()) for n in columns]
    numbered = {n: part for n, part in zip(columns, parts, strict=True) if part}
    if len(numbered) < len(columns) or len({part[1] for part in numbered.values()}) > 1:
        return columns
    return sorted(columns, key=lambda n: int(numbered[n][2]))

"""The blocks that a report is made of. They hold plain text, which each renderer escapes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Heading:
    """A heading. Level 1 is the page's title, and level 2 starts a section."""

    text: str
    level: int = 3


@dataclass(frozen=True)
class Paragraph:
    """A paragraph. A note is in small type, and a warning stands out. It may be empty."""

    text: str
    style: Literal["plain", "note", "warning"] = "plain"


@dataclass(frozen=True)
class Items:
    """A bulleted list under its own heading. One with no lines is left out."""

    title: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Terms:
    """Terms, each with its definition."""

    entries: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Code:
    """A command or a traceback, shown exactly."""

    text: str
    title: str = ""  # if it has one, the page folds it away under that


@dataclass(frozen=True)
class Links:
    """A row of links, as texts and relative URLs. One that ends in `/` leads to a run's report."""

    targets: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class AnswerCard:
    """One claim in its own words, with its answer."""

    word: str  # "yes", "no", "invalid"...
    says: str
    sentence: str
    notes: Sequence[str] = ()  # checks, caveats and advice
    command: str = ""


class TableCell(NamedTuple):
    text: str
    note: str = ""  # in smaller type: an interval, or a change from clean
    bold: bool = False


class RowGroup(NamedTuple):
    heading: str  # may be empty
    rows: list[list[TableCell]]


@dataclass(frozen=True, eq=False)
class Table:
    """A table. One that has `records` is also written as LaTeX and CSV files called `name`."""

    name: str
    title: str
    caption: str
    header: list[str]
    align: str  # "l" or "r" for each column
    groups: list[RowGroup]
    records: list[dict[str, object]]  # the same results, unrounded, for the CSV
    folded: bool = False  # the HTML page shows it only on a click

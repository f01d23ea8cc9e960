"""The blocks that a report is made of. They hold plain text, which each renderer escapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from bench.report.figures.chart import Chart

PAGE = ".{page}"  # in a URL, the suffix of a page in the format that is being written


def page_url(folder: str, name: str = "report", anchor: str = "") -> str:
    """Return the URL of a page. `folder` is a quoted URL that ends in `/`."""
    return f"{folder}{name}{PAGE}#{anchor}" if anchor else f"{folder}{name}{PAGE}"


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
    """A row of links, as texts and relative URLs."""

    targets: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class AnswerCard:
    """One claim in its own words, with its answer."""

    claim: str  # its id
    word: str  # "yes", "no", "invalid"...
    says: str
    sentence: str
    notes: Sequence[str]  # checks, caveats and advice
    command: str
    anchor: str
    scope: str  # what sets it apart from other claims in the same words
    figure: Chart | None


class AnswerLine(NamedTuple):
    """One claim in an index."""

    word: str
    says: str
    evidence: str
    url: str


@dataclass(frozen=True)
class AnswerList:
    """Answers in brief, each with a link to its card."""

    lines: Sequence[AnswerLine]


class TableCell(NamedTuple):
    """A cell that has more than plain text."""

    text: str
    note: str = ""  # in smaller type: an interval, or a change from clean
    bold: bool = False


TableRow = tuple[str, Sequence[TableCell | str]]  # its group's heading, if any, and its cells


@dataclass(frozen=True, eq=False)
class Table:
    """A table. It is also written as LaTeX and CSV files called `name`."""

    name: str
    title: str
    caption: str
    header: list[str]
    align: str  # "l" or "r" for each column
    rows: Sequence[TableRow]
    records: Sequence[Mapping[str, object]]  # the same results, unrounded, for the CSV
    folded: bool = False  # the HTML page shows it only on a click
    notes: Sequence[str] = ()  # footnotes, which follow it

    @cached_property
    def groups(self) -> list[tuple[str, list[list[TableCell]]]]:
        """Each heading, with the rows under it."""
        return [
            (heading, [[TableCell(c) if isinstance(c, str) else c for c in row] for _, row in rows])
            for heading, rows in groupby(self.rows, key=lambda row: row[0])
        ]

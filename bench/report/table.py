"""One table, held so that the page, Markdown, LaTeX and CSV all show the same."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from bench.report.escape import one_line
from bench.store.run_folder import spreadsheet_text

LINES_A_PAGE = 38


class TableCell(NamedTuple):
    text: str
    note: str = ""  # in smaller type: an interval, a change from clean
    bold: bool = False


class RowGroup(NamedTuple):
    heading: str  # may be empty
    rows: list[list[TableCell]]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    title: str
    caption: str
    header: list[str]
    align: str  # "l" or "r" for each column
    groups: list[RowGroup]
    records: list[dict[str, object]]  # the same results, unrounded, for the CSV

    def csv(self) -> str:
        cells = [{key: _csv_cell(cell) for key, cell in row.items()} for row in self.records]
        return pd.DataFrame(cells, dtype=object).to_csv(index=False, lineterminator="\n")

    def pages(self) -> Iterator[list[RowGroup]]:
        """The groups in parts that each fit a printed page, as a LaTeX float can't break."""
        page: list[RowGroup] = []
        lines = 0
        for heading, rows in self.groups:
            for place, row in enumerate(rows):
                if lines >= LINES_A_PAGE:
                    yield page
                    page, lines = [], 0
                if place == 0 or not page:
                    page.append(RowGroup(heading, []))
                    lines += bool(heading)
                page[-1].rows.append(row)
                lines += 1 + any(cell.note for cell in row)
        yield page


def _csv_cell(cell: object) -> object:
    if isinstance(cell, str):
        return spreadsheet_text(one_line(cell))
    return f"{cell:.6g}" if isinstance(cell, float) else cell

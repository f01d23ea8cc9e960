"""A table as CSV, and in parts that fit a page."""

from collections.abc import Iterator

import pandas as pd

from bench.report.blocks import RowGroup as RowGroup
from bench.report.blocks import Table as Table
from bench.report.blocks import TableCell as TableCell
from bench.report.escape import one_line
from bench.store.run_folder import spreadsheet_text

LINES_A_PAGE = 38


def csv(table: Table) -> str:
    cells = [{key: _csv_cell(cell) for key, cell in row.items()} for row in table.records]
    return pd.DataFrame(cells, dtype=object).to_csv(index=False, lineterminator="\n")


def pages(table: Table) -> Iterator[list[RowGroup]]:
    """The groups in parts that each fit a printed page, as a LaTeX float can't break."""
    page: list[RowGroup] = []
    lines = 0
    for heading, rows in table.groups:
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

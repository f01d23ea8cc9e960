"""Render a table's numbers as CSV."""

import pandas as pd

from bench.report.blocks import Table
from bench.report.escape import one_line
from bench.store.metrics_file import spreadsheet_text


def render(table: Table) -> str:
    """Write the table's records, so that a spreadsheet runs none of its text as a formula."""
    rows = [{key: _cell(key, x) for key, x in record.items()} for record in table.records]
    frame = pd.DataFrame(rows, dtype=object).rename(columns=lambda title: _cell("", title))
    return frame.to_csv(index=False, lineterminator="\n")


def _cell(key: str, value: object) -> object:
    if isinstance(value, float):
        return f"{value:.16g}" if key == "level" else f"{value:.6g}"
    return spreadsheet_text(one_line(value)) if isinstance(value, str) else value

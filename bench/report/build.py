"""Write a run's report: the page, its Markdown twin, and every figure and table as files."""

import re
from collections.abc import Sequence
from pathlib import Path

from bench.report import gallery, glossary, method, rankings
from bench.report.escape import file_stems
from bench.report.figures import export, inline
from bench.report.figures.chart import Chart
from bench.report.figures.palette import pens
from bench.report.index import Index
from bench.report.outline import outline
from bench.report.rendering import render, write_table, write_text
from bench.report.scoreboard import WORDS, ListedRun
from bench.report.table import Table
from bench.store.files import write_whole
from bench.store.run_folder import Run

EXPORTS = ("figures", "tables")  # folders
_EXPORT_LINK = re.compile(r"\]\((figures/[a-z0-9-]+\.(?:pdf|png)|tables/[a-z0-9-]+\.(?:tex|csv))\)")


def write_report(
    folder: Path, run: Run, others: Sequence[ListedRun] = (), *, pdf: bool = True
) -> Path:
    """Write `report.html`, `report.md`, `figures/` and `tables/`, and return the page's path.

    Both pages link to the reports of `others`.
    """
    index = Index(run)
    parts = outline(index)
    stems = _stems(parts.charts()) | _stems(parts.tables())
    drawings = {}
    for chart in parts.charts():
        drawn = export.draw(chart, with_svg=chart in parts.page_charts())
        if pdf:
            write_whole(folder / "figures" / f"{stems[chart]}.pdf", drawn.pdf)
        write_whole(folder / "figures" / f"{stems[chart]}.png", drawn.png)
        drawings[chart] = drawn
    for table in parts.tables():
        (label,) = file_stems([f"{run.summary.suite} {stems[table]}"])
        write_table(folder / "tables", stems[table], table, label)

    values = WORDS | {"index": index, "summary": run.summary, "parts": parts, "stems": stems}
    values |= {"method": method, "leaders": rankings.leaders(index), "others": others, "pdf": pdf}
    page = render(
        "report.html",
        **values,
        drawings=drawings,
        about=glossary.about,
        gallery=gallery,
        inline=inline,
        pens=pens(index.models),
    )
    write_text(folder / "report.html", page)
    _replace_markdown(folder, render("report.md", **values))
    return folder / "report.html"


def _stems(items: list[Chart] | list[Table]) -> dict[Chart | Table, str]:
    return dict(zip(items, file_stems([item.name for item in items]), strict=True))


def _replace_markdown(folder: Path, text: str) -> None:
    """The old report's links say which files were ours, so a user's own are never removed."""
    path = folder / "report.md"
    before = path.read_text("utf-8", "replace") if path.is_file() else ""
    for stale in set(_EXPORT_LINK.findall(before)) - set(_EXPORT_LINK.findall(text)):
        (folder / stale).unlink(missing_ok=True)
    write_text(path, text)

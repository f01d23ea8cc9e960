"""Write a run's report: the page, its Markdown twin, and every figure and table as files."""

import re
from pathlib import Path

from bench.report import caveats, comparisons, gallery, method
from bench.report.escape import file_stems
from bench.report.figures import export, inline
from bench.report.figures.chart import Chart
from bench.report.figures.palette import pens
from bench.report.index import Index
from bench.report.outline import Outline, outline
from bench.report.rendering import render, write_table, write_text
from bench.report.table import Table
from bench.store.files import write_whole
from bench.store.run_folder import Run

_EXPORT_LINK = re.compile(r"\]\((figures/[a-z0-9-]+\.(?:pdf|png)|tables/[a-z0-9-]+\.(?:tex|csv))\)")


def write_report(folder: Path, run: Run) -> Path:
    """Write `report.html`, `report.md`, `figures/` and `tables/`, and return the page's path."""
    index = Index(run)
    claims = comparisons.claim_results(index)
    parts = outline(index, claims)
    stems = _stems(parts.charts()) | _stems(parts.tables())
    drawings = _write_figures(folder / "figures", run, parts, stems)
    for table in parts.tables():
        (label,) = file_stems([f"{run.summary.suite} {stems[table]}"])
        write_table(folder / "tables", stems[table], table, label)

    values = {"index": index, "claims": claims, "parts": parts, "stems": stems}
    values |= {
        "summary": run.summary,
        "comparisons": comparisons,
        "method": method,
        "caveats": caveats,
    }
    page = render(
        "report.html",
        **values,
        drawings=drawings,
        gallery=gallery,
        inline=inline,
        pens=pens(index.models),
    )
    write_text(folder / "report.html", page)
    _replace_markdown(folder, render("report.md", **values))
    return folder / "report.html"


def _stems(items: list[Chart] | list[Table]) -> dict[Chart | Table, str]:
    return dict(zip(items, file_stems([item.name for item in items]), strict=True))


def _write_figures(
    folder: Path, run: Run, parts: Outline, stems: dict[Chart | Table, str]
) -> dict[Chart, inline.Inline]:
    drawings = {}
    on_page = parts.page_charts()
    with export.studio(run.summary.model_dump_json() + repr(run.verdicts)):
        for place, chart in enumerate(parts.charts()):
            drawn = export.draw(chart)
            write_whole(folder / f"{stems[chart]}.pdf", drawn.pdf)
            write_whole(folder / f"{stems[chart]}.png", drawn.png)
            if chart in on_page:
                drawings[chart] = inline.inline(chart, drawn, f"f{place}")
    return drawings


def _replace_markdown(folder: Path, text: str) -> None:
    """The old report's links say which files were ours, so a user's own are never removed."""
    path = folder / "report.md"
    before = path.read_text("utf-8", "replace") if path.is_file() else ""
    for stale in set(_EXPORT_LINK.findall(before)) - set(_EXPORT_LINK.findall(text)):
        (folder / stale).unlink(missing_ok=True)
    write_text(path, text)

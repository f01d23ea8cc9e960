"""Write a run's report: the HTML page, its Markdown twin, and every figure and table as files."""

from collections.abc import Sequence
from pathlib import Path

from bench.report.render import markdown
from bench.report.render.files import write_page
from bench.report.render.page import ALL_FORMATS
from bench.report.sections import report_page
from bench.store.places import exported_files
from bench.store.run_folder import Run


def write_report(
    folder: Path,
    run: Run,
    others: Sequence[tuple[str, str]] = (),
    formats: frozenset[str] = ALL_FORMATS,
    scoreboard: str = "",
) -> Path:
    """Write `report.html`, `report.md`, `figures/` and `tables/`, and return the page's path.

    `others` has the name and the folder's URL of each report to link to, and `scoreboard` the URL
    of the scoreboard's folder. Files that the earlier report linked and this one does not are
    deleted, so a user's own files always stay.
    """
    before = exported_files(folder)
    path = write_page(folder, report_page(run, others, formats, scoreboard))
    for stale in before - exported_files(folder):
        (folder / stale).unlink(missing_ok=True)
    return path


def check_report(run: Run) -> None:
    """Build a report's text without drawing or writing anything, to find a fault early."""
    markdown.render(report_page(run))

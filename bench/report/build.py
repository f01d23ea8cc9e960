"""Write a run's report: the HTML page, its Markdown twin, and every figure and table as files."""

from collections.abc import Sequence
from pathlib import Path

from bench.report.render import markdown
from bench.report.render.files import write_page
from bench.report.render.page import ALL_FORMATS
from bench.report.sections import report_page
from bench.store.files import write_whole
from bench.store.places import exported_files
from bench.store.run_folder import Run

_PAGES = "report.md", "report.html"
_RESULTS = "run.json", "verdicts.json", "exhibits.json", "metrics.csv"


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


def copy_report(source: Path, folder: Path, run: Run) -> bool:
    """Copy the report in `source`, if it is whole and of the very run in `folder`. Say if it was.

    Equal Markdown rules out a report that was rebuilt with other formats, links or words.
    """
    try:
        if any((source / name).read_bytes() != (folder / name).read_bytes() for name in _RESULTS):
            return False
        files = {name: (source / name).read_bytes() for name in (*_PAGES, *exported_files(source))}
    except OSError:
        return False
    if files["report.md"] != markdown.render(report_page(run)).encode():
        return False
    for name, content in files.items():
        write_whole(folder / name, content)
    return True


def check_report(run: Run) -> None:
    """Build a report's text without drawing or writing anything, to find a fault early."""
    markdown.render(report_page(run))

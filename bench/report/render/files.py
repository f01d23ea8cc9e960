"""Write a page in each of its formats."""

from pathlib import Path

from bench.report.escape import file_stems
from bench.report.figures.batch import draw_all
from bench.report.render import csv, html, latex, markdown
from bench.report.render.page import Page
from bench.store.files import write_whole


def write_page(folder: Path, page: Page) -> Path:
    """Write the page and its exports, and return the path of the page to open.

    Everything is rendered first, so a figure that can't be drawn changes no file.
    """
    drawings = draw_all(list(page.charts), page.formats)
    files: dict[str, bytes] = {}
    for chart, drawn in drawings.items():
        files |= {path: drawn.files[kind] for kind, path in page.exports(chart).items()}
    for table, stem in page.tables.items():
        (label,) = file_stems([f"{page.label_prefix} {stem}"])
        texts = {"LaTeX": latex.render(table, label), "CSV": csv.render(table)}
        files |= {path: texts[kind].encode() for kind, path in page.exports(table).items()}
    if "html" in page.formats:
        files[f"{page.name}.html"] = html.render(page, drawings).encode()
    else:
        (folder / f"{page.name}.html").unlink(missing_ok=True)  # it would be out of date
    files[f"{page.name}.md"] = markdown.render(page).encode()
    for path, content in files.items():
        write_whole(folder / path, content)
    return folder / f"{page.name}.{'html' if 'html' in page.formats else 'md'}"

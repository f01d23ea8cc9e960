"""Show a run in a notebook: its answers as HTML, and its figures as matplotlib's."""

from matplotlib.figure import Figure

from bench.errors import BadInput, unknown
from bench.names import match
from bench.report.figures import export
from bench.report.figures.chart import Chart
from bench.report.index import Index
from bench.report.render import html
from bench.report.render.page import Page
from bench.report.sections import report_page
from bench.report.terminal import closing_blocks
from bench.store.run_folder import Run


def answers_html(run: Run) -> str:
    """Return what the terminal prints at the end of a run, as a piece of HTML."""
    title = f"{run.summary.suite} ({run.summary.profile})"
    return html.fragment(Page("notebook", title, closing_blocks(Index(run)), formats=frozenset()))


def charts(run: Run) -> dict[str, Chart]:
    """Return the report's figures, by the names of their files."""
    return {stem: chart for chart, stem in report_page(run).charts.items()}


def figure(run: Run, name: str) -> Figure:
    """Draw one of the report's figures. `name` may be its file's, as in `figures/NAME.png`."""
    known = charts(run)
    stem = str(name).removeprefix("figures/").removesuffix(".png").removesuffix(".pdf")
    if (found := match(stem, known)) is None:
        raise BadInput(unknown("figure", name, known))
    return export.as_figure(known[found])

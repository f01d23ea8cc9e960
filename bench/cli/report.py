"""`bench report`: rebuild reports from run folders, and gather several into a scoreboard."""

from pathlib import Path
from typing import Annotated

import typer

from bench.errors import BadInput

SCOREBOARD = Path("results/scoreboard")


def report(
    run_dirs: Annotated[
        list[Path],
        typer.Argument(metavar="RUN_DIR...", help="Folders such as results/robustness/quick."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help=f"Where the scoreboard goes; {SCOREBOARD} by default."),
    ] = None,
    readme: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Rewrite the scoreboard block of this Markdown file."),
    ] = None,
    about: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Open the scoreboard with the plain text of this file."),
    ] = None,
    pdf: Annotated[bool, typer.Option(help="Keep each figure as a PDF beside its PNG.")] = True,
    markdown_only: Annotated[
        bool, typer.Option("--markdown-only", help="Write only the Markdown and its PNG figures.")
    ] = False,
) -> None:
    """Rebuild a report from stored results. Several runs also give one scoreboard."""
    from rich.console import Console

    from bench.report import scoreboard
    from bench.report.build import write_report
    from bench.report.escape import one_line
    from bench.report.readme import readme_with_scoreboard
    from bench.report.render.page import ALL_FORMATS, MARKDOWN_ONLY
    from bench.report.terminal import show_verdicts
    from bench.store.files import write_whole
    from bench.store.replacing import locked
    from bench.store.run_folder import read_run

    # Everything is read first, so that bad input changes no file.
    runs = {path: read_run(path) for path in {p.resolve(): p for p in run_dirs}.values()}
    text = readme_with_scoreboard(readme, runs) if readme else ""
    board = out or (SCOREBOARD if len(runs) > 1 or about else None)
    try:
        opening = about.read_text("utf-8-sig") if about else ""
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"--about {about}: can't be read as UTF-8 text ({error}).") from None
    if out and out.exists() and not out.is_dir():
        raise BadInput(f"--out {out}: is a file. Name a folder for the scoreboard.")
    formats = MARKDOWN_ONLY if markdown_only else ALL_FORMATS
    if not pdf:
        formats -= {"pdf"}
    try:
        for place, target in enumerate(runs):
            others = scoreboard.run_links(runs, target)
            del others[place]
            if not others:
                show_verdicts(Console(), runs[target])
            back = scoreboard.folder_url(board, target) if board else ""
            with locked(target):  # read it again, as a run may have replaced the folder since
                page = write_report(target, read_run(target), others, formats, back)
            typer.echo(f"Report: {page}")
        if board:
            target = board
            typer.echo(f"Scoreboard: {scoreboard.write_scoreboard(board, runs, formats, opening)}")
        if readme:
            target = readme
            write_whole(readme, text.encode())
            typer.echo(f"Rewrote the scoreboard in {readme}")
    except OSError as error:
        raise BadInput(f"{target}: can't be written ({error.strerror}).") from None
    if unlike := scoreboard.differences(runs):
        typer.echo("\n  ".join([f"{scoreboard.NOT_COMPARABLE}.", *map(one_line, unlike)]))

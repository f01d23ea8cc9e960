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
    pdf: Annotated[bool, typer.Option(help="Keep each figure as a PDF beside its PNG.")] = True,
) -> None:
    """Rebuild a report from stored results. Several runs also give one scoreboard."""
    from rich.console import Console

    from bench.report.build import write_report
    from bench.report.escape import one_line
    from bench.report.readme import readme_with_scoreboard
    from bench.report.scoreboard import differences, listed_runs, write_scoreboard
    from bench.report.terminal import show_verdicts
    from bench.store.run_folder import read_run

    # Everything is read first, so that bad input changes no file.
    runs = {path: read_run(path) for path in {p.resolve(): p for p in run_dirs}.values()}
    text = readme_with_scoreboard(readme, runs) if readme else ""
    if out and out.exists() and not out.is_dir():
        raise BadInput(f"--out {out}: is a file. Name a folder for the scoreboard.")
    try:
        for at, (folder, run) in enumerate(runs.items()):
            others = listed_runs(runs, folder)
            del others[at]
            if not others:
                show_verdicts(Console(), run)
            typer.echo(f"Report: {write_report(folder, run, others, pdf=pdf)}")
        if len(runs) > 1 or out:
            typer.echo(f"Scoreboard: {write_scoreboard(out or SCOREBOARD, runs)}")
        if readme:
            readme.write_bytes(text.encode())
            typer.echo(f"Rewrote the scoreboard in {readme}")
    except OSError as error:
        place = Path(error.filename).parent if error.filename else "the report"
        raise BadInput(f"{place}: can't be written ({error.strerror}).") from None
    if unlike := differences(listed_runs(runs, Path())):
        lines = ["These runs are not directly comparable.", *map(one_line, unlike)]
        typer.echo("\n  ".join(lines))

"""`bench report`: rebuild reports from run folders, and gather several into a scoreboard."""

from pathlib import Path
from typing import Annotated

import typer


def report(
    run_dirs: Annotated[list[Path], typer.Argument(metavar="RUN_DIR...")],
) -> None:
    """Rebuild a run's report from its stored results."""
    from bench.report.build import write_report
    from bench.store.run_folder import read_run

    for folder in run_dirs:
        typer.echo(f"Report: {write_report(folder, read_run(folder))}")

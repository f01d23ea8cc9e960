"""`bench verify`: check a submitted run folder by training one of its seeds again."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from bench.cli import options
from bench.errors import BadInput
from bench.imports import importing


def verify(
    run_dir: Annotated[Path, typer.Argument(help="The run folder that someone submitted.")],
    run_code: Annotated[
        bool, typer.Option("--run-code", help="Agree to run the folder's code. It is required.")
    ] = False,
    model: Annotated[
        str | None, typer.Option(help="The model to train again. By default it is a new one.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="The seed to train again. By default it is drawn at random.")
    ] = None,
    data_dir: options.DataDir = None,
    device: options.Device = "auto",
    address: options.Address = None,
    inline: options.Inline = False,
) -> None:
    """Check a run folder by training one of its seeds again. This RUNS the folder's code."""
    folder = run_dir.expanduser()
    if not run_code:
        raise BadInput(
            f"verifying runs the code that {folder} holds or names, with all your rights. Read its "
            "suite.yaml and sources/, or use a machine that you can throw away. Then add "
            "--run-code."
        )
    with importing():
        from bench.report.escape import one_line
        from bench.report.live import Display
        from bench.runner import verify as verifying
        from bench.runner.settings import read_settings

    display = Display(Console())
    options.prepare_process(inline)
    settings = read_settings("", data_dir, device, address, inline=inline)
    found = verifying.verify(folder, model, seed, settings, display)
    table = Table(Column("Score", overflow="fold"), "Submitted", "Here", "May differ by")
    for name, score in found.scores.items():
        numbers = (f"{x:.4f}" for x in (score.first, score.second, score.allowed))
        table.add_row(Text(one_line(name)), *numbers, style=None if score.holds else "red")
    if found.scores:
        display.console.print(table)
    for fault in found.faults:
        display.say(one_line(f"Not verified: {fault}."), "red")
    if found.faults:
        raise typer.Exit(1)
    how = (
        "gave the same weights, bit for bit"
        if found.identical
        else "gave other weights, as other hardware does, and scores within the noise of training"
    )
    display.say(
        f"Verified: the results follow from the readings, and {found.trial} {how}.", "green"
    )

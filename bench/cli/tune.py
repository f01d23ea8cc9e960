"""`bench tune`."""

import math
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table
from rich.text import Text

from bench.cli import options
from bench.errors import BadInput

GRID = (0.001, 0.003, 0.01, 0.03)


def tune(
    suite: options.Suite,
    rates: Annotated[
        list[float] | None, typer.Option("--lr", help=f"A rate to try. Repeatable. Default: {GRID}")
    ] = None,
    profile: options.Profile = None,
    out: options.Out = Path("results"),
    seeds: Annotated[int, typer.Option(help="Seeds for each model and rate.")] = 2,
    first_seed: options.FirstSeed = None,
    data_dir: options.DataDir = None,
    device: options.Device = "auto",
    address: options.Address = None,
    sets: options.Sets = None,
    inline: options.Inline = False,
) -> None:
    """Try one grid of learning rates on every model, scored on validation data alone."""
    grid = sorted(set(rates or GRID))
    if not all(0 < rate < math.inf for rate in grid):
        raise BadInput("--lr: a learning rate is a number above 0.")
    with options.resumable():
        from bench.runner import tune as tuning
        from bench.runner.session import Session
        from bench.suite.file import open_suite

        session = Session(out, data_dir, device, address, inline)
        file = open_suite(suite, profile, sets or (), seeds, first_seed)
        found = tuning.tune(file, session, grid)
    table = Table("Model", *(f"{rate:g}" for rate in grid), "Best", title="Validation accuracy")
    for model, accuracies in found.items():
        cells = ("failed" if value is None else f"{value:.2%}" for value in accuracies.values())
        table.add_row(Text(model), *cells, str(tuning.best_rate(accuracies) or "none"))
    session.display.console.print(table)
    session.display.say("Give each model its rate in the suite: `train: {lr: ...}, tuned: true`.")
    if any(None in accuracies.values() for accuracies in found.values()):
        raise typer.Exit(1)

"""`bench tune`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table
from rich.text import Text

from bench.cli import options
from bench.errors import BadInput

if TYPE_CHECKING:
    from bench.runner.tune import Tuning


def tune(
    suite: options.Suite,
    rates: Annotated[
        list[float] | None,
        typer.Option("--lr", help="A rate to start from. Repeatable. Default: 0.001 to 0.03."),
    ] = None,
    models: Annotated[
        list[str] | None, typer.Option("--model", help="Tune this model alone. Repeatable.")
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Save the choices beside the suite, for `bench run`.")
    ] = False,
    profile: options.Profile = None,
    out: options.Out = Path("results"),
    seeds: Annotated[int, typer.Option(help="Seeds for each candidate.")] = 2,
    first_seed: options.FirstSeed = None,
    data_dir: options.DataDir = None,
    device: options.Device = "auto",
    address: options.Address = None,
    sets: options.Sets = None,
    inline: options.Inline = False,
) -> None:
    """Choose a point of each model's grid, or else its learning rate, on validation data alone."""
    if not all(0 < rate < math.inf for rate in rates or ()):
        raise BadInput("--lr: a learning rate is a number above 0.")
    with options.resumable():
        from bench.runner import tune as tuning
        from bench.runner.session import Session
        from bench.suite.choices import read_choices, write_choices
        from bench.suite.file import open_suite

        session = Session(out, data_dir, device, address, inline)
        file = open_suite(suite, profile, sets or (), seeds, first_seed)
        if write:
            if Path(__file__).resolve().parents[1] in file.files[-1].parents:
                raise BadInput(
                    f"--write: {suite} is part of the installed package. Tune a suite of your "
                    f"own that says `extends: {file.files[-1].stem}`."
                )
            read_choices(file.files[-1])
            session.require_writable(file.files[-1].parent, "--write")
        found = tuning.tune(file, session, rates or (), models or ())
    for table in _tables(found):
        session.display.console.print(table)
    if write and found.choices:
        path = write_choices(file.files[-1], found.choices)
        session.display.say(f"Saved in {path}. From now on `bench run` uses these choices.")
    elif found.choices:
        session.display.say("To use these choices, repeat this with --write. Nothing trains again.")
    asked = [*rates] if rates else tuning.RATES  # a rate past the edge may well fail
    if len(found.choices) < len(found.tried) or any(
        one.value is None and (len(one.point) > 1 or one.point.get("train.lr", asked[0]) in asked)
        for tried in found.tried.values()
        for one in tried
    ):
        raise typer.Exit(1)


def _tables(found: "Tuning") -> list[Table]:
    """One for the models that tried rates alone, and one for each grid."""
    from bench.suite.grid import RATE, shown

    def score(accuracy: float | None) -> str:
        return "failed" if accuracy is None else f"{accuracy:.2%}"

    def table(title: str, *headings: str) -> Table:
        return Table(*(Column(Text(h), overflow="fold") for h in headings), title=Text(title))

    best = {choice.model: choice.values for choice in found.choices}
    by_rate = {m: tried for m, tried in found.tried.items() if [*tried[0].point] == [RATE]}
    rates = sorted({float(one.point[RATE]) for tried in by_rate.values() for one in tried})
    tables = [table("Validation accuracy", "Model", *(f"{rate:g}" for rate in rates), "Best")]
    for model, tried in by_rate.items():
        cells = {float(one.point[RATE]): score(one.value) for one in tried}
        chosen = shown(best[model][RATE]) if model in best else "none"
        tables[0].add_row(Text(model), *(cells.get(rate, "") for rate in rates), chosen)
    for model, tried in found.tried.items():
        if model not in by_rate:
            tables.append(table(model, *tried[0].point, "Validation accuracy", "Best"))
            for one in tried:
                values = (Text(shown(value)) for value in one.point.values())
                tables[-1].add_row(*values, score(one.value), "*" * (one.point == best.get(model)))
    return tables[0 if by_rate else 1 :]

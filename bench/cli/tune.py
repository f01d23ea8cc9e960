"""`bench tune`: read the options, and call `bench.runner.tuning.api`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from bench.cli import options


def tune(
    suite: options.Suite,
    learning_rates: Annotated[
        list[float] | None,
        typer.Option(
            "--lr",
            help="A learning rate to try. Repeatable. Default: 0.001 to 0.03, or 0.00003 to 0.001 "
            "for a pretrained model.",
        ),
    ] = None,
    models: Annotated[
        list[str] | None, typer.Option("--model", help="Tune this model alone. Repeatable.")
    ] = None,
    claims: Annotated[
        list[str] | None,
        typer.Option("--claim", help="Choose by the metric of this claim. Repeatable."),
    ] = None,
    metric: Annotated[
        str | None, typer.Option(help="Choose by this metric, written as NAME or NAME/LAYER.")
    ] = None,
    under: Annotated[
        str | None, typer.Option(help="The condition for --metric. Default: clean.")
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
    """Choose a point of each model's grid, or else its learning rate, on validation images."""
    with options.resumable():
        from bench.report.live import Display
        from bench.runner.settings import read_settings
        from bench.runner.tuning.api import tune_suite
        from bench.runner.tuning.tune import Request
        from bench.suite.file import open_suite

        options.prepare_process(inline)
        settings = read_settings(out, data_dir, device, address, inline=inline)
        file = open_suite(suite, profile, sets or (), seeds, first_seed)
        display = Display(Console())
        request = Request(learning_rates or (), models or (), claims or (), metric, under)
        found = tune_suite(file, request, settings, display, write=write)
    if found.saved:
        display.say(f"Saved in {found.saved}. `bench run` now uses these choices.")
    elif found.choices:
        display.say("To use these choices, repeat this with --write. Nothing trains again.")
    if found.failed:
        raise typer.Exit(1)

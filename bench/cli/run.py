"""`bench run`: read the options, and call the run loop in `bench.runner.api`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from bench.cli import options
from bench.imports import importing


def run(
    suite: options.Suite,
    profile: options.Profile = None,
    out: options.Out = Path("results"),
    seeds: options.Seeds = None,
    first_seed: options.FirstSeed = None,
    data_dir: options.DataDir = None,
    device: options.Device = "auto",
    address: options.Address = None,
    sets: options.Sets = None,
    reference: Annotated[
        list[str] | None,
        typer.Option(metavar="RUN_DIR", help="Use the trials of another run folder. Repeatable."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the plan and its estimated time. Train nothing.")
    ] = False,
    force: Annotated[
        bool,
        typer.Option("--force", help="Train stored trials again. Earlier runs keep their models."),
    ] = False,
    inline: options.Inline = False,
    log: Annotated[
        str | None, typer.Option(help="tensorboard: write learning curves into the run folder.")
    ] = None,
) -> None:
    """Train, measure, test the claims, and write the report."""
    with options.resumable():
        from bench.suite.file import open_suite

        # A mistake in the suite is refused at once, before the slow import of torch.
        file = open_suite(suite, profile, sets or (), options.seed_counts(seeds), first_seed)

        with importing():
            from bench.report.live import Display
            from bench.runner.api import run_suite
            from bench.runner.preview import preview
            from bench.runner.settings import read_settings

        options.prepare_process(inline)
        settings = read_settings(out, data_dir, device, address, inline=inline, reference=reference)
        if dry_run:
            preview(file, settings, Display(Console()), force=force)
        elif run_suite(file, settings, Display(Console()), force=force, log=log).failures:
            raise typer.Exit(1)

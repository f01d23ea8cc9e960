"""`bench check`: test one plug-in without training it."""

from typing import Annotated

import typer
from rich.console import Console

from bench.cli import options


def check(
    ref: Annotated[str, typer.Argument(help="file.py:Name, package.module:Name or a built-in.")],
    kind: Annotated[
        str | None,
        typer.Option(
            help="model, routing, backbone, perturbation, dataset or metric. By default, the "
            "signature decides."
        ),
    ] = None,
    sets: Annotated[
        list[str] | None, typer.Option("--set", help="An option, as in iterations=5. Repeatable.")
    ] = None,
    data_dir: options.DataDir = None,
    shape: Annotated[
        str, typer.Option(help="The channels, height and width of an image.")
    ] = "1x40x40",
    classes: Annotated[int, typer.Option(help="The number of classes.")] = 10,
) -> None:
    """Test in a few seconds that a plug-in works as bench expects."""
    from bench.tools.plugins import check as contract
    from bench.tools.plugins.outcomes import show_outcomes
    from bench.tools.plugins.sample_data import sample_data
    from bench.trial.process import keep_freed_memory

    keep_freed_memory()
    found, data = contract.find(ref, kind, sets or ()), sample_data(shape, classes)
    outcomes = show_outcomes(Console(), found, contract.check(found, data_dir, data))
    if any(outcome.status == "failed" for outcome in outcomes):
        raise typer.Exit(1)

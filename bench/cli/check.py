"""`bench check`."""

from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from bench.cli import options


def check(
    ref: Annotated[str, typer.Argument(help="file.py:Name, package.module:Name or a built-in.")],
    kind: Annotated[
        str | None,
        typer.Option(
            help="model, routing, backbone, perturbation, dataset or metric, if its signature "
            "doesn't tell."
        ),
    ] = None,
    sets: Annotated[
        list[str] | None, typer.Option("--set", help="An option, as in iterations=5. Repeatable.")
    ] = None,
    data_dir: options.DataDir = None,
    shape: Annotated[str, typer.Option(help="Of an image: channels, height, width.")] = "1x40x40",
    classes: Annotated[int, typer.Option(help="How many classes there are.")] = 10,
) -> None:
    """Test a plug-in against the contract, in seconds."""
    from bench.tools.plugins import check as contract
    from bench.tools.plugins.sample_data import sample_data
    from bench.trial.process import keep_freed_memory

    keep_freed_memory()
    found, console = contract.find(ref, kind, sets or ()), Console(soft_wrap=True)
    data = sample_data(shape, classes)
    console.print(Text(f"{found}, as a {found.kind}", "bold"))
    failed = []
    for outcome in contract.check(found, data_dir, data):
        console.print(outcome)
        if outcome.status == "failed":
            failed.append(outcome.check)
    console.print(Text(f"Failed: {'; '.join(failed)}." if failed else "It keeps the contract."))
    if failed:
        raise typer.Exit(1)

"""`bench check`."""

from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from bench.cli import options

COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


def check(
    ref: Annotated[str, typer.Argument(help="file.py:Name, package.module:Name or a built-in.")],
    kind: Annotated[
        str | None,
        typer.Option(
            help="model, routing, perturbation or dataset, if its signature doesn't tell."
        ),
    ] = None,
    sets: Annotated[
        list[str] | None, typer.Option("--set", help="An option, as in iterations=5. Repeatable.")
    ] = None,
    data_dir: options.DataDir = None,
) -> None:
    """Test a plug-in against the contract, in seconds."""
    from bench.plugins import check as contract
    from bench.trial.process import keep_freed_memory

    keep_freed_memory()
    found, console = contract.find(ref, kind, sets or ()), Console(soft_wrap=True)
    console.print(Text(f"{found}, as a {found.kind}", "bold"))
    failed = []
    for outcome in contract.check(found, data_dir):
        detail = f": {outcome.detail}" if outcome.detail else ""
        status = (f"  {outcome.status:8}", COLOURS[outcome.status])
        console.print(Text.assemble(status, outcome.check, detail))
        if outcome.status == "failed":
            failed.append(outcome.check)
    console.print(Text(f"Failed: {'; '.join(failed)}." if failed else "It keeps the contract."))
    if failed:
        raise typer.Exit(1)

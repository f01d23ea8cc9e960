"""What the commands that train have in common."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

Suite = Annotated[str, Argument(help="A suite's path, or the name of a shipped one.")]
Profile = Annotated[str | None, Option(help="smoke, quick (the default), full, paper or your own.")]
Out = Annotated[Path, Option(help="Where run folders and the store go.")]
Seeds = Annotated[int | None, Option(help="Seeds for each model and regime.")]
DataDir = Annotated[Path | None, Option(envvar="BENCH_DATA_DIR", help="Where the datasets are.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
Address = Annotated[str | None, Option(help="A Ray cluster: the head's host:port, or auto.")]
Sets = Annotated[
    list[str] | None, Option("--set", help="Change a key, as in train.epochs=1. Repeatable.")
]
Inline = Annotated[bool, Option("--inline", help="Run in this process, without Ray.")]


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        again = " without --force" if "--force" in sys.argv else ""
        print(
            f"\nStopped. Finished trials and epochs are stored: run the same command{again} to "
            "go on.",
            file=sys.stderr,
        )
        raise typer.Exit(130) from None

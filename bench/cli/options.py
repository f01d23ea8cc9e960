"""The options and the error handling that several commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bench.errors import BadInput

Suite = Annotated[str, Argument(help="A suite's path, or the name of a shipped one.")]
Profile = Annotated[str | None, Option(help="smoke, quick (the default), full, paper or your own.")]
Out = Annotated[Path, Option(help="Where run folders and the store go.")]
Seeds = Annotated[
    str | None, Option(help="Seeds for each model and regime. With 5,10,20, open claims get more.")
]
FirstSeed = Annotated[int | None, Option(help="Start from this seed, for a fresh set of trials.")]
DataDir = Annotated[Path | None, Option(envvar="BENCH_DATA_DIR", help="Where the datasets are.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
Address = Annotated[str | None, Option(help="A Ray cluster: the head's host:port, or auto.")]
Sets = Annotated[
    list[str] | None,
    Option("--set", help="Change a key of the suite, as in train.epochs=1. Repeatable."),
]
Inline = Annotated[bool, Option("--inline", help="Run in this process, without Ray.")]


def seed_counts(typed: str | None) -> list[int] | None:
    """Parse the value of `--seeds`."""
    try:
        return None if typed is None else [int(part) for part in typed.strip("[] ").split(",")]
    except ValueError:
        raise BadInput(f"--seeds {typed}: expected a number, or several, as in 5,10,20.") from None


def prepare_process(inline: bool) -> None:
    """Set a command's own process up for training, if that is where trials run."""
    if inline:
        from bench.trial.process import keep_freed_memory

        keep_freed_memory()


@contextmanager
def resumable() -> Iterator[None]:
    """Turn Ctrl-C or SIGTERM into exit status 130, and say how to resume."""
    try:
        yield
    except KeyboardInterrupt:
        again = " without --force" if "--force" in sys.argv else ""
        print(
            f"\nStopped. Finished trials and epochs are stored. To resume, run the same "
            f"command{again}.",
            file=sys.stderr,
        )
        raise typer.Exit(130) from None

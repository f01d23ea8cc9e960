"""`bench new`: write a plug-in to start from."""

from pathlib import Path
from typing import Annotated

import typer


def new(
    kind: Annotated[str, typer.Argument(help="routing, model, metric, perturbation or dataset.")],
    name: Annotated[str, typer.Argument(help="The name for the files NAME.py and NAME.yaml.")],
) -> None:
    """Write a working plug-in, and a suite that compares it with the baselines."""
    from bench.tools.plugins.scaffold import NETWORKS, scaffold

    plugin, defined, suite = scaffold(kind.lower(), name, Path())
    print(f"Wrote {plugin} and {suite}. Edit {plugin}, then:")
    print(f"  bench check {plugin}:{defined}")
    if kind.lower() in NETWORKS:
        print(f"  bench tune {suite} --write  # optional, but its rivals have been tuned")
    print(f"  bench run {suite}")

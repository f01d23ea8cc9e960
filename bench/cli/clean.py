"""`bench clean`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bench.cli import options
from bench.errors import BadInput
from bench.memory import in_units

TITLES = {
    "trained": "Trained models",
    "checkpoint": "Checkpoints",
    "measured": "Readings",
    "alias": "Links to older keys",
    "shown": "Answers shown",
}


def clean(
    out: options.Out = Path("results"),
    unused: Annotated[
        bool, typer.Option("--unused", help="Remove what no run folder under --out refers to.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Remove nothing.")] = False,
) -> None:
    """Show what the store holds, or remove what no run needs."""
    from bench.store.leases import alone_in
    from bench.store.records import STORE
    from bench.store.usage import usage

    out, console, removing = out.expanduser(), Console(soft_wrap=True), unused and not dry_run
    if not (out / STORE).is_dir():
        raise BadInput(
            f"--out {out}: it has no {STORE}. Name the folder that `bench run` wrote to."
        )
    with alone_in(out / STORE) if removing else nullcontext():
        found = usage(out)
        table = Table("", "In use", "Size", "Unused", "Size", title=Text(str(out / STORE)))
        for kind in found.used:
            if found.used[kind] or found.unused[kind]:
                table.add_row(TITLES[kind], *_tally(found.used[kind]), *_tally(found.unused[kind]))
        console.print(table)
        spare = [path for paths in found.unused.values() for path in paths]
        count, size = _tally(spare)
        for path in spare if removing else ():
            path.unlink()
    for folder in found.vague:
        text = f"{folder} doesn't name its readings, so all are kept. Running it again mends that."
        console.print(Text(text))
    runs = f"{len(found.runs)} run folder{'s' * (len(found.runs) != 1)}"
    verb = "Removed" if removing else "`bench clean --unused` would remove"
    console.print(Text(f"Found {runs}. {verb} {count} records, {size}."))


def _tally(paths: list[Path]) -> tuple[str, str]:
    return f"{len(paths):,}", in_units(sum(path.stat().st_size for path in paths if path.exists()))

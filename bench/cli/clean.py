"""`bench clean`: show what the store holds, or remove what no run needs."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bench.cli import options
from bench.errors import BadInput
from bench.memory import in_units

if TYPE_CHECKING:
    from bench.store.records import Store
    from bench.store.usage import Records

KINDS = {
    "trained": "Trained models",
    "checkpoint": "Checkpoints",
    "measured": "Readings",
    "alias": "Links to older keys",
    "fingerprint": "Plug-ins' fingerprints",
    "shown": "Answers shown",
    "started": "Lists of started trials",
}
USERS = {"latest": "In use", "earlier": "Earlier runs", "stopped": "Stopped runs", None: "Unused"}


def clean(
    out: options.Out = Path("results"),
    unused: Annotated[
        bool, typer.Option("--unused", help="Remove what no run under --out refers to.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Remove nothing.")] = False,
    earlier: Annotated[
        bool, typer.Option("--earlier", help="As --unused, and delete the earlier runs first.")
    ] = False,
    stopped: Annotated[
        bool, typer.Option("--stopped", help="As --unused, and give up stopped and failed runs.")
    ] = False,
) -> None:
    """Show what the store holds, or remove what no run needs."""
    from bench.store.leases import alone_in
    from bench.store.records import STORE, Store
    from bench.store.replacing import remove_run
    from bench.store.usage import run_folders, usage

    out, console = out.expanduser(), Console(soft_wrap=True)
    store, removing = Store(out / STORE), (unused or earlier or stopped) and not dry_run
    if not store.root.is_dir():
        raise BadInput(
            f"--out {out}: it has no {STORE}. Name the folder that `bench run` wrote to."
        )
    with alone_in(store.root) if removing else nullcontext():
        latest, older = run_folders(out)
        found = usage(store, latest, [] if earlier else older, stopped=not stopped)
        table = Table("", *(USERS[user] for user in found), title=Text(str(store.root)))
        for kind, title in KINDS.items():
            row = [
                {record for record in records if record[0] == kind} for records in found.values()
            ]
            if any(row):
                table.add_row(title, *(_amount(store, records) for records in row))
        console.print(table)
        spare = f"unused records: {_amount(store, found[None])}"
        if earlier:
            spare += f", and earlier runs: {len(older)}"
        if removing:
            for folder in older if earlier else ():
                remove_run(folder)
            for kind, key in found[None]:
                store.drop(kind, key)
            for half_written in store.root.glob("*/*/.*.draft"):
                half_written.unlink()
    console.print(f"Run folders: {len(latest)}, and {len(older)} earlier.")
    command = "That" if unused or earlier or stopped else "`bench clean --unused`"
    console.print(Text(f"Removed {spare}." if removing else f"{command} would remove {spare}."))
    for user in ("earlier", "stopped"):
        if found[user]:
            console.print(f"To remove what only {user} runs need, use `bench clean --{user}`.")


def _amount(store: "Store", records: "Records") -> str:
    """Return the number of records and their size: `12 (3.4 MB)`."""
    paths = [store.path(kind, key) for kind, key in records]
    size = sum(path.stat().st_size for path in paths if path.exists())
    return f"{len(paths):,} ({in_units(size)})" if paths else "0"

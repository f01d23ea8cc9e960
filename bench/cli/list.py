"""`bench list`: show what is built in."""

from rich.console import Console
from rich.table import Table
from rich.text import Text


def list_all() -> None:
    """Show the shipped suites and everything built in, with options and defaults."""
    from bench.tools.plugins.catalogue import catalogue

    console = Console()
    for title, items in catalogue().items():
        table = Table.grid(padding=(0, 2), pad_edge=True)
        table.add_column(style="cyan", no_wrap=True, min_width=18)
        for item in items:
            options = "".join(f"\n  {option}" for option in item.options)
            table.add_row(item.name, Text.assemble(item.about, (options, "dim")))
        console.print(Text(title, "bold"), table, "")

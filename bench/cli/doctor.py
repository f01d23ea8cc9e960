"""`bench doctor`: test this machine's CPU and GPUs."""

import json
from dataclasses import asdict
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from bench.cli import options


def doctor(
    device: options.Device = "auto",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of text.")] = False,
) -> None:
    """Test that this machine computes the built-in models correctly, and time them."""
    from bench.tools.doctor.examine import WAYS_OUT, devices_for, examine
    from bench.tools.doctor.machine import describe

    console, devices = Console(soft_wrap=True, quiet=as_json), devices_for(device.lower())
    machine, checks = describe(), []
    for name, value in machine.items():
        title = "GPUs" if name == "gpus" else name.capitalize()
        console.print(Text.assemble((f"{title:11}", "bold"), str(value)))
    for where in devices:
        console.print(f"\nOn {where}", style="bold")
        for outcome in examine(where):
            console.print(outcome)
            checks.append({"device": where.type, **asdict(outcome)})
    failed = [check for check in checks if check["status"] == "failed"]
    advice = " ".join(dict.fromkeys(WAYS_OUT[check["device"]] for check in failed))
    names = "; ".join(f"{check['check']} on {check['device']}" for check in failed)
    console.print(Text(f"\nFailed: {names}.\n{advice}" if failed else "\nAll is well."))
    if as_json:
        found = {"format": 1, "ok": not failed, "machine": machine, "checks": checks}
        print(json.dumps(found | {"advice": advice}, indent=2))
    if failed:
        raise typer.Exit(1)

"""Run the speed comparison, and show it as a table."""

from dataclasses import asdict
from typing import Any

import torch
from rich import box
from rich.table import Table

from bench.tools.speed.memory import peak_memory
from bench.tools.speed.timing import Race, matmul_speed, time_alternately
from bench.tools.speed.workload import SIDES, Setup, Workload, nominal_flops
from bench.trial.devices import device_name


def measure(setup: Setup, rounds: int, memory: bool) -> dict[str, Any]:
    """Time both sides in this process, which keeps the setup's allocator afterwards."""
    with setup.applied():
        result = _times(setup, rounds)
    result["peak_bytes"] = {side: peak_memory(side, setup) if memory else None for side in SIDES}
    return result


def _times(setup: Setup, rounds: int) -> dict[str, Any]:
    device = torch.device(setup.device)
    works = [Workload(side, setup) for side in SIDES]
    peak = matmul_speed(device)
    result: dict[str, Any] = {
        "format": 1,
        **asdict(setup),
        "rounds": rounds,
        "processor": device_name(device),
        "torch": torch.__version__,
        "product_gflops": peak / 1e9,
    }
    phases = {"training": [w.train for w in works], "inference": [w.infer for w in works]}
    for (phase, steps), flops in zip(phases.items(), nominal_flops(setup), strict=True):
        tuned, textbook = time_alternately(steps, rounds, device)
        race = asdict(Race.of(tuned, textbook, setup.batch))
        shares = {side: race[side] / setup.batch * flops / peak for side in SIDES}
        result[phase] = {**race, "share_of_product_rate": shares}
    return result


def tabulate(result: dict[str, Any]) -> Table:
    """Lay the result of `measure` out for a terminal."""
    title = (
        "{size} CapsNet, {canvas}×{canvas}, batch {batch}, float32\n"
        "{processor}, threads: {threads}, {allocator} allocator"
    ).format(**result, allocator="memory-keeping" if result["keep_memory"] else "default")
    caption = (
        f"Median of {result['rounds']} rounds (range). Matrix products run at "
        f"{result['product_gflops']:.0f} GFLOP/s here. The shares count the FLOPs of the plain "
        "path, so a side that skips some can pass 100%."
    )
    table = Table("", title=title, caption=caption, box=box.SIMPLE_HEAD)
    for heading in ("Tuned", "Textbook", "Ratio"):
        table.add_column(heading, justify="right")
    for phase in ("training", "inference"):
        race = result[phase]
        ratio = "{ratio:.1f}× ({low:.1f} to {high:.1f})".format(**race)
        table.add_row(f"{phase.title()}, images/s", *(f"{race[s]:,.0f}" for s in SIDES), ratio)
        shares = race["share_of_product_rate"]
        table.add_row("  share of matmul speed", *(f"{shares[side]:.0%}" for side in SIDES))
    peaks = [result["peak_bytes"][side] for side in SIDES]
    if None not in peaks:
        sizes = (f"{peak / 1e6:,.0f}" for peak in peaks)
        table.add_row("Peak memory, MB", *sizes, f"{peaks[0] / peaks[1]:.2f}×")
    return table

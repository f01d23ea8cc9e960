"""`bench speed`: time the fast CapsNet against a textbook implementation."""

import json
from typing import Annotated

import typer
from rich.console import Console

from bench.errors import BadInput, unknown

# Each size's canvas and batch: the paper's own, and those of the shipped suites.
USUAL = {"tiny": (40, 64), "compact": (40, 64), "paper": (28, 128)}
DEVICES = ("auto", "cpu", "cuda")
ALLOCATORS = ("keep", "default")


def speed(
    size: Annotated[str, typer.Option(help="tiny, compact or paper.")] = "paper",
    batch: Annotated[
        int | None, typer.Option(help="Images in a batch: 128 for paper, otherwise 64.")
    ] = None,
    canvas: Annotated[
        int | None, typer.Option(help="Image width and height: 28 for paper, otherwise 40.")
    ] = None,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
    threads: Annotated[
        int | None, typer.Option(help="CPU threads. Default: one for each core.")
    ] = None,
    rounds: Annotated[int, typer.Option(help="How many times each implementation is timed.")] = 5,
    allocator: Annotated[
        str,
        typer.Option(help="keep: reuse freed memory, as trials do. default: as in plain torch."),
    ] = "keep",
    memory: Annotated[bool, typer.Option(help="Also measure the peak memory of each.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Time our CapsNet, with its fast kernels, against a textbook implementation."""
    choices = (
        ("size", size, USUAL),
        ("device", device, DEVICES),
        ("allocator", allocator, ALLOCATORS),
    )
    problems = [f"--{key}: {unknown(key, v, known)}" for key, v, known in choices if v not in known]
    counts = {"batch": batch, "canvas": canvas, "threads": threads, "rounds": rounds}
    problems += [
        f"--{key} must be at least 1, not {count}."
        for key, count in counts.items()
        if count is not None and count < 1
    ]
    if problems:
        raise BadInput(*problems)

    from bench.cores import usable_cores
    from bench.tools.speed.measure import measure, tabulate
    from bench.tools.speed.workload import Setup
    from bench.trial.devices import require_device, usable_gpus
    from bench_models.capsnet import SIZES

    require_device(device)
    device = "cuda" if device != "cpu" and usable_gpus() else "cpu"
    canvas, batch = canvas or USUAL[size][0], batch or USUAL[size][1]
    try:
        SIZES[size].grid(canvas, canvas)
    except ValueError as error:
        raise BadInput(f"--canvas: {error}.") from None

    setup = Setup(size, canvas, batch, device, threads or usable_cores(), allocator == "keep")
    result = measure(setup, rounds, memory)
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        Console().print(tabulate(result))

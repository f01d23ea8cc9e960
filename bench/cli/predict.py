"""`bench predict`."""

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

MOST_SHOWN = 5


def predict(
    run_dir: Annotated[Path, typer.Argument(help="A folder such as results/robustness/quick.")],
    model: Annotated[str, typer.Argument(help="Its name in the suite, or model@regime.")],
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Image files.")],
    seed: Annotated[int | None, typer.Option(help="By default, the run's first seed.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every score.")] = False,
) -> None:
    """Classify each image with a model that a run trained."""
    from bench.report.escape import one_line
    from bench.runner.predict import predictions
    from bench.runner.result import load

    found = predictions(load(run_dir), model, images, seed)
    console, errors = Console(soft_wrap=True), Console(soft_wrap=True, stderr=True)
    for one in found:
        for note in one.notes:
            errors.print(Text(one_line(f"{one.image}: {note}"), "yellow"))
        if not as_json:
            best = sorted(one.scores.items(), key=lambda pair: -pair[1])[:MOST_SHOWN]
            scores = ", ".join(f"{name} {score:.3f}" for name, score in best)
            classes = ", ".join(one.found) or "no class"
            console.print(Text(one_line(f"{one.image}: {classes} (scores: {scores})")))
    if as_json:
        rows = [
            {"image": str(one.image), "class": one.best, "classes": one.found, "scores": one.scores}
            for one in found
        ]
        print(json.dumps({"format": 1, "model": model, "predictions": rows}, indent=2))

"""`bench tune`: read the options, call `bench.runner.tuning.tune`, and print its tables."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from bench.cli import options
from bench.errors import BadInput

if TYPE_CHECKING:
    from bench.runner.tuning.tune import Tuned


def tune(
    suite: options.Suite,
    learning_rates: Annotated[
        list[float] | None,
        typer.Option("--lr", help="A learning rate to try. Repeatable. Default: 0.001 to 0.03."),
    ] = None,
    models: Annotated[
        list[str] | None, typer.Option("--model", help="Tune this model alone. Repeatable.")
    ] = None,
    claims: Annotated[
        list[str] | None,
        typer.Option("--claim", help="Choose by the metric of this claim. Repeatable."),
    ] = None,
    metric: Annotated[
        str | None, typer.Option(help="Choose by this metric, written as NAME or NAME/LAYER.")
    ] = None,
    under: Annotated[
        str | None, typer.Option(help="The condition for --metric. Default: clean.")
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Save the choices beside the suite, for `bench run`.")
    ] = False,
    profile: options.Profile = None,
    out: options.Out = Path("results"),
    seeds: Annotated[int, typer.Option(help="Seeds for each candidate.")] = 2,
    first_seed: options.FirstSeed = None,
    data_dir: options.DataDir = None,
    device: options.Device = "auto",
    address: options.Address = None,
    sets: options.Sets = None,
    inline: options.Inline = False,
) -> None:
    """Choose a point of each model's grid, or else its learning rate, on validation images."""
    if not all(0 < lr < math.inf for lr in learning_rates or ()):
        raise BadInput("--lr: a learning rate is a number above 0.")
    with options.resumable():
        from bench.report.live import Display
        from bench.runner.settings import read_settings, require_writable
        from bench.runner.tuning import tune as tuning
        from bench.suite.choices import read_choices, write_choices
        from bench.suite.file import open_suite

        settings = read_settings(out, data_dir, device, address, inline=inline)
        file = open_suite(suite, profile, sets or (), seeds, first_seed)
        path, display = file.files[-1], Display(Console())
        if write:  # whatever would stop the saving is found before the training
            if Path(__file__).resolve().parents[1] in path.parents:
                raise BadInput(
                    f"--write: {suite} is part of the installed package. Tune a suite of your "
                    f"own that says `extends: {path.stem}`."
                )
            read_choices(path)
            require_writable(path.parent, "--write")
        request = tuning.Request(learning_rates or (), models or (), claims or (), metric, under)
        results = tuning.tune(file, request, settings, display)
    for tuned in results:
        display.console.print(_table(tuned))
        for note in _notes(tuned):
            display.say(note, "yellow", prose=True)
    choices = [tuned.choice for tuned in results if tuned.choice]
    if choices and write:
        display.say(f"Saved in {write_choices(path, choices)}. `bench run` now uses these choices.")
    elif choices:
        display.say("To use these choices, repeat this with --write. Nothing trains again.")
    if any(tuned.failed for tuned in results):
        raise typer.Exit(1)


def _table(tuned: "Tuned") -> Table:
    """Return one model's table, with a row for each candidate."""
    from bench.suite.grid import shown

    goals = [f"{goal.metric} under {goal.condition}" for goal in tuned.goals]
    headings = [*tuned.scores[0].settings, "accuracy", *goals, "best"]
    columns = [Column(Text(heading), overflow="fold") for heading in headings]
    table = Table(*columns, title=Text(f"{tuned.model}, on validation images"))
    for score in tuned.scores:
        cells = [shown(value) for value in score.settings.values()]
        cells.append("failed" if score.accuracy is None else f"{score.accuracy:.2%}")
        cells += [m.value(x) for m, x in zip(tuned.goals.values(), score.values, strict=True)]
        cells.append("*" if tuned.choice and tuned.choice.values == score.settings else "")
        table.add_row(*map(Text, cells))
    return table


def _notes(tuned: "Tuned") -> Iterator[str]:
    """Say where the choice was not made by the goals alone."""
    if not tuned.choice or not tuned.goals:
        return
    for place, goal in enumerate(tuned.goals):
        if all(score.values[place] is None for score in tuned.scores):
            yield f"{tuned.model} gives no {goal.metric} under {goal.condition}."
    if all(value is None for score in tuned.scores for value in score.values):
        yield f"{tuned.model} was therefore tuned by accuracy."
    elif len({score.learned for score in tuned.scores if score.accuracy is not None}) > 1:
        yield f"Candidates of {tuned.model} whose accuracy ended at chance could not win."

"""`bench.tune`, and the steps that it shares with the command: tune, show, and save the choices."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich.table import Column, Table
from rich.text import Text

from bench.errors import BadInput
from bench.report.live import Display
from bench.runner.calls import as_flags, called_from_python
from bench.runner.settings import Settings, read_settings, require_writable
from bench.runner.tuning import tune as tuning
from bench.runner.tuning.tune import Request, Tuned
from bench.suite.choices import read_choices, write_choices
from bench.suite.file import UNNAMED, SuiteFile, open_suite
from bench.suite.grid import shown


@dataclass(frozen=True)
class Tuning:
    """What `bench.tune` found."""

    searches: Sequence[Tuned]
    saved: Path | None
    """The file that holds the choices, if they were written."""

    @property
    def choices(self) -> dict[str, dict[str, Any]]:
        """The chosen values of each model, as in `{"cnn": {"train.lr": 0.01}}`."""
        return {one.model: one.choice.values for one in self.searches if one.choice}

    @property
    def scores(self) -> pd.DataFrame:
        """One row for each candidate, with its values on the validation images."""
        return pd.DataFrame(
            {"model": one.model, **score.settings, "accuracy": score.accuracy}
            | dict(zip(_goals(one), score.values, strict=True))
            | {"best": bool(one.choice and one.choice.values == score.settings)}
            for one in self.searches
            for score in one.scores
        )

    @property
    def failed(self) -> bool:
        """Whether any candidate that was asked for failed."""
        return any(one.failed for one in self.searches)

    def __repr__(self) -> str:
        return f"Tuning(choices={self.choices})"


def tune(
    suite: str | Path | Mapping[str, Any],
    profile: str | None = None,
    *,
    lr: float | Sequence[float] = (),
    model: str | Sequence[str] = (),
    claim: str | Sequence[str] = (),
    metric: str | None = None,
    under: str | None = None,
    write: bool = False,
    out: str | Path = "results",
    seeds: int = 2,
    first_seed: int | None = None,
    data_dir: str | Path | None = None,
    device: str = "auto",
    address: str | None = None,
    set: Sequence[str] | Mapping[str, Any] = (),
    inline: bool = False,
    quiet: bool = False,
) -> Tuning:
    """Choose a point of each model's grid, or else its learning rate, as `bench tune` does.

    With `write`, the choices are saved, and `bench.run` uses them from then on.
    """
    rates, models, claims = (np.ravel(np.array(x, object)).tolist() for x in (lr, model, claim))
    with called_from_python(quiet) as display:
        file = open_suite(suite, profile, as_flags(set), seeds, first_seed)
        settings = read_settings(out, data_dir, device, address, inline=inline)
        request = Request(rates, models, claims, metric, under)
        found = tune_suite(file, request, settings, display, write=write)
    if found.saved:
        display.say(f"Saved in {found.saved}. `bench.run` now uses these choices.")
    elif found.choices:
        display.say("To use these choices, repeat this with write=True. Nothing trains again.")
    return found


def tune_suite(
    file: SuiteFile, request: Request, settings: Settings, display: Display, *, write: bool
) -> Tuning:
    """Tune a suite, and print a table for each model. With `write`, save the choices."""
    if not all(isinstance(lr, Real) and 0 < float(lr) < math.inf for lr in request.learning_rates):
        raise BadInput("--lr: a learning rate is a number above 0.")
    if write:
        _require_savable(file)
    searches = tuning.tune(file, request, settings, display)
    for tuned in searches:
        display.console.print(_table(tuned))
        for note in _notes(tuned):
            display.say(note, "yellow", prose=True)
    choices = [tuned.choice for tuned in searches if tuned.choice]
    return Tuning(searches, write_choices(file.files[-1], choices) if choices and write else None)


def _require_savable(file: SuiteFile) -> None:
    """Find before the training whatever would stop the saving."""
    path = file.files[-1]
    if file.command.from_python and path.name == UNNAMED:
        raise BadInput(
            "write=True: the choices of a dict are saved under its name, and it has none. Add one, "
            'as in "name": "mine".'
        )
    if Path(__file__).resolve().parents[2] in path.parents:
        raise BadInput(
            f"--write: {file.source} is part of the installed package. Tune a suite of your "
            f"own that says `extends: {path.stem}`."
        )
    read_choices(path)
    require_writable(path.parent, "--write")


def _goals(tuned: Tuned) -> list[str]:
    return [f"{goal.metric} under {goal.condition}" for goal in tuned.goals]


def _table(tuned: Tuned) -> Table:
    """Return one model's table, with a row for each candidate."""
    headings = [*tuned.scores[0].settings, "accuracy", *_goals(tuned), "best"]
    columns = [Column(Text(heading), overflow="fold") for heading in headings]
    table = Table(*columns, title=Text(f"{tuned.model}, on validation images"))
    for score in tuned.scores:
        cells = [shown(value) for value in score.settings.values()]
        cells.append("failed" if score.accuracy is None else f"{score.accuracy:.2%}")
        cells += [m.value(x) for m, x in zip(tuned.goals.values(), score.values, strict=True)]
        cells.append("*" if tuned.choice and tuned.choice.values == score.settings else "")
        table.add_row(*map(Text, cells))
    return table


def _notes(tuned: Tuned) -> Iterator[str]:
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

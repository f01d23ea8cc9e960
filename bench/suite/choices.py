"""What `bench tune --write` chose, in a file beside the suite, and the models that follow from it.

A choice counts as tuning only for the very model, recipe and data that it was made on.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from bench.data.cut import Cut
from bench.errors import BadInput
from bench.fields import Positive
from bench.store.files import write_whole
from bench.store.records import digest
from bench.suite.grid import RATE, Point
from bench.suite.suite import Model, Regime


class Tried(BaseModel):
    point: Point
    accuracy: float | None  # the mean on validation data; None if a trial failed


class Choice(BaseModel):
    model: str
    profile: str
    setting: str  # a digest of all that it was tuned on
    offered: str  # and one of the grid, or else of the rate that the suite gave
    point: Point  # of the model's own grid
    lr: Positive | None  # where the rate was searched apart from that
    seeds: list[int]
    tried: list[Tried]

    @property
    def values(self) -> dict[str, Any]:
        return self.point | ({RATE: self.lr} if self.lr else {})


class _File(BaseModel):
    format: Literal[1]
    choices: list[Choice]


def choices_path(suite: Path) -> Path:
    return suite.with_suffix(".tuned.json")


def read_choices(suite: Path) -> list[Choice]:
    path = choices_path(suite)
    try:
        return _File.model_validate(json.loads(path.read_bytes())).choices
    except FileNotFoundError:
        return []
    except (OSError, ValueError, RecursionError) as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise BadInput(
            f"{path}: can't be read ({cause}). Remove it, and run `bench tune --write` again."
        ) from None


def write_choices(suite: Path, made: Sequence[Choice]) -> Path:
    """They replace earlier ones of the same model and profile. A choice takes one line."""
    new = {(choice.model, choice.profile) for choice in made}
    kept = [old for old in read_choices(suite) if (old.model, old.profile) not in new]
    lines = ",\n".join(choice.model_dump_json() for choice in [*kept, *made])
    write_whole(choices_path(suite), f'{{"format": 1, "choices": [\n{lines}\n]}}\n'.encode())
    return choices_path(suite)


def digests(members: Mapping[str, Model], regimes: Mapping[str, Regime]) -> tuple[str, str]:
    """A choice's `setting` and `offered`, for the points of one model under its first regime."""
    first = next(iter(members))
    regime = next((regime for regime in regimes.values() if first in regime.recipes), None)
    if regime is None:
        return "", ""
    trained = [
        (model.ref.identity, regime.recipes[name].model_dump(exclude_defaults=True))
        for name, model in members.items()
    ]
    steps = [(step.perturbation.identity, step.level) for step in regime.augment]
    cut = {k: v for k, v in vars(regime.data.cut).items() if v != vars(Cut())[k]}
    offered = [model.point for model in members.values()] if members[first].point else None
    setting = digest(trained, steps, regime.data.ref.identity, cut)
    return setting, digest(offered or regime.recipes[first].lr)


def by_family(models: Mapping[str, Model]) -> dict[str, dict[str, Model]]:
    """Under each name that the suite wrote, the points of its grid, or the model itself."""
    families: dict[str, dict[str, Model]] = {}
    for name, model in models.items():
        families.setdefault(model.family, {})[name] = model
    return families


def with_choices(
    models: Mapping[str, Model], regimes: Mapping[str, Regime], files: Sequence[Path], profile: str
) -> tuple[dict[str, Model], dict[str, Regime]]:
    """`files` are the suite's parents, which lend only choices that still hold, and then itself."""
    saved = [read_choices(path)[::-1] for path in reversed(files)]
    kept: dict[str, Model] = {}
    sources: dict[str, tuple[str, float | None]] = {}  # whose recipe each takes, at which rate
    for family, members in by_family(models).items():
        setting, offered = digests(members, regimes)
        gridded = family not in members
        exact = [choice for file in saved for choice in file if choice.setting == setting]
        outdated = [
            choice
            for choice in sorted(saved[0], key=lambda choice: choice.profile != profile)
            if (choice.model, choice.offered) == (family, offered)
            and (gridded or choice.profile == profile)
        ]
        exact.sort(key=lambda choice: choice.model != family)
        fitting = (
            (c, n) for c in exact + outdated for n, m in members.items() if m.point == c.point
        )
        if found := next(fitting, None):
            choice, name = found
            kept[family] = replace(members[name], point={}, chosen=choice.values, tuned=bool(exact))
            sources[family] = name, choice.lr
        else:
            kept |= members
            sources |= {name: (name, None) for name in members}

    def following(regime: Regime) -> Regime:
        recipes = {
            name: regime.recipes[source].model_copy(update={"lr": rate} if rate else {})
            for name, (source, rate) in sources.items()
            if source in regime.recipes
        }
        return replace(regime, recipes=recipes)

    return kept, {name: following(regime) for name, regime in regimes.items()}

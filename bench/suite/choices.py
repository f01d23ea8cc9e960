"""What `bench tune --write` chose, in a file beside the suite, and the models that follow from it.

A choice counts as tuning only for the very model, recipe and data that it was made on.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from bench.data.options import LoadOptions
from bench.errors import BadInput
from bench.fields import Positive
from bench.store.files import write_whole
from bench.store.records import digest
from bench.suite.file import SuiteFile
from bench.suite.grid import RATE, Point
from bench.suite.suite import Model, Objective, Regime
from bench.trial.recipe import Recipe


class Tried(BaseModel):
    point: Point
    # The mean validation accuracy; None if a trial failed.
    value: float | None = Field(validation_alias=AliasChoices("value", "accuracy"))
    scores: list[float | None] = []  # the mean validation value of each objective


class Choice(BaseModel):
    model: str
    profile: str
    setting: str  # a digest of all that it was tuned on
    data: str = ""  # and one of the training and validation images themselves
    offered: str  # and one of the grid, or else of the rate that the suite gave
    point: Point  # of the model's own grid
    lr: Positive | None  # where the rate was searched apart from that
    seeds: list[int]
    tried: list[Tried]
    objectives: list[Objective] = []  # what it optimised; empty for clean accuracy
    sets: list[str] = []  # each `--set` of the command that made it

    @property
    def values(self) -> dict[str, Any]:
        return self.point | ({RATE: self.lr} if self.lr else {})


class _File(BaseModel):
    format: Literal[1, 2]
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
    write_whole(choices_path(suite), f'{{"format": 2, "choices": [\n{lines}\n]}}\n'.encode())
    return choices_path(suite)


def digests(members: Mapping[str, Model], regimes: Mapping[str, Regime]) -> tuple[str, str]:
    """A choice's `setting` and `offered`, for the points of one model under its first regime."""
    if (regime := _first_regime(members, regimes)) is None:
        return "", ""
    members = {name: model for name, model in members.items() if name in regime.recipes}
    first = next(iter(members))
    trained = [
        (model.ref.identity, regime.recipes[name].model_dump(exclude_defaults=True))
        for name, model in members.items()
    ]
    steps = [(step.perturbation.identity, step.level) for step in regime.augment]
    cut = {k: v for k, v in vars(regime.data.cut).items() if v != vars(LoadOptions())[k]}
    offered = [model.point for model in members.values()] if members[first].point else None
    setting = digest(trained, steps, regime.data.ref.identity, cut)
    return setting, digest(offered or regime.recipes[first].lr)


def _first_regime(members: Mapping[str, Model], regimes: Mapping[str, Regime]) -> Regime | None:
    return next((regime for regime in regimes.values() if regime.recipes.keys() & members), None)


def by_family(models: Mapping[str, Model]) -> dict[str, dict[str, Model]]:
    """Under each name that the suite wrote, the points of its grid, or the model itself."""
    families: dict[str, dict[str, Model]] = {}
    for name, model in models.items():
        families.setdefault(model.family, {})[name] = model
    return families


def with_choices(
    models: Mapping[str, Model], regimes: Mapping[str, Regime], file: SuiteFile
) -> tuple[dict[str, Model], dict[str, Regime]]:
    """A suite's parents lend only choices that still hold. A rate from `--set` wins over any."""
    saved, profile = [read_choices(path)[::-1] for path in reversed(file.files)], file.profile
    kept: dict[str, Model] = {}
    sources: dict[str, tuple[str, float | None]] = {}  # whose recipe each takes, at which rate
    for family, members in by_family(models).items():
        setting, offered = digests(members, regimes)
        gridded = family not in members
        exact = [choice for own in saved for choice in own if choice.setting == setting]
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
            keys = [("train", "lr"), ("models", family, "train", "lr")]
            if choice.lr and any(map(file.document.is_set, keys)):
                choice = choice.model_copy(update={"lr": None, "data": ""})
            images = choice.data if exact else ""
            kept[family] = replace(
                members[name],
                point={},
                chosen=choice.values,
                tuned_on=images,
                tuned_for=tuple(choice.objectives),
            )
            sources[family] = name, choice.lr
        else:
            kept |= members
            sources |= {name: (name, None) for name in members}

    def following(regime: Regime, source: str, rate: float | None) -> Recipe:
        """A regime with a rate or an optimizer of its own keeps its rate."""
        own, first = regime.recipes[source], _first_regime({source: models[source]}, regimes)
        tried = (first or regime).recipes[source]
        alike = (own.lr, own.optimizer) == (tried.lr, tried.optimizer)
        return own.model_copy(update={"lr": rate} if rate and alike else {})

    return kept, {
        key: replace(
            regime,
            recipes={
                n: following(regime, *s) for n, s in sources.items() if s[0] in regime.recipes
            },
        )
        for key, regime in regimes.items()
    }

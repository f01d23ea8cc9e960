"""Read, write and apply the choices that `bench tune --write` saves in a file beside the suite.

A choice counts as tuning only for the model, recipe and data that it was made on: its setting.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from bench.errors import BadInput
from bench.fields import Positive
from bench.store.files import write_whole
from bench.store.records import digest
from bench.suite.file import SuiteFile
from bench.suite.grid import RATE, Point, grid_of
from bench.suite.node import Node
from bench.suite.suite import Model, Regime, TuningObjective
from bench.trial.recipe import Recipe
from bench.trial.sizing import Sizes

FORMAT = 2


class Tried(BaseModel):
    """One candidate of a search."""

    point: Point
    """Its values for the grid's keys, and its learning rate if that was searched."""
    value: float | None = Field(validation_alias=AliasChoices("value", "accuracy"))
    """Its mean validation accuracy, or None if a trial failed. Format 1 calls it `accuracy`."""
    scores: list[float | None] = []
    """Its mean validation value for each of the choice's objectives."""


class Choice(BaseModel):
    """The best candidate for one model."""

    model: str
    """The model's name in the suite."""
    profile: str
    """The profile that was tuned."""
    setting: str
    """A digest of the model, its recipe, the augmentation and the dataset's keys."""
    data: str = ""
    """A digest of the training and validation images."""
    offered: str
    """A digest of the grid, or else of the learning rate that the suite gave."""
    point: Point
    """The chosen point of the model's own grid."""
    lr: Positive | None
    """The chosen learning rate, if that was searched apart from the grid."""
    seeds: list[int]
    """The seeds with which each candidate was trained."""
    tried: list[Tried]
    """Every candidate."""
    objectives: list[TuningObjective] = []
    """What was optimised. It is empty for clean validation accuracy."""
    sets: list[str] = []
    """Each `--set` of the command that made the choice, except one of `only`."""
    sizes: Sizes = {}
    """The options that `match` gave the model. Such a choice is for this model alone."""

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
    """Save choices, one on each line. Each replaces one of the same model, profile and `--set`."""
    latest = {(c.model, c.profile, *c.sets): c for c in [*read_choices(suite), *made]}
    lines = ",\n".join(choice.model_dump_json() for choice in latest.values())
    write_whole(choices_path(suite), f'{{"format": {FORMAT}, "choices": [\n{lines}\n]}}\n'.encode())
    return choices_path(suite)


def digests(members: Mapping[str, Model], regimes: Mapping[str, Regime]) -> tuple[str, str]:
    """Return a choice's `setting` and `offered`, for a model's points in its first regime."""
    regime = next((one for one in regimes.values() if one.recipes.keys() & members), None)
    if regime is None:
        return "", ""
    members = {name: model for name, model in members.items() if name in regime.recipes}
    first = next(iter(members))
    trained = [
        (model.ref.identity, regime.recipes[name].model_dump(exclude_defaults=True))
        for name, model in members.items()
    ]
    steps = [(step.perturbation.identity, step.level) for step in regime.augment]
    offered = [model.point for model in members.values()] if members[first].point else None
    setting = digest(trained, steps, regime.data.ref.identity, regime.data.options.identity)
    return setting, digest(offered or regime.recipes[first].lr)


def by_family(models: Mapping[str, Model]) -> dict[str, dict[str, Model]]:
    """Group models by their name in the suite, which the points of a grid share."""
    families: dict[str, dict[str, Model]] = {}
    for name, model in models.items():
        families.setdefault(model.family, {})[name] = model
    return families


def apply_choices(
    file: SuiteFile,
    models: Mapping[str, Model],
    regimes: Mapping[str, Regime],
    trains: Mapping[str, Mapping[str, Node]],
) -> tuple[dict[str, Model], dict[str, Regime]]:
    """Replace each tuned model by its chosen point, at its chosen learning rate.

    A choice replaces only what its own file, or a parent of that file, gave. `trains` tells who
    gave the learning rate of each model in each regime.
    """
    saved = [
        (-depth, choice)
        for depth, path in enumerate(reversed(file.files))
        for choice in reversed(read_choices(path))
    ]
    kept: dict[str, Model] = {}
    recipes: dict[str, dict[str, Recipe]] = {regime: {} for regime in regimes}
    for family, members in by_family(models).items():
        found = _best_choice(file, family, members, regimes, saved)
        for name, model in members.items():
            if found and model.point != found[1].point:
                continue
            own = {key: one.recipes[name] for key, one in regimes.items() if name in one.recipes}
            if found:
                model, own = _chosen(model, own, *found, trains.get(name, {}))
                name = family
            kept[name] = model
            for key, recipe in own.items():
                recipes[key][name] = recipe
    return kept, {key: replace(regime, recipes=recipes[key]) for key, regime in regimes.items()}


def _best_choice(
    file: SuiteFile,
    family: str,
    members: Mapping[str, Model],
    regimes: Mapping[str, Regime],
    saved: Sequence[tuple[int, Choice]],
) -> tuple[int, Choice] | None:
    """Find the choice that holds for a model, with the rank of the file that it lies beside.

    A choice that was made in this very setting comes first. Otherwise one of the suite's own
    serves as a guess, without its `data`, if it was made without `--set` and from the same offer.
    """
    setting, offered = digests(members, regimes)
    axes = grid_of(file.tree, file.tree.at("models", family)).values()
    sets, points = file.command.changes, [model.point for model in members.values()]
    is_matched = any(model.match for model in members.values())
    saved = [one for one in saved if not one[1].sizes or (is_matched and one[1].model == family)]
    exact = [
        (rank, choice)
        for rank, choice in saved
        if choice.setting == setting
        if all(axis.origin.rank <= rank for axis in axes) or (rank == 0 and choice.sets)
    ]
    # The model's own choice first; then one made with the same `--set`, then one made without.
    exact.sort(
        key=lambda one: (one[1].model != family, one[1].sets not in ([], sets), not one[1].sets)
    )
    guesses = [
        (rank, choice.model_copy(update={"data": ""}))
        for rank, choice in sorted(saved, key=lambda one: one[1].profile != file.profile)
        if (rank, choice.model, choice.offered, choice.sets) == (0, family, offered, [])
        if all(axis.origin.rank <= rank for axis in axes)
        if axes or choice.profile == file.profile
    ]
    return next((one for one in exact + guesses if one[1].point in points), None)


def _chosen(
    model: Model, recipes: dict[str, Recipe], rank: int, choice: Choice, trains: Mapping[str, Node]
) -> tuple[Model, dict[str, Recipe]]:
    """Apply a choice from a file of this rank to a model and its recipes, by regime.

    A regime keeps its learning rate if a later file gave it, or if that or the optimizer is not
    the first regime's.
    """
    first = next(iter(recipes), "")
    free = [
        key
        for key, train in trains.items()
        if "lr" not in train.entries or train.at("lr").origin.rank <= rank
        if (recipes[key].lr, recipes[key].optimizer)
        == (recipes[first].lr, recipes[first].optimizer)
    ]
    if choice.lr and first not in free:
        choice = choice.model_copy(update={"lr": None, "data": "", "objectives": []})
    if choice.lr:
        recipes = recipes | {key: recipes[key].model_copy(update={"lr": choice.lr}) for key in free}
    tuned_for = tuple(choice.objectives)
    tuned = replace(
        model, point={}, chosen=choice.values, tuned_on=choice.data, tuned_for=tuned_for
    )
    return replace(tuned, tuned_at=choice.sizes), recipes

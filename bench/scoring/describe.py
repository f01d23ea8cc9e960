"""Collect the facts about a suite's models, regimes and conditions for its run folder."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bench.data.dataset import Split
from bench.data.perturbations.contract import Levels, levels_of
from bench.data.prepare.attributes import column, usable
from bench.data.views import Step
from bench.names import match
from bench.plan.trials import Arm, Plan
from bench.refs.ref import Ref
from bench.refs.sources import ENTRY
from bench.store.facts import (
    AugmentationStep,
    Component,
    ConditionInfo,
    MatchInfo,
    ModelInfo,
    Objective,
    RegimeInfo,
    TestInfo,
)
from bench.suite.suite import Condition, Model
from bench.trial.sizing import Sizes, sizes_of


def model_info(name: str, model: Model, arms: Sequence[Arm], folder: Path) -> ModelInfo:
    """Describe a model, given its arms and the run folder."""
    first, sizes = arms[0], {arm.regime: matched_sizes(model, arm) for arm in arms}
    match = model.match
    return ModelInfo(
        name=name,
        about=model.about,
        definition=str(model.ref.with_options(_match_as_option(model))),
        tuned=(model.tuned_on, model.tuned_at) == (first.data.training_digest, sizes[first.regime]),
        reference=reference(model.ref, folder),
        source=model.ref.plugin_digest,
        folders=_roots(model.ref, folder),
        objects=[str(held) for held in model.ref.objects],
        called=model.called,
        chosen=model.chosen,
        tuned_for=[Objective(metric=o.metric, condition=o.condition) for o in model.tuned_for],
        family=model.family if model.point else "",
        point=model.point,
        weights=model.weights.name if model.weights else "",
        match=MatchInfo(model=match.model, by=match.by, sizes=sizes) if match else None,
    )


def matched_sizes(model: Model, arm: Arm) -> Sizes:
    """Return the options that `match` gave the model in this arm."""
    return sizes_of(arm.spec.model) if model.match else {}


def _match_as_option(model: Model) -> dict[str, str]:
    return {"match": f"{model.match.model} by {model.match.by}"} if model.match else {}


def _augmentation(step: Step) -> AugmentationStep:
    """Describe a step, leaving out a level that only switches it on, as overlap's does."""
    ref, rule = step.perturbation, levels_of(step.perturbation.target)
    switch = rule.label == Levels.label and step.level == rule.most
    level = None if switch else step.level
    return AugmentationStep(use=ref.use, options=_as_text(ref.options), level=level)


def regime_info(plan: Plan, name: str) -> RegimeInfo:
    """Describe a regime: its data, its augmentation and the tests of its arms."""
    regime = plan.suite.regimes[name]
    arm = next(arm for arm in plan.arms.values() if arm.regime == name)
    tests = [
        TestInfo(
            condition=condition,
            level=level,
            identity=test.identity,
            metrics=[metric.name for metric in plan.suite.metrics.measures[measure].metrics],
            labels=arm.labels_key_of(test.subset),
        )
        for (condition, level, measure), test in arm.tests.items()
    ]
    return RegimeInfo(
        name=name,
        augmentation=[_augmentation(step) for step in regime.augment],
        dataset=arm.data.info.updated(component=_component(regime.data.ref)),
        tests=tests,
        labels=arm.labels_key,
        seen={
            condition: step.level
            for condition, entry in plan.suite.conditions.items()
            for step in sorted(regime.augment, key=lambda step: step.level)
            if entry.perturbation and entry.perturbation.identity == step.perturbation.identity
            if not entry.by
        },
        trained_on={
            condition: _trained_levels(entry, arm.data.train)
            for condition, entry in plan.suite.conditions.items()
            if entry.by
        },
    )


def _trained_levels(condition: Condition, train: Split) -> list[float]:
    """Return the levels of a condition with `by` that some training image has."""
    assert condition.by is not None
    if not match(condition.by, usable(train.attributes)):
        return []
    held = set(column(train.attributes, condition.by).tolist())
    names = condition.names
    return [x for x in condition.levels if (names[int(x)] if names else x) in held]


def condition_info(name: str, condition: Condition, noun: str) -> ConditionInfo:
    """Describe a condition. `noun` is the dataset's word for one example."""
    return ConditionInfo(
        name=name,
        about=condition.about,
        level_label=condition.label,
        levels=list(condition.levels),
        called=condition.phrase(noun),
        attack=condition.view(0).sees_model,
        own_examples=condition.own_examples,
        names=list(condition.names),
        perturbation=_component(condition.perturbation) if condition.perturbation else None,
        transfer=condition.transfer,
        routing=_component(condition.routing) if condition.routing else None,
        one_way=condition.one_way,
        redrawn=_as_text(condition.twin or {}),
        test_set=_as_text(condition.dataset or {}),
        where=str(condition.where),
        by=condition.by or "",
        strength=condition.strength if condition.by and condition.perturbation else None,
    )


def _component(ref: Ref) -> Component:
    return Component(use=ref.use, options=_as_text(ref.options))


def _as_text(options: Mapping[str, Any]) -> dict[str, str]:
    """Spell each value as a suite does. Only a path's last part is kept, as runs get published."""

    def text(value: Any) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        return value.name if isinstance(value, Path) else str(value)

    return {name: text(value) for name, value in options.items()}


def reference(ref: Ref, folder: Path) -> dict[str, Any]:
    """Return the `use:` entry that names the same thing from inside `folder`."""

    def relative(value: Any) -> Any:
        if isinstance(value, Ref):
            return reference(value, folder)
        return os.path.relpath(value, folder.resolve()) if isinstance(value, Path) else value

    use = ref.use
    if ref.code.module == ENTRY:
        use = f"{relative(Path(ref.code.user_sources[ENTRY].path))}:{ref.name}"
    return {"use": use} | {name: relative(value) for name, value in ref.options.items()}


def _roots(ref: Ref, folder: Path) -> list[str]:
    """Return the folders in which the user's top-level modules and packages lie."""
    tops = (
        Path(file.path).parents[file.is_package]
        for part in ref.walk()
        for name, file in part.code.user_sources.items()
        if "." not in name
    )
    return list(dict.fromkeys(os.path.relpath(top, folder.resolve()) for top in tops))

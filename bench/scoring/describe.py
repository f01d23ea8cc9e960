"""What a run folder says of a suite's models, regimes and conditions."""

import os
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
from bench.store.facts import ConditionInfo, ModelInfo, RegimeInfo, TestInfo
from bench.suite.suite import Condition, Model


def model_info(name: str, model: Model, first: Arm, folder: Path) -> ModelInfo:
    return ModelInfo(
        name=name,
        description=_described(model.about, model.ref),
        tuned=model.tuned_on == first.data.training_digest,
        reference=reference(model.ref, folder),
        source=model.ref.plugin_digest,
        folders=_roots(model.ref, folder),
        called=model.called,
        chosen=model.chosen,
        family=model.family if model.point else "",
        point=model.point,
        weights=model.weights.name if model.weights else "",
    )


def _augmentation(step: Step) -> str:
    """A level that has no name and can go no higher, as overlap's, tells the reader nothing."""
    rule = levels_of(step.perturbation.target)
    idle = rule.label == Levels.label and step.level == rule.most
    return str(step.perturbation) if idle else f"{step.perturbation} up to {step.level:g}"


def regime_info(plan: Plan, name: str) -> RegimeInfo:
    steps = plan.suite.regimes[name].augment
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
        augmentation=", ".join(map(_augmentation, steps)),
        dataset=arm.data.info,
        tests=tests,
        labels=arm.labels_key,
        seen={
            condition: step.level
            for condition, entry in plan.suite.conditions.items()
            for step in sorted(steps, key=lambda step: step.level)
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
    """Those that some training image has."""
    assert condition.by is not None
    if not match(condition.by, usable(train.attributes)):
        return []
    held = set(column(train.attributes, condition.by).tolist())
    names = condition.names
    return [x for x in condition.levels if (names[int(x)] if names else x) in held]


def condition_info(name: str, condition: Condition, noun: str) -> ConditionInfo:
    twin = ", ".join(f"{key}: {value}".lower() for key, value in (condition.twin or {}).items())
    other = ", ".join(f"{key}: {value}" for key, value in (condition.dataset or {}).items())
    parts = [
        other and f"another test set ({other})",
        condition.where.rules and f"those with {condition.where}",
        condition.by and f"by {condition.by}",
        twin and f"redrawn with {twin}",
        condition.perturbation,
        condition.by and condition.perturbation and f"at level {condition.strength:g}",
    ]
    description = ", ".join(str(part) for part in parts if part) or "unchanged"
    if condition.transfer:
        description = f"{description}, made on the model of another seed"
    if condition.one_way:
        description = f"{description}, each level in one direction"
    return ConditionInfo(
        name=name,
        description=_described(condition.about, description),
        level_label=condition.label,
        levels=list(condition.levels),
        called=condition.phrase(noun),
        attack=condition.view(0).sees_model,
        own_examples=condition.own_examples,
        names=list(condition.names),
    )


def _described(about: str, definition: object) -> str:
    return f"{about} [{definition}]" if about else str(definition)


def reference(ref: Ref, folder: Path) -> dict[str, Any]:
    """The `use:` entry that names the same thing from inside `folder`."""

    def relative(value: Any) -> Any:
        if isinstance(value, Ref):
            return reference(value, folder)
        return os.path.relpath(value, folder.resolve()) if isinstance(value, Path) else value

    use = ref.use
    if ref.code.module == ENTRY:
        use = f"{relative(Path(ref.code.user_sources[ENTRY].path))}:{ref.name}"
    return {"use": use} | {name: relative(value) for name, value in ref.options.items()}


def _roots(ref: Ref, folder: Path) -> list[str]:
    """The folders in which the user's top-level modules and packages lie."""
    tops = (
        Path(file.path).parents[file.is_package]
        for part in ref.walk()
        for name, file in part.code.user_sources.items()
        if "." not in name
    )
    return list(dict.fromkeys(os.path.relpath(top, folder.resolve()) for top in tops))

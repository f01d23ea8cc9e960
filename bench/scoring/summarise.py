"""From the store to the contents of a run folder."""

import os
import platform
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from bench.data.perturbed import Levels, levels_of
from bench.data.views import Step
from bench.refs.ref import Ref
from bench.refs.sources import ENTRY
from bench.runner.ledger import Ledger
from bench.scoring.judge import bounds, judge, rankings, warnings_of
from bench.scoring.readings import Readings
from bench.scoring.samples import choose_samples
from bench.store import summary
from bench.store.records import digest
from bench.store.run_folder import Run, metrics_frame
from bench.suite.plan import Arm, Plan
from bench.suite.suite import CLEAN, Condition
from bench.trial.measure import all_metrics

Lacking = dict[tuple[str, str], dict[str, None]]  # measure and need -> the models, in order
Row = tuple[str, str, int, str, float, str, float]


def summarise(ledger: Ledger, folder: Path, command: str) -> Run:
    plan, suite, readings = ledger.plan, ledger.plan.suite, Readings(ledger)
    rows: list[Row] = []
    cells: list[summary.Cell] = []
    lacking: Lacking = {}
    for arm in plan.arms.values():
        _tabulate(arm, readings, rows, cells, lacking)
    used = {cell.metric.partition("/")[0] for cell in cells} | {c.metric for c in suite.claims}
    used |= {entry.metric for entry in suite.published} | {metric for _, metric in suite.rank}
    overview = summary.Summary(
        suite=suite.name,
        profile=suite.profile,
        about=suite.about,
        seeds=suite.seeds,
        command=command,
        versions={"python": platform.python_version()}
        | {name: version(name) for name in ("capsbench", "torch", "ray", "numpy", "scipy")},
        metrics=[info for name, (_, info) in all_metrics().items() if name in used | {"accuracy"}],
        models=[
            summary.ModelInfo(
                name=name,
                description=_described(model.about, model.ref),
                tuned=model.tuned,
                reference=reference(model.ref, folder),
                source=plugin_digest(model.ref),
                folders=_roots(model.ref, folder),
            )
            for name, model in suite.models.items()
            if any(arm.model == name for arm in plan.arms.values())
        ],
        regimes=[_regime(plan, name) for name in suite.regimes],
        conditions=[_condition(name, condition) for name, condition in suite.conditions.items()],
        trials=list(_trials(readings)),
        failures=[
            summary.Failure(
                model=arm.model, regime=arm.regime, seed=seed, cause=f.cause, detail=f.detail
            )
            for arm in plan.arms.values()
            for seed in range(suite.seeds)
            if (f := ledger.failures.get(arm.key(seed)))
        ],
        cells=cells,
        not_applicable=[
            f"The {measure} measure needs {need}, and gets none from {', '.join(models)}."
            for (measure, need), models in lacking.items()
        ],
        rankings=rankings(plan, readings),
        published=suite.published,
    )
    return Run(overview, judge(plan, readings), metrics_frame(rows), choose_samples(plan, readings))


def _tabulate(
    arm: Arm, readings: Readings, rows: list[Row], cells: list[summary.Cell], lacking: Lacking
) -> None:
    for condition, level, measure in arm.tests:
        found = readings.of(arm, condition, level, measure)
        if found and found[0].not_applicable:
            lacking.setdefault((measure, found[0].not_applicable), {})[arm.model] = None
        for metric in found[0].values if found else ():
            table = np.array([reading.values[metric] for reading in found])
            if not np.isfinite(table).any(axis=1).all():
                continue
            for trial, mean in zip(readings.trials[arm], np.nanmean(table, axis=1), strict=True):
                rows.append((arm.model, arm.regime, trial.seed, condition, level, metric, mean))
            by_class = None
            if (condition, metric) == (CLEAN, "accuracy"):
                columns = (arm.data.test.labels == n for n in range(len(arm.data.info.classes)))
                by_class = [float(table[:, c].mean()) if c.any() else None for c in columns]
            cells.append(
                summary.Cell(
                    model=arm.model,
                    regime=arm.regime,
                    condition=condition,
                    level=level,
                    metric=metric,
                    mean=float(np.nanmean(table)),
                    chance=found[0].chance.get(metric),
                    by_class=by_class,
                    **bounds(table),
                )
            )


def _trials(readings: Readings) -> Iterator[summary.TrialInfo]:
    nodes: dict[str, str] = {}  # a run folder may be published, so it names no machine
    for arm, trials in readings.trials.items():
        for trial in trials:
            uncounted = trial.training.parameters > 0 and trial.training.flops == 0
            node = nodes.setdefault(trial.training.host, f"node {len(nodes) + 1}")
            yield summary.TrialInfo(
                model=arm.model,
                regime=arm.regime,
                seed=trial.seed,
                key=trial.key,
                recipe=arm.spec.recipe.model_dump(),
                training=trial.training.model_copy(update={"host": node}),
                warnings=warnings_of(arm, trial) + ["has no FLOP count"] * uncounted,
            )


def _augmentation(step: Step) -> str:
    """A level that has no name and can go no higher, as overlap's, tells the reader nothing."""
    rule = levels_of(step.perturbation.target)
    idle = rule.label == Levels.label and step.level == rule.most
    return str(step.perturbation) if idle else f"{step.perturbation} up to {step.level:g}"


def _regime(plan: Plan, name: str) -> summary.RegimeInfo:
    steps = plan.suite.regimes[name].augment
    return summary.RegimeInfo(
        name=name,
        augmentation=", ".join(map(_augmentation, steps)),
        dataset=next(arm.data.info for arm in plan.arms.values() if arm.regime == name),
        seen={
            condition: step.level
            for condition, entry in plan.suite.conditions.items()
            for step in sorted(steps, key=lambda step: step.level)
            if entry.perturbation and entry.perturbation.identity == step.perturbation.identity
        },
    )


def _condition(name: str, condition: Condition) -> summary.ConditionInfo:
    twin = ", ".join(f"{key}: {value}".lower() for key, value in (condition.twin or {}).items())
    description = condition.perturbation or (f"redrawn with {twin}" if twin else "unchanged")
    return summary.ConditionInfo(
        name=name,
        description=_described(condition.about, description),
        level_label=condition.label,
        levels=list(condition.levels),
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
        use = f"{relative(Path(ref.code.travelling[ENTRY].path))}:{ref.name}"
    return {"use": use} | {name: relative(value) for name, value in ref.options.items()}


def _roots(ref: Ref, folder: Path) -> list[str]:
    """The folders in which the user's top-level modules and packages lie."""
    tops = (
        Path(file.path).parents[file.is_package]
        for part in ref.walk()
        for name, file in part.code.travelling.items()
        if "." not in name
    )
    return list(dict.fromkeys(os.path.relpath(top, folder.resolve()) for top in tops))


def plugin_digest(ref: Ref) -> str:
    texts = [file.digest for part in ref.walk() for file in part.code.travelling.values()]
    return digest(texts) if texts else ""

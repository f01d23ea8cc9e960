"""From the store to the contents of a run folder."""

import platform
from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from bench.plan.trials import Arm
from bench.scoring.describe import condition_info, model_info, regime_info
from bench.scoring.masking import signs_of_masking
from bench.scoring.rankings import bounds, rankings
from bench.scoring.readings import Readings, for_intervals
from bench.scoring.samples import choose_samples
from bench.scoring.scores import Scores
from bench.scoring.training import warnings_of
from bench.store import summary
from bench.store.answers import Answer
from bench.store.metrics_file import metrics_frame
from bench.store.run_folder import Run
from bench.suite.suite import CLEAN
from bench.trial.devices import installed

Lacking = dict[tuple[str, str], dict[str, None]]  # measure and need -> the models, in order
Row = tuple[str, str, int, str, float, str, float]


def summarise_run(readings: Readings, answers: list[Answer], folder: Path) -> Run:
    """Gather the contents of a run folder."""
    plan, suite = readings.plan, readings.plan.suite
    noun = next(iter(plan.arms.values())).data.info.noun
    rows: list[Row] = []
    cells: list[summary.Cell] = []
    lacking: Lacking = {}
    for arm in plan.arms.values():
        _tabulate(arm, readings, rows, cells, lacking)
    used = {cell.metric.partition("/")[0] for cell in cells} | {c.metric for c in suite.claims}
    used |= {entry.metric for entry in suite.published} | {metric for _, metric in suite.rank}
    firsts = {arm.model: arm for arm in reversed(plan.arms.values())}
    overview = summary.Summary(
        suite=suite.name,
        profile=suite.profile,
        about=suite.about,
        seeds=suite.seeds,
        first_seed=suite.first_seed,
        command=str(suite.command),
        versions={"python": platform.python_version()}
        | {name: installed(name) for name in ("capsbench", "torch", "ray", "numpy", "scipy")},
        metrics=[m for _, m in suite.metrics.known.values() if m.name in used or m.primary],
        models=[
            model_info(name, model, firsts[name], folder)
            for name, model in suite.models.items()
            if name in firsts
        ],
        regimes=[regime_info(plan, name) for name in suite.regimes],
        conditions=[condition_info(name, entry, noun) for name, entry in suite.conditions.items()],
        trials=list(_trials(readings)),
        failures=[
            summary.Failure(
                model=arm.model, regime=arm.regime, seed=seed, cause=f.cause, detail=f.detail
            )
            for arm in plan.arms.values()
            for seed, f in readings.failures(arm)
        ],
        cells=cells,
        not_applicable=[
            f"The {measure} measure needs {need}, and gets none from {', '.join(models)}."
            for (measure, need), models in lacking.items()
        ],
        rankings=rankings(readings),
        published=suite.published,
        masking=[
            sign
            for arm in plan.arms.values()
            for condition in suite.conditions
            for sign in signs_of_masking(readings, arm, condition) or []
        ],
    )
    verdicts = [verdict for answer in answers for verdict in answer.comparisons]
    samples = choose_samples(plan, readings) if any(readings.ended.values()) else []
    return Run(overview, verdicts, metrics_frame(rows), samples, answers)


def _tabulate(
    arm: Arm, readings: Readings, rows: list[Row], cells: list[summary.Cell], lacking: Lacking
) -> None:
    for (condition, level, measure), test in arm.tests.items():
        trials = readings.trials(arm, tests=[test])
        found = readings.of(arm, condition, level, measure)
        source, taken = arm.data.select(test.subset)
        groups = None if source.group is None else np.asarray(source.groups)[taken]
        for need in filter(None, (reading.not_applicable for reading in found)):
            whose = arm.model + " at some seeds" * any(reading.values for reading in found)
            lacking.setdefault((measure, need), {})[whose] = None
        for metric in dict.fromkeys(name for reading in found for name in reading.values):
            given = [np.isfinite(r.values.get(metric, np.nan)).any() for r in found]
            if not any(given):
                continue
            table = np.array([reading.values[metric] for reading in compress(found, given)])
            for trial, mean in zip(compress(trials, given), np.nanmean(table, axis=1), strict=True):
                rows.append((arm.model, arm.regime, trial.seed, condition, level, metric, mean))
            by_class, info = None, readings.plan.suite.metrics.info(metric)
            if condition == CLEAN and info.primary:
                counted = np.isfinite(table).all(axis=0)
                columns = arm.data.test.targets(len(arm.data.info.classes)).T & counted
                by_class = [float(table[:, c].mean()) if c.any() else None for c in columns]
            cells.append(
                summary.Cell(
                    model=arm.model,
                    regime=arm.regime,
                    condition=condition,
                    level=level,
                    metric=metric,
                    mean=float(np.nanmean(table, axis=1).mean()),
                    chance=found[0].chance.get(metric),
                    by_class=by_class,
                    seeds=len(table),
                    **bounds(Scores(for_intervals(table, arm), groups=groups), info),
                )
            )


def _trials(readings: Readings) -> Iterator[summary.TrialInfo]:
    nodes: dict[str, str] = {}  # a run folder may be published, so it names no machine
    for arm in readings.plan.arms.values():
        for trial in readings.trials(arm):
            uncounted = trial.training.parameters > 0 and trial.training.flops == 0
            node = nodes.setdefault(trial.training.host, f"node {len(nodes) + 1}")
            yield summary.TrialInfo(
                model=arm.model,
                regime=arm.regime,
                seed=trial.seed,
                key=trial.key,
                recipe=arm.spec.recipe.model_dump(),
                training=trial.training.model_copy(update={"host": node}),
                warnings=warnings_of(readings, arm, trial) + ["has no FLOP count"] * uncounted,
                revisions=arm.spec.revisions(len(arm.data.info.classes)),
                weights=trial.weights,
                normalised=arm.spec.normalisation is not None,
            )

"""Gather the contents of a run folder from the readings and the answers."""

import platform
from collections.abc import Iterator
from pathlib import Path

from bench.scoring.cells import cells_of, not_applicable
from bench.scoring.describe import condition_info, model_info, regime_info
from bench.scoring.masking import signs_of_masking
from bench.scoring.rankings import rankings
from bench.scoring.readings import Readings, plain_key
from bench.scoring.samples import choose_samples
from bench.scoring.training import warnings_of
from bench.store import summary
from bench.store.answers import Answer
from bench.store.metrics_file import metrics_frame
from bench.store.run_folder import Run
from bench.trial.devices import installed


def summarise_run(readings: Readings, answers: list[Answer], folder: Path) -> Run:
    """Return all that a run folder says about a run. Paths in it are relative to `folder`."""
    plan, suite = readings.plan, readings.plan.suite
    noun = next(iter(plan.arms.values())).data.info.noun
    averages = [found for arm in plan.arms.values() for found in cells_of(readings, arm)]
    cells = [cell for cell, _ in averages]
    rows = [
        (cell.model, cell.regime, seed, cell.condition, cell.level, cell.metric, value)
        for cell, values in averages
        for seed, value in values.items()
    ]
    lacking = (gap for arm in plan.arms.values() for gap in not_applicable(readings, arm))
    used = {cell.metric.partition("/")[0] for cell in cells} | {c.metric for c in suite.claims}
    used |= {entry.metric for entry in suite.published} | {metric for _, metric in suite.rank}
    arms = {name: [a for a in plan.arms.values() if a.model == name] for name in suite.models}
    regimes = dict.fromkeys(arm.regime for arm in plan.arms.values())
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
            model_info(name, model, arms[name], folder)
            for name, model in suite.models.items()
            if arms[name]
        ],
        regimes=[regime_info(plan, name) for name in regimes],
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
        not_applicable=list(dict.fromkeys(lacking)),
        rankings=rankings(readings),
        published=list(suite.published),
        masking=[
            sign
            for arm in plan.arms.values()
            for condition in suite.conditions
            for sign in signs_of_masking(readings, arm, condition) or []
        ],
    )
    verdicts = [verdict for answer in answers for verdict in answer.comparisons]
    test_sets = plan.by_test_set() if any(readings.ended.values()) else []
    samples = [choose_samples(readings, arms) for arms in test_sets]
    return Run(overview, verdicts, metrics_frame(rows), samples, answers)


def _trials(readings: Readings) -> Iterator[summary.TrialInfo]:
    """Describe each finished trial. Machines are numbered, as a run folder may be published."""
    nodes: dict[tuple[str, str], str] = {}
    for arm in readings.plan.arms.values():
        for trial in readings.trials(arm):
            warnings = warnings_of(readings, arm, trial)
            if trial.training.parameters and not trial.training.flops:
                warnings.append("has no FLOP count")
            host, plain = (trial.reference, trial.training.host), plain_key(arm, trial.seed)
            node = nodes.setdefault(host, f"node {len(nodes) + 1}")
            yield summary.TrialInfo(
                model=arm.model,
                regime=arm.regime,
                seed=trial.seed,
                key=trial.key,
                plain_key="" if plain == trial.key else plain,
                reference=trial.reference,
                recipe=arm.spec.recipe.model_dump(),
                training=trial.training.updated(host=node),
                warnings=warnings,
                revisions=arm.spec.revisions(len(arm.data.info.classes)),
                weights=trial.weights,
                normalised=arm.spec.normalisation is not None,
            )

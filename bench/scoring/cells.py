"""Average an arm's readings: a value for each seed, and a mean with its interval over seeds."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from bench.analysis.crossed import Values
from bench.analysis.scores import Scores
from bench.plan.trials import Arm
from bench.scoring.rankings import bounds
from bench.scoring.readings import Readings
from bench.store.summary import Cell, NotApplicable
from bench.suite.suite import CLEAN


def cells_of(readings: Readings, arm: Arm) -> Iterator[tuple[Cell, dict[int, float]]]:
    """Yield a cell for each condition, level and metric, with the value of each of its seeds."""
    for (condition, level, measure), test in arm.tests.items():
        seeds = [trial.seed for trial in readings.trials(arm, tests=[test])]
        found = readings.of(arm, condition, level, measure)
        source, rows = arm.data.select(test.subset)
        groups = None if source.group is None else np.asarray(source.groups)[rows]
        for name in dict.fromkeys(name for reading in found for name in reading.values):
            given = [np.isfinite(reading.values.get(name, np.nan)).any() for reading in found]
            if not any(given):
                continue
            table = np.array([reading.values[name] for reading in compress(found, given)])
            means, metric = np.nanmean(table, axis=1), readings.plan.suite.metrics.info(name)
            scores = Scores(table, groups=groups)
            cell = Cell(
                model=arm.model,
                regime=arm.regime,
                condition=condition,
                level=level,
                metric=name,
                mean=float(means.mean()),
                chance=found[0].chance.get(name),
                by_class=_by_class(arm, table) if condition == CLEAN and metric.primary else None,
                seeds=len(table),
                **bounds(scores.without_seed_variance() if arm.fixed else scores, metric),
            )
            yield cell, dict(zip(compress(seeds, given), means, strict=True))


def not_applicable(readings: Readings, arm: Arm) -> Iterator[NotApplicable]:
    """Yield each measure for which the arm's model lacks something, once for each test."""
    for condition, level, measure in arm.tests:
        found = readings.of(arm, condition, level, measure)
        partly = any(reading.values for reading in found)
        for need in filter(None, (reading.not_applicable for reading in found)):
            yield NotApplicable(measure=measure, need=need, model=arm.model, at_some_seeds=partly)


def _by_class(arm: Arm, table: Values) -> list[float | None]:
    """Return each class's mean, over the examples that have a value in every seed."""
    columns = arm.data.test.targets(len(arm.data.info.classes)).T & np.isfinite(table).all(axis=0)
    return [float(table[:, column].mean()) if column.any() else None for column in columns]

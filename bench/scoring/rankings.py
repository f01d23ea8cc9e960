"""A suite's `rank` entries, and the interval around one arm's mean."""

import numpy as np

from bench.analysis.crossed import Values, interval, mean_of_seeds, testable
from bench.analysis.ranking import rank
from bench.scoring.readings import Readings
from bench.store import summary
from bench.store.metrics import MetricInfo
from bench.suite.plan import Arm


def bounds(table: Values, metric: MetricInfo) -> dict[str, float | None]:
    if not testable(table):
        return {"low": None, "high": None}
    spread = interval(table)
    return {"low": metric.clip(spread.low), "high": metric.clip(spread.high)}


def rankings(readings: Readings) -> list[summary.Ranking]:
    """One for each `rank` entry and test set."""
    return [
        _ranking(readings, arms, condition, readings.plan.suite.metrics.info(metric))
        for condition, metric in readings.plan.suite.rank
        for arms in readings.plan.by_test_set()
    ]


def _ranking(
    readings: Readings, arms: list[Arm], condition: str, metric: MetricInfo
) -> summary.Ranking:
    levels = readings.plan.suite.conditions[condition].levels
    found = [(arm, readings.scores(arm, condition, levels, metric.name)) for arm in arms]
    tables = [(arm, s.values) for arm, s in found if s and np.isfinite(s.values).any()]
    order = rank([table for _, table in tables], higher_is_better=metric.higher_is_better)
    ranks = [
        summary.Rank(
            model=arm.model,
            regime=arm.regime,
            rank=place,
            mean=mean_of_seeds(table) or 0,
            tied_with=tied,
            **bounds(table, metric),
        )
        for place, (index, tied) in enumerate(order, 1)
        for arm, table in [tables[index]]
    ]
    return summary.Ranking(condition=condition, metric=metric.name, ranks=ranks)

"""A suite's `rank` entries, and the interval around one arm's mean."""

import numpy as np

from bench.analysis.crossed import mean_of_seeds
from bench.analysis.ranking import rank
from bench.plan.trials import Arm
from bench.scoring.readings import Readings
from bench.scoring.scores import Scores
from bench.store.answers import Rank, Ranking
from bench.store.metrics import MetricInfo


def bounds(scores: Scores, metric: MetricInfo) -> dict[str, float | None]:
    if (spread := scores.interval()) is None:
        return {"low": None, "high": None}
    return {"low": metric.clip(spread.low), "high": metric.clip(spread.high)}


def rankings(readings: Readings) -> list[Ranking]:
    """One for each `rank` entry and test set."""
    return [
        _ranking(readings, arms, condition, readings.plan.suite.metrics.info(metric))
        for condition, metric in readings.plan.suite.rank
        for arms in readings.plan.by_test_set()
    ]


def _ranking(readings: Readings, arms: list[Arm], condition: str, metric: MetricInfo) -> Ranking:
    levels = readings.plan.suite.conditions[condition].levels
    found = [(arm, readings.scores(arm, condition, levels, metric.name)) for arm in arms]
    tables = [(arm, s) for arm, s in found if s and np.isfinite(s.values).any()]
    groups = next((scores.groups for _, scores in tables), None)
    values = [scores.values for _, scores in tables]
    order = rank(values, higher_is_better=metric.higher_is_better, groups=groups)
    ranks = [
        Rank(
            model=arm.model,
            regime=arm.regime,
            rank=place,
            mean=mean_of_seeds(scores.values) or 0,
            tied_with=tied,
            **bounds(scores, metric),
        )
        for place, (index, tied) in enumerate(order, 1)
        for arm, scores in [tables[index]]
    ]
    return Ranking(condition=condition, metric=metric.name, ranks=ranks)

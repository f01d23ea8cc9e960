"""Rank the arms by each of a suite's `rank` entries."""

from dataclasses import replace
from math import comb

from bench.analysis.answers import Ruling, verdict
from bench.analysis.crossed import ALPHA
from bench.analysis.scores import Scores
from bench.plan.trials import Arm
from bench.scoring.masking import signs_of_masking
from bench.scoring.readings import Readings
from bench.store.answers import RANKING_MARGIN, Rank, Ranking
from bench.store.metrics import MetricInfo


def bounds(scores: Scores, metric: MetricInfo) -> dict[str, float | None]:
    """Return the ends of the 95% interval of a mean, within the metric's range."""
    if (found := scores.interval()) is None:
        return {"low": None, "high": None}
    return {"low": metric.clip(found.low), "high": metric.clip(found.high)}


def rankings(readings: Readings) -> list[Ranking]:
    """Return a ranking for each `rank` entry and each test set."""
    return [
        _ranking(readings, arms, condition, readings.plan.suite.metrics.info(metric))
        for condition, metric in readings.plan.suite.rank
        for arms in readings.plan.by_test_set()
    ]


def _ranking(readings: Readings, arms: list[Arm], condition: str, metric: MetricInfo) -> Ranking:
    """Rank the arms that have a score. Under an attack, one with masked gradients has none."""
    levels, entries = readings.plan.suite.conditions[condition].levels, []
    for arm in arms:
        scores = readings.scores(arm, condition, levels, metric.name)
        masked = any(sign.found for sign in signs_of_masking(readings, arm, condition) or [])
        if scores and not masked and scores.mean is not None:
            entries.append((scores.mean, arm, scores))
    entries.sort(key=lambda entry: entry[0], reverse=metric.higher_is_better)
    pairs = comb(len(entries), 2)
    ranks = [
        Rank(
            model=arm.model,
            regime=arm.regime,
            rank=place + 1,
            mean=mean,
            verdicts=[_against(scores, above, metric, pairs) for _, _, above in entries[:place]],
            **bounds(scores, metric),
        )
        for place, (mean, arm, scores) in enumerate(entries)
    ]
    return Ranking(condition=condition, metric=metric.name, ranks=ranks)


def _against(ours: Scores, theirs: Scores, metric: MetricInfo, pairs: int) -> Ruling:
    """Compare two arms, with Bonferroni's correction over all the pairs of a ranking."""
    lead = ours.against(theirs) if metric.higher_is_better else theirs.against(ours)
    if lead is None:
        return "untested"
    lead = replace(lead, alpha=ALPHA / pairs)
    return verdict(lead.estimate, lead.low, lead.high, RANKING_MARGIN)

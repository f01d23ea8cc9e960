"""Keep every interval within what its metric can be. Older run folders stored them uncut."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from bench.store.answers import Comparison, Rank
from bench.store.metrics import MetricInfo
from bench.store.run_folder import Run
from bench.store.summary import Cell, Summary

Spread = TypeVar("Spread", Cell, Rank, Comparison)


def metric_of(summary: Summary, name: str) -> MetricInfo:
    base = name.partition("/")[0]
    known = (metric for metric in summary.metrics if metric.name == base)
    return next(known, None) or MetricInfo(name=base, label=base, meaning="")


def within_range(run: Run) -> Run:
    summary, rankings = run.summary, []
    for ranking in summary.rankings:
        ranks = [_cut(rank, metric_of(summary, ranking.metric).clip) for rank in ranking.ranks]
        rankings.append(ranking.model_copy(update={"ranks": ranks}))
    cells = [_cut(cell, metric_of(summary, cell.metric).clip) for cell in summary.cells]
    return replace(
        run,
        summary=summary.model_copy(update={"cells": cells, "rankings": rankings}),
        verdicts=[_cut(v, metric_of(summary, v.metric).clip_difference) for v in run.verdicts],
    )


def _cut(record: Spread, clip: Callable[[float], float]) -> Spread:
    if record.low is None or record.high is None:
        return record
    return record.model_copy(update={"low": clip(record.low), "high": clip(record.high)})

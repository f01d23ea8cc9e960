"""Clip an older run's intervals to what their metric can be, as a run does today."""

from typing import Any

from bench.store.metrics import MetricInfo


def migrate(run: dict[str, Any], verdicts: dict[str, Any]) -> None:
    """Change the parsed `run.json` and `verdicts.json` in place."""
    if run["format"] >= 3:
        return
    metrics = {metric["name"]: MetricInfo(**metric) for metric in run["metrics"]}
    intervals = [(cell, cell["metric"], MetricInfo.clip) for cell in run["cells"]]
    for ranking in run["rankings"]:
        intervals += [(rank, ranking["metric"], MetricInfo.clip) for rank in ranking["ranks"]]
    intervals += [(c, c["metric"], MetricInfo.clip_difference) for c in verdicts["claims"]]
    for record, name, clip in intervals:
        metric = metrics.get(name.partition("/")[0])
        if metric and record["low"] is not None and record["high"] is not None:
            record.update(low=clip(metric, record["low"]), high=clip(metric, record["high"]))

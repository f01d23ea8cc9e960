"""Clip the intervals of an older run's means to what their metric can be, as a run does today."""

from typing import Any

from bench.store.metrics import MetricInfo


def migrate(run: dict[str, Any]) -> None:
    """Change the parsed `run.json` in place."""
    if run["format"] >= 3:
        return
    metrics = {metric["name"]: MetricInfo(**metric) for metric in run["metrics"]}
    means = [(cell, cell["metric"]) for cell in run["cells"]]
    means += [(rank, ranking["metric"]) for ranking in run["rankings"] for rank in ranking["ranks"]]
    for mean, name in means:
        metric = metrics.get(name.partition("/")[0])
        if metric and mean["low"] is not None and mean["high"] is not None:
            mean.update(low=metric.clip(mean["low"]), high=metric.clip(mean["high"]))

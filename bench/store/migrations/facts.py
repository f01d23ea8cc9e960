"""Bring an older run's facts about its data, models and metrics up to today's format."""

from typing import Any


def migrate(run: dict[str, Any], exhibits: dict[str, Any]) -> None:
    """Change the parsed `run.json` and `exhibits.json` in place."""
    if run["format"] == 1:
        run["metrics"] = [_with_range(metric) for metric in run["metrics"]]


def _with_range(metric: dict[str, Any]) -> dict[str, Any]:
    """The metrics of format 1 all run from 0 to 1, but for R², which has no floor."""
    lowest = None if metric["name"].startswith("probe_r2_") else 0
    return metric | {"lowest": lowest, "highest": 1, "primary": metric["name"] == "accuracy"}

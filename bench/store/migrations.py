"""Bring the JSON files of an older run folder up to today's format, in memory."""

from typing import Any


def migrated(file: str, content: dict[str, Any]) -> dict[str, Any]:
    if content["format"] > 1:
        return content
    if file == "run.json":
        return content | {"metrics": [_with_range(metric) for metric in content["metrics"]]}
    return {"answers": [], **content}


def _with_range(metric: dict[str, Any]) -> dict[str, Any]:
    """The metrics of format 1 all run from 0 to 1, but for R², which has no floor."""
    lowest = None if metric["name"].startswith("probe_r2_") else 0
    return metric | {"lowest": lowest, "highest": 1, "primary": metric["name"] == "accuracy"}

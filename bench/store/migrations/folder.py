"""Bring the files of an older run folder up to today's format, in memory."""

from typing import Any

import pandas as pd

from bench.store.migrations import answers, facts


def migrate(run: dict[str, Any], verdicts: dict[str, Any]) -> None:
    """Change the parsed `run.json` and `verdicts.json` in place, if they are older."""
    if run["format"] < 3:
        facts.add_ranges(run)
        facts.parse_definitions(run)
        answers.migrate(run, verdicts)


def with_exact_levels(metrics: pd.DataFrame, run: dict[str, Any]) -> pd.DataFrame:
    """Restore the levels that `metrics.csv` rounded to ten digits before format 3."""
    if run["format"] >= 3:
        return metrics
    exact = {(c["condition"], float(f"{c['level']:.10g}")): c["level"] for c in run["cells"]}
    levels = [exact.get(key, key[1]) for key in zip(metrics.condition, metrics.level, strict=True)]
    return metrics.assign(level=levels).astype({"level": "float64"})

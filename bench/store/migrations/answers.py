"""Bring an older run's comparisons, answers and rankings up to today's format."""

from typing import Any


def migrate(run: dict[str, Any], verdicts: dict[str, Any]) -> None:
    """Change the parsed `run.json` and `verdicts.json` in place."""
    if run["format"] == 1:
        verdicts.setdefault("answers", [])

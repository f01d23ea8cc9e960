"""Bring the JSON files of an older run folder up to today's format, in memory."""

from typing import Any

from bench.store.migrations import answers, facts


def migrate(run: dict[str, Any], verdicts: dict[str, Any], exhibits: dict[str, Any]) -> None:
    """Change the parsed `run.json`, `verdicts.json` and `exhibits.json` in place."""
    facts.migrate(run, exhibits)
    answers.migrate(run, verdicts)

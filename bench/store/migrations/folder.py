"""Bring the JSON files of an older run folder up to today's format, in memory."""

from typing import Any

from bench.store.migrations import answers, facts, ranges


def migrate(run: dict[str, Any], verdicts: dict[str, Any], exhibits: dict[str, Any]) -> None:
    """Change the parsed `run.json`, `verdicts.json` and `exhibits.json` in place."""
    facts.migrate(run, exhibits)
    ranges.migrate(run, verdicts)
    answers.migrate(run, verdicts)

"""Answer a suite's claim from the readings of its trials."""

from bench.scoring.evidence import Look
from bench.scoring.judge import answer_of
from bench.scoring.readings import Readings
from bench.store.answers import Answer
from bench.suite.suite import Claim


def answer_claim(
    claim: Claim, seeds: int, readings: Readings, shown_at: int | None = None
) -> Answer:
    """Answer a claim from the first `seeds` seeds of each side."""
    return answer_of(Look(readings, claim, seeds), shown_at)

"""Remember the number of seeds at which each comparison was first answered.

Adding seeds after seeing an answer is an extra look, which the intervals do not allow for. The
record lets a later run say so.
"""

from collections.abc import Iterator
from pathlib import Path

from bench.plan.trials import Plan
from bench.scoring.readings import Readings
from bench.store.answers import Answer
from bench.store.migrations.keys import key_in_format_1
from bench.store.migrations.release_0_1 import answers_shown
from bench.store.records import Record, digest
from bench.suite.suite import Claim, Side


def remember(readings: Readings, claim: Claim, answer: Answer) -> None:
    """Record that this answer is shown, unless it says nothing about the claim."""
    if answer.answer not in ("untested", "invalid"):
        _remember(readings, claim, answer.look)


def remember_earlier_run(readings: Readings, folder: Path) -> None:
    """Record what the run in `folder` showed, if its release kept no such record."""
    plan, shown = readings.plan, answers_shown(folder)
    for claim in plan.suite.claims:
        key = key_in_format_1(plan.arms[claim.model.arm], plan.suite.first_seed)
        if key and (seeds := shown.get((claim.id, key))):
            _remember(readings, claim, seeds)


def seeds_shown_before(readings: Readings, claim: Claim, seeds: int) -> int | None:
    """Return the seeds of an earlier answer to this claim, if they were fewer than `seeds`."""
    records = (readings.store.get("shown", key) for key in _keys(readings.plan, claim))
    fewest = min((record.info["seeds"] for record in records if record), default=seeds)
    return fewest if fewest < seeds else None


def _remember(readings: Readings, claim: Claim, seeds: int) -> None:
    for key in _keys(readings.plan, claim):
        if readings.store.get("shown", key) is None:
            readings.store.put("shown", key, Record({"seeds": seeds}))


def _keys(plan: Plan, claim: Claim) -> Iterator[str]:
    """Yield a key for each comparison of the claim. It depends on no name and no order."""

    def identity(side: Side) -> str:
        arm = plan.arms[side.arm]
        tests = [t.identity for t in plan.tests_of(arm, side.condition, side.levels, claim.metric)]
        return digest(arm.key(plan.suite.first_seed), tests, claim.metric_of(side))

    for baseline in claim.counted:
        yield digest(sorted([identity(claim.model), identity(baseline.side)]))

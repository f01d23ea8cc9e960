"""Remember the seeds at which each comparison was first answered.

Raising them after seeing the answer is a look that the intervals don't allow for.
"""

from collections.abc import Iterator

from bench.plan.trials import Plan
from bench.scoring.looks import Look
from bench.scoring.readings import Readings
from bench.store.records import Record, digest
from bench.store.run_folder import Run
from bench.suite.suite import Claim, Side


def remember(look: Look) -> None:
    if look.decision.answer != "untested":
        _remember(look.readings, look.claim, look.seeds)


def remember_format_1(readings: Readings, earlier: Run) -> None:
    """That format remembered nothing, but the run folder that is to be replaced still tells."""
    plan, keys = readings.plan, {trial.key for trial in earlier.summary.trials}
    tested = {verdict.claim for verdict in earlier.verdicts if verdict.verdict != "untested"}
    for claim in () if earlier.answers else plan.suite.claims:
        first = plan.arms[claim.model.arm].key_in_format_1(plan.suite.first_seed)
        if claim.id in tested and first in keys:
            _remember(readings, claim, earlier.summary.seeds)


def seeds_shown_before(look: Look) -> int | None:
    """The seeds of an earlier answer, if they were fewer."""
    records = (
        look.readings.store.get("shown", key) for key in _keys(look.readings.plan, look.claim)
    )
    fewest = min((record.info["seeds"] for record in records if record), default=look.seeds)
    return fewest if fewest < look.seeds else None


def _remember(readings: Readings, claim: Claim, seeds: int) -> None:
    for key in _keys(readings.plan, claim):
        if readings.store.get("shown", key) is None:
            readings.store.put("shown", key, Record({"seeds": seeds}))


def _keys(plan: Plan, claim: Claim) -> Iterator[str]:
    def identity(side: Side) -> str:
        arm = plan.arms[side.arm]
        tests = [t.identity for t in plan.tests_of(arm, side.condition, side.levels, claim.metric)]
        return digest(arm.key(plan.suite.first_seed), tests, claim.metric_of(side))

    for baseline in claim.counted:
        yield digest(sorted([identity(claim.model), identity(baseline.side)]))

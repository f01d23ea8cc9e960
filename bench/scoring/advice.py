"""What would settle an open claim. Adding seeds to those already seen would not be valid."""

from dataclasses import replace

from bench.analysis.answers import alpha_for, seeds_to_settle
from bench.names import plural
from bench.scoring.evidence import Look
from bench.suite.schema import MOST_TRIALS
from bench.suite.suite import Suite

SPARE = 3  # times the estimated seeds at a last look, since a few seeds estimate them poorly


def fresh_seed(suite: Suite) -> int:
    """The next round number past every seed that this suite could have trained."""
    most = max([suite.seeds, *(claim.looks[-1] for claim in suite.claims)])
    return ((suite.first_seed + most - 1) // 100 + 1) * 100


def to_settle(look: Look) -> tuple[str, str]:
    """The advice, and the command that it leads up to, if there is one."""
    plan, claim = look.readings.plan, look.claim
    suite, leads = plan.suite, [lead for lead in look.decision.leads if lead]
    # A small first look spares the arms that this claim doesn't need.
    first = (suite.seeds,) if plan.arms.keys() - set(claim.deciding_arms) else ()
    needed = seeds_to_settle(leads, alpha_for(len(leads), (len(first) + 2) * claim.tries))
    fresh = fresh_seed(suite)
    if (
        needed is not None
        and SPARE * needed * len(suite.models) * len(suite.regimes) <= MOST_TRIALS
    ):
        needed = max(needed, look.seeds + 1, suite.seeds + 1)
        command = suite.command.with_seeds((*first, needed, SPARE * needed), fresh)
        return f"About {needed:,} new seeds should settle it. This adds more only if not:", str(
            command
        )
    cut = suite.regimes[claim.model.regime].data.cut
    units = plural(cut.group or "image")
    why = f"These test {units} are too few to settle it, with any number of seeds."
    if needed is not None:
        why = f"It would take about {needed:,} seeds, more than a run may have."
    if suite.has_more_data:
        command = replace(suite.command.with_seeds(None, fresh), profile="full")
        return f"{why} The full profile has more data:", str(command)
    if cut.test_size and not cut.group:  # more images of the same groups are no larger a sample
        command = suite.command.with_seeds(suite.command.seeds, fresh)
        command = replace(command, sets=(*command.sets, "dataset.test_size=null"))
        return f"{why} To test on all of them:", str(command)
    return why, ""

"""Find the run that would decide an open claim.

Every such run starts from new seeds. Adding to seeds that were already seen would be a look
that the intervals don't allow for.
"""

from dataclasses import replace

from bench.analysis.answers import alpha_for, seeds_to_settle
from bench.plan.trials import Plan
from bench.scoring.judge import MOST_ADVISED_SEEDS, lead_of
from bench.store.answers import Answer
from bench.suite.suite import Claim, Suite

SPARE = 2  # a last look has this many times the estimated seeds, as that estimate is rough


def fresh_seed(suite: Suite) -> int:
    """Return the next round number past every seed that this suite could have trained."""
    most = max([suite.seeds, *(claim.looks[-1] for claim in suite.claims)])
    return ((suite.first_seed + most - 1) // 100 + 1) * 100


def with_remedy(answer: Answer, claim: Claim, plan: Plan) -> Answer:
    """Add to an open answer what would decide it, and the command for that if there is one."""
    suite, fresh = plan.suite, answer.fresh_seed
    leads = [lead for comparison in answer.counted if (lead := lead_of(comparison))]
    # A small first look spares the arms that this claim doesn't need.
    first = (suite.seeds,) if plan.arms.keys() - set(claim.deciding_arms) else ()
    alpha = alpha_for(len(leads), (len(first) + 2) * claim.tries, MOST_ADVISED_SEEDS)
    needed = seeds_to_settle(leads, [comparison.margin for comparison in answer.counted], alpha)
    if needed and needed <= MOST_ADVISED_SEEDS:
        needed = max(needed, answer.look + 1, suite.seeds + 1)
        command = suite.command.with_seeds((*first, needed, SPARE * needed), fresh)
        return answer.updated(remedy="seeds", seeds_needed=needed, command=str(command))
    if suite.has_more_data:
        command = replace(suite.command.with_seeds(None, fresh), profile="full")
        return answer.updated(remedy="full-profile", command=str(command))
    if needed:
        return answer.updated(remedy="too-many-seeds")
    options = suite.regimes[claim.model.regime].data.options
    if not options.test_size or options.group:  # more images of the same groups would not help
        return answer.updated(remedy="too-few-images")
    command = suite.command.with_seeds(suite.command.seeds, fresh)
    command = replace(command, sets=(*command.sets, "dataset.test_size=null"))
    return answer.updated(remedy="all-test-images", command=str(command))

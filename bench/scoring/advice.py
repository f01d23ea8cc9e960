"""Find the run that would decide an open claim.

Every such run starts from new seeds. Adding to seeds that were already seen would be a look
that the intervals don't allow for.
"""

from dataclasses import replace

from bench.analysis.answers import alpha_for, seeds_to_settle
from bench.plan.trials import Plan
from bench.scoring.judge import MOST_ADVISED_SEEDS, lead_of
from bench.store.answers import Answer
from bench.suite.command import Command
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
        command = _for_claims(plan).with_seeds((*first, needed, SPARE * needed), fresh)
        return answer.updated(remedy="seeds", seeds_needed=needed, command=str(command))
    if suite.has_more_data:
        command = replace(suite.command.with_seeds(None, fresh), profile="full")
        return answer.updated(remedy="full-profile", command=str(command))
    if needed:
        return answer.updated(remedy="too-many-seeds")
    options = suite.regimes[claim.model.regime].data.options
    if not options.test_size or options.group:  # more images of the same groups would not help
        return answer.updated(remedy="too-few-images")
    command = _for_claims(plan).with_seeds(suite.command.seeds, fresh)
    command = replace(command, sets=(*command.sets, "dataset.test_size=null"))
    return answer.updated(remedy="all-test-images", command=str(command))


def _for_claims(plan: Plan) -> Command:
    """Return the run's command without the models that no claim names, such as a leaderboard's."""
    suite = plan.suite
    named = {suite.models[model].family for claim in suite.claims for model, _ in claim.arms}
    if all(suite.models[model].family in named for model, _ in plan.arms):
        return suite.command
    return suite.command.with_only(sorted(named))

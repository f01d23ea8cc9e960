"""Decide which seeds to train next, from the claims and their answers so far.

A *look* tests a claim on a number of seeds that the suite fixed beforehand. Only the answer "open"
leads to a further look. All functions here are pure.
"""

from collections.abc import Mapping

from bench.plan.trials import Arm, Plan
from bench.scoring.claims import answer_claim
from bench.scoring.readings import Readings
from bench.store.answers import Answer
from bench.suite.suite import Claim

Answers = Mapping[str, Answer]  # by claim, the answer at its latest look


def next_look(claim: Claim, answers: Answers) -> int | None:
    """Return the seeds of the claim's next look, or None if its answer is final."""
    answer = answers.get(claim.id)
    if answer is None:
        return claim.looks[0]
    if answer.answer != "open":
        return None
    return next((seeds for seeds in claim.looks if seeds > answer.look), None)


def open_claims(plan: Plan, answers: Answers) -> list[str]:
    """Return the ids of the claims that have a further look."""
    return [claim.id for claim in plan.suite.claims if next_look(claim, answers)]


def seeds_wanted(plan: Plan, answers: Answers, *, at_most: bool = False) -> dict[Arm, int]:
    """Return how many seeds each arm needs for the next looks.

    With `at_most`, return what it needs if every open claim stays open until its last look.
    """
    wanted = {arm: plan.suite.first_seeds(name) for name, arm in plan.arms.items()}
    for claim in plan.suite.claims:
        look = next_look(claim, answers)
        if look is None:
            look = answers[claim.id].look
        elif at_most:
            look = claim.looks[-1]
        for arm, seeds in _seeds_of_look(plan, claim, look).items():
            wanted[arm] = max(wanted[arm], seeds)
    return wanted


def take_looks(readings: Readings, answers: Answers) -> Answers:
    """Return the answers after every look whose trials have all ended."""
    latest = dict(answers)
    for claim in readings.plan.suite.claims:
        while look := next_look(claim, latest):
            needed = _seeds_of_look(readings.plan, claim, look)
            if not all(readings.complete(arm, seeds) for arm, seeds in needed.items()):
                break
            latest[claim.id] = answer_claim(claim, look, readings)
    return latest


def _seeds_of_look(plan: Plan, claim: Claim, look: int) -> dict[Arm, int]:
    """Return the seeds that one look reads. Controls and checks keep those of the first look."""
    seeds = dict.fromkeys(claim.arms, claim.looks[0]) | dict.fromkeys(claim.deciding_arms, look)
    return {plan.arms[name]: count for name, count in seeds.items()}

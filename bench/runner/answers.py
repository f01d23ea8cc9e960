"""Give the answers to the user: early ones in the terminal, and final ones for the run folder."""

from bench.report.live import Display
from bench.report.sentences import worded
from bench.runner.looks import Answers, next_look, seeds_wanted
from bench.scoring.claims import answer_claim
from bench.scoring.history import remember, seeds_shown_before
from bench.scoring.readings import Readings
from bench.store.answers import Answer
from bench.suite.suite import Claim


def show_new_answers(readings: Readings, before: Answers, now: Answers, display: Display) -> None:
    """Print the answers that have just become final, unless the run is about to print them all."""
    plan = readings.plan
    settled = [c for c in plan.suite.claims if next_look(c, before) and not next_look(c, now)]
    if settled and not all(readings.complete(*need) for need in seeds_wanted(plan, now).items()):
        for claim in settled:
            answer = _to_show(readings, claim, now[claim.id].look)
            display.say(f"{answer.id}: {answer.sentence}", "bold", prose=True)


def final_answers(readings: Readings, answers: Answers) -> list[Answer]:
    """Return each claim's answer at its last look, with what later seeds add beside it."""
    claims = readings.plan.suite.claims
    return [_to_show(readings, claim, answers[claim.id].look) for claim in claims]


def _to_show(readings: Readings, claim: Claim, seeds: int) -> Answer:
    """Return the answer in words, and record in the store that it was shown."""
    answer = answer_claim(claim, seeds, readings, seeds_shown_before(readings, claim, seeds))
    remember(readings, claim, answer)
    return worded(answer)

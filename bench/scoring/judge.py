"""From a claim's last look to its answer, and to a verdict on each of its comparisons."""

from bench.analysis.answers import alpha_for, seeds_to_settle
from bench.scoring.advice import fresh_seed, to_settle
from bench.scoring.caveats import caveats_of, on_its_network
from bench.scoring.evidence import Evidence, Look
from bench.scoring.sentences import sentence
from bench.store.answers import Answer, SideScore, Verdict
from bench.suite.suite import Opponent


def answer_of(look: Look, earlier: int | None = None) -> Answer:
    claim, decision = look.claim, look.decision
    deciding = claim.counted[decision.deciding]
    sides = [look.evidence(side) for side in (claim.model, deciding.side)]
    caveats = caveats_of(look, *sides)
    if earlier:
        caveats.append(
            f"An answer was already shown at {earlier} seeds, so this is a further look, which its "
            "interval doesn't allow for. The valid way is to start from new seeds, with "
            f"--first-seed {fresh_seed(look.readings.plan.suite)}."
        )
    if claim.tries > 1:
        caveats.append(
            f"It is asked of each of {claim.tries} points of a grid, and its interval allows for "
            "that. `bench tune --write` chooses one point on validation data."
        )
    counted = [look.evidence(side) for side in (claim.model, *(b.side for b in claim.counted))]
    caveats += dict.fromkeys(note for side in counted for note in on_its_network(look, side))
    caveats += [claim.limit] * bool(claim.limit)
    advice, command = to_settle(look) if decision.answer == "open" else ("", "")
    return Answer(
        id=claim.id,
        answer=decision.answer,
        sentence=sentence(look),
        seeds=look.seeds_behind(deciding),
        says=claim.says,
        deciding=deciding.id,
        looks=list(claim.looks),
        advice=advice,
        command=command,
        caveats=caveats,
        setting=claim.setting,
        comparisons=verdicts_of(look),
        look=look.seeds,
    )


def verdicts_of(look: Look) -> list[Verdict]:
    model = look.evidence(look.claim.model)
    return [_verdict(look, model, baseline) for baseline in look.claim.baselines]


def _verdict(look: Look, model: Evidence, baseline: Opponent) -> Verdict:
    claim, other, lead = look.claim, look.evidence(baseline.side), look.lead(model, baseline)
    sides = _score(look, model), _score(look, other)
    verdict = Verdict(
        id=baseline.id,
        claim=claim.id,
        says=claim.says,
        model=claim.model.label,
        baseline=baseline.side.label,
        metric=sides[0].metric if sides[0].metric == sides[1].metric else claim.metric,
        verdict=lead.verdict if lead else "untested",
        margin=0 if baseline.role == "gate" else claim.margin,
        higher_is_better=look.metric.higher_is_better,
        sides=sides,
        examples=lead.comparison.examples if lead else 0,
        caveats=caveats_of(look, model, other),
        role=baseline.role,
        confidence=1 - alpha_for(len(claim.counted), claim.chances),
        **dict.fromkeys(["estimate", "low", "high", "p", "p_adjusted", "p_equivalent"]),
    )
    if lead is None:
        return verdict
    found = lead.comparison
    low, high = sorted(look.metric.clip_difference(look.sign * x) for x in (found.low, found.high))
    unsettled = lead.verdict == "inconclusive" and not lead.small
    figures = {
        "estimate": look.sign * found.estimate,
        "low": low,
        "high": high,
        "p": found.p,
        "p_adjusted": lead.adjusted(found.p),
        "p_equivalent": lead.adjusted(2 * found.p_equivalent(lead.margin)),
        "seeds_needed": seeds_to_settle([lead], found.alpha) if unsettled else None,
    }
    return verdict.model_copy(update=figures)


def _score(look: Look, evidence: Evidence) -> SideScore:
    side = evidence.side
    return SideScore(
        model=side.model,
        regime=side.regime,
        condition=side.condition,
        levels=list(side.levels),
        metric=look.claim.metric_of(side),
        mean=evidence.mean,
        seeds=len(evidence.trials),
    )

"""Apply the rule to a claim. It needs only arrays and the facts that an `Answer` stores."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from bench.analysis.answers import Ruling, decide, seeds_to_settle, verdict
from bench.analysis.crossed import ALPHA, Estimate
from bench.analysis.scores import Scores
from bench.store.answers import Answer, Cause, CheckResult, Comparison, SideScore
from bench.store.metrics import MetricInfo

ScoresOf = Callable[[SideScore, list[int]], Scores | None]  # a side's values at these seeds
MOST_ADVISED_SEEDS = 50
ROUNDING = 1e-6  # readings are stored as float32


def judged(answer: Answer, scores_of: ScoresOf | None = None) -> Answer:
    """Compute an answer's figures, verdicts and word from the values of its examples.

    Without `scores_of`, decide again from the stored variance components. An answer of release
    0.2 has none, and is returned as it is.
    """
    if (metric := answer.metric) is None:
        return answer
    if scores_of:
        answer = answer.updated(
            comparisons=[_measured(c, scores_of) for c in answer.comparisons],
            rival_gates=[_measured(c, scores_of) for c in answer.rival_gates],
            checks=[_checked(check, scores_of) for check in answer.checks],
        )
    counted, looks = answer.counted, len(answer.looks) * answer.tries
    outcome = decide([lead_of(c) for c in counted], [c.margin for c in counted], looks)
    deciding = counted[outcome.deciding]
    # A fixed network has one trial, which counts only if the other side is fixed too.
    seeds = min((side.seeds for side in deciding.sides if not side.fixed), default=1)
    answer = answer.updated(
        answer=outcome.answer,
        deciding=deciding.id,
        seeds=seeds,
        comparisons=[_with_verdict(c, metric, outcome.alpha) for c in answer.comparisons],
        rival_gates=[_with_verdict(c, metric, outcome.alpha) for c in answer.rival_gates],
    )
    causes = [] if outcome.answer == "untested" else list(_causes(answer))
    if causes:
        void = [c.updated(verdict="invalid", seeds_needed=None) for c in answer.comparisons]
        answer = answer.updated(answer="invalid", deciding="", comparisons=void)
    return answer.updated(causes=causes)


def lead_of(comparison: Comparison) -> Estimate | None:
    """Return a comparison's estimate with the sign for which above zero favours the claim."""
    found = comparison.components
    if found is None or comparison.higher_is_better:
        return found
    return replace(found, estimate=-found.estimate)


def _scores(side: SideScore, seeds: list[int], scores_of: ScoresOf) -> Scores | None:
    """Fetch a side's values at these seeds, if there are any."""
    scores = scores_of(side, seeds) if seeds else None
    return scores.without_seed_variance() if scores and side.fixed else scores


def _with_mean(side: SideScore, scores: Scores | None, higher_is_better: bool) -> SideScore:
    beats_blind = None
    if scores and side.blind is not None and (found := scores.interval()):
        lead = found.low - side.blind if higher_is_better else side.blind - found.high
        beats_blind = lead > ROUNDING
    return side.updated(mean=scores.mean if scores else None, beats_blind=beats_blind)


def _measured(comparison: Comparison, scores_of: ScoresOf) -> Comparison:
    """Fill in a comparison's means and variance components."""
    sides = comparison.sides
    ours, theirs = (_scores(side, side.seed_numbers, scores_of) for side in sides)
    found = ours.against(theirs, paired=comparison.paired) if ours and theirs else None
    left_out, overall = 0, None
    if ours and theirs and ours.examples == theirs.examples:
        finite = np.isfinite(np.concatenate([ours.values, theirs.values]))
        left_out = int(finite.any(axis=0).sum() - finite.all(axis=0).sum())
    varying = [side for side in sides if not side.fixed]
    if found and varying and all(side.later_seed_numbers for side in varying):
        a, b = (_scores(s, s.seed_numbers + s.later_seed_numbers, scores_of) for s in sides)
        overall = a.against(b) if a and b else None
    return comparison.updated(
        sides=(
            _with_mean(sides[0], ours, comparison.higher_is_better),
            _with_mean(sides[1], theirs, comparison.higher_is_better),
        ),
        components=found,
        examples_left_out=left_out,
        estimate_all_seeds=overall.estimate if overall else None,
    )


def _checked(check: CheckResult, scores_of: ScoresOf) -> CheckResult:
    """Measure a check. One that can't be measured does not pass."""

    def measured(side: SideScore) -> SideScore:
        scores = _scores(side, side.seed_numbers, scores_of)
        return _with_mean(side, scores, check.metric.higher_is_better)

    side, minus = measured(check.side), measured(check.minus) if check.minus else None
    ours, theirs = side.mean, minus.mean if minus else 0
    value = None if ours is None or theirs is None else ours - theirs
    passed = (
        value is not None
        and (check.min is None or value >= check.min - ROUNDING)
        and (check.max is None or value <= check.max + ROUNDING)
    )
    return check.updated(side=side, minus=minus, value=value, passed=passed)


def _with_verdict(comparison: Comparison, metric: MetricInfo, alpha: float) -> Comparison:
    """Compute a comparison's interval, p-values and verdict from its variance components."""
    if not (comparison.components and (lead := lead_of(comparison))):
        return comparison.updated(confidence=1 - alpha)
    found, lead = replace(comparison.components, alpha=alpha), replace(lead, alpha=alpha)
    ruling: Ruling = verdict(lead.estimate, lead.low, lead.high, comparison.margin)
    if any(side.masked for side in comparison.sides):
        ruling = "invalid"
    undecided = ruling == "inconclusive"
    needed = seeds_to_settle([lead], [comparison.margin], alpha) if undecided else None
    return comparison.updated(
        estimate=found.estimate,
        low=metric.clip_difference(found.low),
        high=metric.clip_difference(found.high),
        p=found.p,
        p_adjusted=min(found.p * ALPHA / alpha, 1),
        p_equivalent=min(2 * found.p_equivalent(comparison.margin) * ALPHA / alpha, 1),
        verdict=ruling,
        examples=found.examples,
        seeds_needed=needed if needed and needed <= MOST_ADVISED_SEEDS else None,
        confidence=1 - alpha,
        components=found,
    )


def _causes(answer: Answer) -> Iterator[Cause]:
    """Yield each reason why the experiment can't answer its claim."""
    yield from (Cause(kind="check", side=c.side) for c in answer.checks if not c.passed)
    model = answer.comparisons[0].sides[0]
    # A model that learned nothing passes any negative control, so it shows nothing. Only a check
    # of accuracy itself may expect that result.
    checked = [side for check in answer.checks if not check.metric.primary for side in check.sides]
    rivals = [c.sides[1] for c in answer.counted if c.role == "rival"]
    for side in [model, *rivals, *checked]:
        if 2 * side.at_chance > side.seeds:
            yield Cause(kind="at-chance", side=side)
    for side in [model, *(c.sides[1] for c in answer.counted)]:
        if side.masked:
            yield Cause(kind="masked", side=side)
    for comparison in answer.rival_gates:
        if _fails_gate(comparison, reports_lead=answer.answer in ("yes", "negligible")):
            yield Cause(kind="gate", side=comparison.sides[0], gate=comparison.sides[1])


def _fails_gate(comparison: Comparison, *, reports_lead: bool) -> bool:
    """Tell whether a trained rival is no better than a gate.

    While its interval leaves that undecided, the claim may get more seeds. But no lead is
    reported over a rival whose mean is no better than the gate's.
    """
    lead = lead_of(comparison)
    if lead is None or lead.low > 0:
        return False
    ruled_out = verdict(lead.estimate, lead.low, lead.high, comparison.margin) != "inconclusive"
    return ruled_out or (reports_lead and lead.estimate <= 0)

"""Put a plan's claims and rankings to the statistics."""

from dataclasses import dataclass

import numpy as np

from bench.analysis.crossed import Comparison, Values, compare, interval, testable
from bench.analysis.ranking import rank
from bench.analysis.verdicts import Case, Decision, decide
from bench.scoring.readings import Readings, Trial
from bench.store import summary
from bench.suite.plan import Arm, Plan
from bench.suite.suite import Claim, Side
from bench.trial.measure import all_metrics

NEARLY_PERFECT = 0.002


def bounds(table: Values) -> dict[str, float | None]:
    spread = interval(table) if testable(table) else None
    return {"low": spread.low if spread else None, "high": spread.high if spread else None}


def warnings_of(arm: Arm, trial: Trial) -> list[str]:
    """Signs that a trial has not learned its task. An untrained floor is not meant to."""
    accuracy, labels = trial.training.validation_accuracy, arm.data.validation.labels
    chance, target = np.bincount(labels).max() / len(labels), arm.spec.recipe.stop_at
    if not trial.training.history:
        return []
    if accuracy <= chance + 2 * np.sqrt(chance * (1 - chance) / len(labels)):
        return ["ended at chance"]
    return [f"never reached {target:.1%} on validation"] if target and accuracy < target else []


@dataclass(frozen=True)
class _Evidence:
    side: Side
    arm: Arm
    trials: list[Trial]
    table: Values | None = None
    chance: float | None = None

    @property
    def mean(self) -> float | None:
        has_values = self.table is not None and np.isfinite(self.table).any()
        return float(np.nanmean(self.table)) if self.table is not None and has_values else None


def judge(plan: Plan, readings: Readings) -> list[summary.Verdict]:
    drafts, cases = [], []
    for claim in plan.suite.claims:
        a, b = (_evidence(plan, readings, claim, side) for side in claim.sides)
        higher = all_metrics()[claim.metric][1].higher_is_better
        cases.append(Case(_compare(a, b), claim.margin, higher))
        sides = tuple(_side(claim, evidence) for evidence in (a, b))
        drafts.append((claim, sides, _caveats(claim, a, b, plan.suite.seeds)))
    return [
        _verdict(*draft, case, decision)
        for draft, case, decision in zip(drafts, cases, decide(cases), strict=True)
    ]


def _evidence(plan: Plan, readings: Readings, claim: Claim, side: Side) -> _Evidence:
    arm = plan.arms[side.model, side.regime]
    found = readings.table(arm, side.condition, side.levels, claim.metric_of(side))
    return _Evidence(side, arm, readings.trials[arm], *(found or (None, None)))


def _compare(a: _Evidence, b: _Evidence) -> Comparison | None:
    if a.table is None or b.table is None or not testable(a.table, b.table):
        return None
    same_trials = [trial.key for trial in a.trials] == [trial.key for trial in b.trials]
    return compare(a.table, b.table, paired=same_trials)


def _side(claim: Claim, evidence: _Evidence) -> summary.SideScore:
    side = evidence.side
    return summary.SideScore(
        model=side.model,
        regime=side.regime,
        condition=side.condition,
        levels=list(side.levels),
        metric=claim.metric_of(side),
        mean=evidence.mean,
        seeds=len(evidence.trials),
    )


def _caveats(claim: Claim, a: _Evidence, b: _Evidence, seeds: int) -> list[str]:
    metric, notes = all_metrics()[claim.metric][1], []

    def at_chance(side: _Evidence) -> bool:
        if side.chance is None or side.table is None or not testable(side.table):
            return False
        spread = interval(side.table)
        return spread.low <= side.chance if metric.higher_is_better else spread.high >= side.chance

    def perfect(side: _Evidence) -> bool:
        best, mean = metric.perfect, side.mean
        return best is not None and mean is not None and abs(mean - best) <= NEARLY_PERFECT

    if at_chance(a) and at_chance(b):
        notes.append("Neither side is shown to beat chance.")
    if perfect(a) and perfect(b):
        notes.append("Both sides are at or near a perfect score, so this test can't part them.")
    for side in (a, b):
        name = f"{side.arm.model}@{side.arm.regime}"
        if len(side.trials) < seeds:
            notes.append(f"{seeds - len(side.trials)} of {seeds} trials of {name} failed.")
        elif side.table is None:
            notes.append(f"{name} gives no {claim.metric_of(side.side)} under this condition.")
        faults = [fault for trial in side.trials for fault in warnings_of(side.arm, trial)]
        notes += [f"{faults.count(f)} of {seeds} trials of {name} {f}." for f in faults]
    return list(dict.fromkeys(notes))


def _verdict(
    claim: Claim,
    sides: tuple[summary.SideScore, ...],
    caveats: list[str],
    case: Case,
    made: Decision,
) -> summary.Verdict:
    found = case.comparison
    return summary.Verdict(
        id=claim.id,
        claim=claim.key,
        says=claim.says,
        model=claim.sides[0].label,
        baseline=claim.sides[1].label,
        metric=sides[0].metric if sides[0].metric == sides[1].metric else claim.metric,
        estimate=found.estimate if found else None,
        low=found.low if found else None,
        high=found.high if found else None,
        p=found.p if found else None,
        p_adjusted=made.p_adjusted,
        p_equivalent=made.p_equivalent,
        verdict=made.verdict,
        margin=claim.margin,
        higher_is_better=case.higher_is_better,
        sides=(sides[0], sides[1]),
        examples=found.examples if found else 0,
        seeds_needed=made.seeds_needed,
        caveats=caveats,
    )


def rankings(plan: Plan, readings: Readings) -> list[summary.Ranking]:
    """One for each `rank` entry and test set."""
    result = []
    for condition, metric in plan.suite.rank:
        levels, higher = plan.suite.conditions[condition].levels, all_metrics()[metric][1]
        for arms in plan.by_test_set():
            found = {arm: readings.table(arm, condition, levels, metric) for arm in arms}
            tables = [(arm, table[0]) for arm, table in found.items() if table]
            tables = [(arm, table) for arm, table in tables if np.isfinite(table).any()]
            order = rank([table for _, table in tables], higher_is_better=higher.higher_is_better)
            ranks = [
                summary.Rank(
                    model=tables[index][0].model,
                    regime=tables[index][0].regime,
                    rank=place,
                    mean=float(np.nanmean(tables[index][1])),
                    tied_with=tied,
                    **bounds(tables[index][1]),
                )
                for place, (index, tied) in enumerate(order, 1)
            ]
            result.append(summary.Ranking(condition=condition, metric=metric, ranks=ranks))
    return result

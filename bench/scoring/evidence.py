"""The evidence for a claim at one number of seeds."""

from dataclasses import dataclass, replace
from functools import cached_property

from bench.analysis.answers import Decision, Lead, alpha_for, decide
from bench.analysis.crossed import mean_of_seeds
from bench.plan.trials import Arm
from bench.scoring.readings import Readings, Trial
from bench.scoring.scores import Scores
from bench.store.metrics import MetricInfo
from bench.suite.suite import Claim, Opponent, Side


@dataclass(frozen=True)
class Evidence:
    """What one side of a claim has to show at one look."""

    side: Side
    arm: Arm
    seeds: int  # that were to be trained
    trials: list[Trial]  # that finished
    scores: Scores | None

    @property
    def mean(self) -> float | None:
        return mean_of_seeds(self.scores.values) if self.scores else None


@dataclass(frozen=True)
class Look:
    """A claim at one of its numbers of seeds. Later seeds never change it."""

    readings: Readings
    claim: Claim
    seeds: int

    @property
    def metric(self) -> MetricInfo:
        return self.readings.plan.suite.metrics.info(self.claim.metric)

    @property
    def sign(self) -> int:
        """Times model minus baseline, it gives the model's lead."""
        return 1 if self.metric.higher_is_better else -1

    @cached_property
    def decision(self) -> Decision:
        model = self.evidence(self.claim.model)
        return decide([self.lead(model, baseline) for baseline in self.claim.counted])

    def evidence(self, side: Side) -> Evidence:
        """Further looks add no seeds to a control."""
        claim, arm = self.claim, self.readings.plan.arms[side.arm]
        seeds = self.seeds if side.arm in claim.deciding_arms else claim.looks[0]
        scores = self.readings.scores(
            arm, side.condition, side.levels, claim.metric_of(side), seeds
        )
        tests = self.readings.plan.tests_of(arm, side.condition, side.levels, claim.metric)
        seeds = len(self.readings.plan.seeds(arm, seeds))
        return Evidence(side, arm, seeds, self.readings.trials(arm, seeds, tests), scores)

    def seeds_behind(self, baseline: Opponent) -> int:
        """Of the side with fewer that finished. A fixed network counts only against another."""
        sides = [self.evidence(side) for side in (self.claim.model, baseline.side)]
        return min(len(side.trials) for side in [s for s in sides if not s.arm.fixed] or sides)

    def lead(self, model: Evidence, baseline: Opponent) -> Lead | None:
        other, claim = self.evidence(baseline.side), self.claim
        if not (model.scores and other.scores):
            return None
        same_trials = [trial.key for trial in model.trials] == [trial.key for trial in other.trials]
        ours, theirs = model.scores.times(self.sign), other.scores.times(self.sign)
        if (found := ours.against(theirs, paired=same_trials)) is None:
            return None
        found = replace(found, alpha=alpha_for(len(claim.counted), claim.chances))
        gate = baseline.role == "gate"
        return Lead(found, 0 if gate else claim.margin, gate)

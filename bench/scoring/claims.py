"""Answer a suite's claim: gather the facts about its sides, and pass them to the rule."""

from collections import Counter
from functools import partial

from bench.analysis.scores import Scores
from bench.scoring.advice import fresh_seed, with_remedy
from bench.scoring.judge import judged
from bench.scoring.masking import signs_of_masking
from bench.scoring.readings import Readings, Trial
from bench.scoring.training import AT_CHANCE, is_trained, warnings_of
from bench.store.answers import Answer, Called, CheckResult, Comparison, Role, SideScore
from bench.suite.suite import Claim, Side, Suite


def answer_claim(
    claim: Claim, seeds: int, readings: Readings, shown_at: int | None = None
) -> Answer:
    """Answer a claim at the look that has `seeds` seeds. The answer has no sentence yet.

    Controls and checks keep the seeds of the first look. `shown_at` is the smaller number of
    seeds at which an earlier run answered the claim.
    """
    suite, info = readings.plan.suite, readings.plan.arms[claim.model.arm].data.info
    metric = suite.metrics.info(claim.metric)

    def count(side: Side) -> int:
        return seeds if side.arm in claim.deciding_arms else claim.looks[0]

    measured = {(s, name): _facts(readings, s, name, count(s)) for s, name in claim.measured}
    facts = {side: measured[side, claim.metric] for side in claim.sides}
    keys = {s: [t.key for t in _trials(readings, s, claim.metric, count(s))] for s in facts}

    def comparison(name: str, role: Role, ours: Side, theirs: Side, margin: float) -> Comparison:
        same_layer = ours.layer == theirs.layer
        return Comparison(
            id=name,
            claim=claim.id,
            says=claim.says,
            model=ours.label,
            baseline=theirs.label,
            metric=facts[ours].metric if same_layer else claim.metric,
            margin=margin,
            higher_is_better=metric.higher_is_better,
            sides=(facts[ours], facts[theirs]),
            role=role,
            paired=keys[ours] == keys[theirs],
        )

    question = Answer(
        id=claim.id,
        says=claim.says,
        looks=list(claim.looks),
        setting=claim.setting,
        look=seeds,
        tries=claim.tries,
        metric=metric,
        noun=info.noun,
        group=info.group,
        small_data=_small_data(suite, claim),
        limit=claim.limit,
        shown_at=shown_at,
        fresh_seed=fresh_seed(suite),
        checks=[
            CheckResult(
                side=measured[check.side, check.metric],
                minus=measured[check.minus, check.metric] if check.minus else None,
                metric=suite.metrics.info(check.metric),
                min=check.min,
                max=check.max,
            )
            for check in claim.checks
        ],
        rival_gates=[
            comparison(f"{rival.id}-{gate.id}", "gate", rival.side, gate.side, claim.margin)
            for rival in claim.baselines
            for gate in claim.baselines
            if (rival.role, gate.role) == ("rival", "gate") and facts[rival.side].trained
        ],
        comparisons=[
            comparison(b.id, b.role, claim.model, b.side, 0 if b.role == "gate" else claim.margin)
            for b in claim.baselines
        ],
    )
    answer = judged(question, partial(_scores, readings))
    return with_remedy(answer, claim, readings.plan) if answer.answer == "open" else answer


def _trials(readings: Readings, side: Side, metric: str, seeds: int | None) -> list[Trial]:
    """Return the trials among the first `seeds` that took all of a side's tests."""
    arm = readings.plan.arms[side.arm]
    tests = readings.plan.tests_of(arm, side.condition, side.levels, metric)
    return readings.trials(arm, seeds, tests)


def _facts(readings: Readings, side: Side, metric: str, seeds: int) -> SideScore:
    """Collect what the rule and the wording need to know about one side."""
    suite, arm = readings.plan.suite, readings.plan.arms[side.arm]
    condition, trials = suite.conditions[side.condition], _trials(readings, side, metric, seeds)
    numbers = [trial.seed for trial in trials]
    every_seed = [trial.seed for trial in _trials(readings, side, metric, None)]
    warnings = Counter(text for trial in trials for text in warnings_of(readings, arm, trial))
    scores = readings.scores(arm, side.condition, side.levels, side.with_layer(metric), seeds)
    return SideScore(
        model=side.model,
        regime=side.regime,
        condition=side.condition,
        levels=list(side.levels),
        all_levels=set(side.levels) == set(condition.levels),
        metric=side.with_layer(metric),
        seeds=len(trials),
        seeds_planned=len(readings.plan.seeds(arm, seeds)),
        seed_numbers=numbers,
        later_seed_numbers=[seed for seed in every_seed if seed not in numbers],
        first_regime=side.regime == next(iter(suite.regimes)),
        fixed=arm.fixed,
        trained=any(is_trained(arm, trial) for trial in trials),
        parameters=max((trial.training.parameters for trial in trials), default=0),
        flops=max((trial.training.flops for trial in trials), default=0),
        at_chance=warnings[AT_CHANCE],
        warnings=warnings,
        blind=scores.blind if scores else None,
        masking=signs_of_masking(readings, arm, side.condition, seeds),
        called=Called(
            model=suite.models[side.model].called,
            regime=suite.regimes[side.regime].called,
            condition=condition.phrase(arm.data.info.noun),
            by=condition.by or "",
            levels=[condition.names[int(x)] for x in side.levels] if condition.names else [],
        ),
    )


def _scores(readings: Readings, side: SideScore, seeds: list[int]) -> Scores | None:
    """Read a side's values. Its seeds are all that finished, up to the last of `seeds`."""
    arm = readings.plan.arms[side.arm]
    count = max(seeds) - readings.plan.suite.first_seed + 1
    return readings.scores(arm, side.condition, tuple(side.levels), side.metric, count)


def _small_data(suite: Suite, claim: Claim) -> str:
    """Name the data if it is small: the sample of MNIST, or less than the `full` profile has."""
    sample = suite.regimes[claim.model.regime].data.ref.use == "mnist-5k"
    if not (sample or suite.has_more_data):
        return ""
    return suite.profile if suite.profile in ("smoke", "quick") else "sample"

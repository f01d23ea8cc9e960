"""What `bench tune` optimises in place of accuracy, and its tests on validation images.

A *goal* is one metric under one condition. It is measured as a run would measure it, but with the
validation images in place of the test images. A saved choice records it as an `Objective`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from bench.data.dataset import Dataset, Split
from bench.errors import BadInput, unknown
from bench.names import match
from bench.plan.loading import Loader
from bench.plan.trials import Arm, Plan
from bench.scoring.readings import Readings
from bench.suite.suite import CLEAN, Claim, Suite
from bench.trial.job import Test

ONE_POINT = 0.01  # the margin of a goal that has none


@dataclass(frozen=True)
class Goal:
    """One metric of one model, under one condition, averaged over some of its levels."""

    metric: str  # with its layer, as in probe_r2_x/top
    condition: str
    levels: tuple[float, ...] = ()  # none means all
    regime: str | None = None  # under which the claim compares the model
    margin: float = field(default=ONE_POINT, compare=False)  # the unit of its shortfalls


def find_claims(suite: Suite, ids: Sequence[str]) -> list[Claim]:
    """Return the claims with these ids. An id also names the claim at every point of a grid."""
    by_id: dict[str, list[Claim]] = {}
    for claim in suite.claims:
        for name in dict.fromkeys([claim.id.partition("[")[0], claim.id]):
            by_id.setdefault(name, []).append(claim)
    return [claim for typed in ids for claim in by_id[find_name("--claim", "claim", typed, by_id)]]


def read_goal(suite: Suite, metric: str | None, under: str | None) -> Goal:
    """Return the goal that `--metric` and `--under` name."""
    name, slash, layer = (metric or "accuracy").partition("/")
    name = find_name("--metric", "metric", name, suite.metrics.known)
    if suite.metrics.measures[suite.metrics.source(name)].layers is None:
        if slash:
            raise BadInput(f"--metric {metric}: {name} has no layers. Remove /{layer}.")
    elif not layer:
        raise BadInput(f"--metric {metric}: name a layer too, by its name or number after a /.")
    condition = find_name("--under", "condition", under or CLEAN, suite.conditions)
    return Goal(name + slash + layer, condition)


def measuring(suite: Suite, goal: Goal) -> Suite:
    """Return the suite with the goal's measure among those of its condition."""
    condition = suite.conditions[goal.condition]
    measures = (*condition.measures, suite.metrics.source(goal.metric))
    changed = {goal.condition: replace(condition, measures=measures)}
    return replace(suite, conditions={**suite.conditions, **changed})


def goals_of(suite: Suite, family: str, claims: Sequence[Claim]) -> list[Goal]:
    """Return what the claims compare of one model.

    A model that a claim does not compare is measured in the same way as the claim's own model.
    """
    goals = []
    for claim in claims:
        own = [side for side in claim.sides if suite.models[side.model].family == family]
        for side in own or [claim.model]:
            regime, margin = side.regime if own else None, claim.margin or ONE_POINT
            goals.append(Goal(claim.metric_of(side), side.condition, side.levels, regime, margin))
    return goals


def on_validation(plan: Plan, arm: Arm, goals: Sequence[Goal], loader: Loader) -> Arm:
    """Return the arm with validation images in place of test images, and the goals' tests alone."""
    names = dict.fromkeys(goal.condition for goal in goals)
    conditions = {name: plan.suite.conditions[name] for name in names}
    twins = {n: _validation_twin(plan, arm, n, loader) for n, c in conditions.items() if c.twin}
    by_digest = {twin.digest: twin for twin in twins.values()}
    data = replace(arm.data, test=arm.data.validation, twins=by_digest, others={})
    tests = {}
    for goal in goals:
        for level in goal.levels:
            (test,) = plan.tests_of(arm, goal.condition, [level], goal.metric)
            view, shown = test.view, _examples(data, test, goal.condition)
            if view.twin:
                view = replace(view, twin=twins[goal.condition].digest)
            found = Test.of(view, test.measure, shown, test.plugin, data.digest)
            tests[goal.condition, level, test.measure] = replace(found, subset=test.subset)
    return replace(arm, data=data, tests=tests)


def value_of(readings: Readings, arm: Arm, goal: Goal, seeds: int) -> float | None:
    """Return the goal's mean over the seeds, or None unless every seed gives a value."""
    scores = readings.scores(arm, goal.condition, goal.levels, goal.metric)
    if scores is None or np.isfinite(scores.values).any(axis=1).sum() < seeds:
        return None
    return float(np.nanmean(scores.values, axis=1).mean())


def _examples(data: Dataset, test: Test, condition: str) -> Dataset:
    """Return the validation images that the condition's `where` or `by` selects."""
    if test.subset.source:
        raise BadInput(
            f"conditions.{condition} has a test set of its own, with no validation images, and "
            "tuning never reads test images. Tune under another condition."
        )
    try:
        return data.testing(test.subset)
    except BadInput:
        raise BadInput(
            f"conditions.{condition}: no validation image has {test.subset.where}, and tuning "
            "never reads test images. Tune under another condition."
        ) from None


def _validation_twin(plan: Plan, arm: Arm, condition: str, loader: Loader) -> Split:
    """Return the validation images as the condition's `twin` redraws them."""
    regime = plan.suite.regimes[arm.regime]
    redrawn = replace(regime, data=regime.twins[condition], twins={}, others={})
    twin, own = loader.for_regime(redrawn)[0].validation, arm.data.validation
    alike = twin.images.shape == own.images.shape and np.array_equal(twin.labels, own.labels)
    if not alike or np.array_equal(twin.images, own.images):
        raise BadInput(
            f"conditions.{condition}.twin does not redraw the validation images, and tuning never "
            "reads test images. Give it options that redraw every split, or tune under another "
            "condition."
        )
    return twin


def find_name(option: str, kind: str, typed: str, known: Collection[str]) -> str:
    """Return the known name that the user typed after an option, or raise BadInput."""
    if (name := match(typed, known)) is None:
        raise BadInput(f"{option}: {unknown(kind, typed, known)}")
    return name

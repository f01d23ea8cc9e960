"""One model's search in `bench tune`: its candidates, and how each did on validation images."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from bench.plan.loading import Loader
from bench.plan.trials import Arm, Plan
from bench.runner.tuning.choosing import Score, best_of, next_lr
from bench.runner.tuning.goals import Goal, on_validation, value_of
from bench.scoring.readings import Readings
from bench.scoring.training import is_at_chance
from bench.suite.grid import RATE
from bench.suite.recipes import is_fine_tuned

LEARNING_RATES = (0.001, 0.003, 0.01, 0.03)
FINE_TUNING_RATES = (0.00003, 0.0001, 0.0003, 0.001)


@dataclass(frozen=True)
class Search:
    """The candidates of one model: each point of its grid, at each learning rate."""

    goals: Sequence[Goal]  # none means accuracy
    points: Sequence[Arm]  # with the goals' tests, and the recipe that the suite gives
    candidates: Mapping[float | None, Sequence[Arm]]  # by learning rate; None is a point's own

    @property
    def arms(self) -> list[Arm]:
        return [arm for arms in self.candidates.values() for arm in arms]


def start_search(
    plan: Plan,
    models: Sequence[str],
    goals: Sequence[Goal],
    learning_rates: Sequence[float],
    loader: Loader,
) -> Search:
    """Return the first candidates of one model. `models` names the points of its grid."""
    regime = _regime_for(plan, models[0], goals)
    arms = [plan.arms[name, regime] for name in models if (name, regime) in plan.arms]
    goals = [
        replace(g, regime=regime, levels=g.levels or plan.suite.conditions[g.condition].levels)
        for g in sorted(goals, key=lambda goal: goal.margin)
    ]
    goals = list(dict.fromkeys(goals))  # of equal goals, it keeps the smallest margin
    points = [on_validation(plan, arm, goals, loader) for arm in arms]
    grid = plan.suite.models[models[0]].point
    if RATE in grid or (grid and not learning_rates):
        return Search(goals, points, {None: points})
    return Search(
        goals, points, {lr: _at(points, lr) for lr in sorted(learning_rates or first_lrs(points))}
    )


def first_lrs(points: Sequence[Arm]) -> Sequence[float]:
    """Return the learning rates that a search starts from, unless the user lists some."""
    pretrained = all(is_fine_tuned(arm.spec.model) for arm in points)
    return FINE_TUNING_RATES if pretrained else LEARNING_RATES


def widened(search: Search, readings: Readings) -> Search:
    """Return the search with one more learning rate, if its best lies at an edge."""
    if lr := next_lr(*score_search(search, readings)):
        return replace(search, candidates={**search.candidates, lr: _at(search.points, lr)})
    return search


def score_search(search: Search, readings: Readings) -> tuple[list[Score], list[Score]]:
    """Return the score of every candidate, and then those of the best.

    Earlier points come first, and for each point the lower learning rates.
    """
    scores = [
        _score(search.candidates[lr][place], lr, search.goals, readings)
        for place in range(len(search.points))
        for lr in sorted(search.candidates, key=lambda lr: lr or 0)
    ]
    info = readings.plan.suite.metrics.info
    units = [g.margin if info(g.metric).higher_is_better else -g.margin for g in search.goals]
    return scores, best_of(scores, units)


def _regime_for(plan: Plan, model: str, goals: Sequence[Goal]) -> str:
    """Return the first regime in which a goal compares the model, or else the first that trains it.

    A regime with a learning rate or an optimizer of its own is passed over, because a saved
    learning rate does not apply to it.
    """
    recipes = {arm.regime: arm.spec.recipe for arm in plan.arms.values() if arm.model == model}
    first, named = next(iter(recipes)), {goal.regime for goal in goals}
    usual = recipes[first].lr, recipes[first].optimizer
    return next(
        (n for n, r in recipes.items() if n in named and (r.lr, r.optimizer) == usual), first
    )


def _at(points: Sequence[Arm], lr: float) -> list[Arm]:
    """Return the arms that train these points at one learning rate."""
    return [
        replace(
            arm,
            regime=f"{arm.regime} lr {lr:g}",  # for the lines that show progress
            spec=replace(arm.spec, recipe=arm.spec.recipe.model_copy(update={"lr": lr})),
        )
        for arm in points
    ]


def _score(arm: Arm, lr: float | None, goals: Sequence[Goal], readings: Readings) -> Score:
    suite, trials, stop_at = readings.plan.suite, readings.trials(arm), arm.spec.recipe.stop_at
    point = suite.models[arm.model].point
    if len(trials) < suite.seeds:
        return Score(point, lr, None, values=(None,) * len(goals))
    accuracy = fmean(min(trial.training.validation_accuracy, stop_at or 1) for trial in trials)
    at_chance = sum(is_at_chance(readings, arm, trial) for trial in trials)
    return Score(
        point,
        lr,
        round(accuracy, 9),
        epochs=fmean(trial.training.epochs for trial in trials) if stop_at else 0,
        learned=at_chance <= len(trials) / 2,
        values=tuple(value_of(readings, arm, goal, suite.seeds) for goal in goals),
    )

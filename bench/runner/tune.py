"""Pick learning rates on the validation split, with the same grid for every model."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from bench.runner.session import Session
from bench.suite.file import SuiteFile
from bench.suite.plan import Arm, Plan
from bench.suite.read import read_suite


def tune(
    file: SuiteFile, session: Session, rates: Sequence[float]
) -> dict[str, dict[float, float | None]]:
    """Each model's mean validation accuracy at each rate, under the first regime that trains it.

    None marks a rate at which a trial failed. No test image is scored.
    """
    plan = session.plan(file, read_suite(file))
    firsts = {arm.model: arm for arm in reversed(plan.arms.values())}
    trained = [firsts[name] for name in plan.suite.models if name in firsts]
    grid = {(arm.model, rate): _at(arm, rate) for arm in trained for rate in rates}
    arms = {(arm.model, arm.regime): arm for arm in grid.values()}
    ledger = session.ledger(Plan(replace(plan.suite, claims=[]), arms))
    readings = session.carry_out(ledger).readings
    result: dict[str, dict[float, float | None]] = {}
    for (model, rate), arm in grid.items():
        accuracies = [trial.training.validation_accuracy for trial in readings.trials(arm)]
        whole = len(accuracies) == plan.suite.seeds
        result.setdefault(model, {})[rate] = fmean(accuracies) if whole else None
    return result


def best_rate(accuracies: dict[float, float | None]) -> float | None:
    """A tie goes to the lower rate."""
    scored = {rate: round(value, 9) for rate, value in accuracies.items() if value is not None}
    return max(sorted(scored), key=lambda rate: scored[rate], default=None)


def _at(arm: Arm, rate: float) -> Arm:
    spec = replace(arm.spec, recipe=arm.spec.recipe.model_copy(update={"lr": rate}))
    return replace(arm, regime=f"{arm.regime} lr {rate:g}", spec=spec, tests={})

"""`--dry-run`: show what a run would do and how long it would take, and write nothing."""

import time
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta

import psutil
from rich.table import Column, Table
from rich.text import Text

from bench.plan.trials import Arm, PendingTrial, Plan
from bench.report.live import Display
from bench.report.wording import counted
from bench.runner.checks.borrowing import match_references
from bench.runner.checks.preflight import check_and_order_trials
from bench.runner.checks.rehearsal import check_models
from bench.runner.checks.reuse import match_store
from bench.runner.looks import Answers, seeds_wanted, take_looks
from bench.runner.pace import BUDGET, Pace, nearest_pace, paces
from bench.runner.planning import guard_for, plan_suite
from bench.runner.references import open_references
from bench.runner.settings import Settings
from bench.runner.work import find_work, from_references
from bench.runner.workers import count_workers
from bench.scoring.readings import Readings
from bench.store.records import STORE, Store
from bench.suite.file import SuiteFile
from bench.suite.read import read_suite

# These are multiples of a worker's start-up time, which measures the machine's speed at Python.
RAY = 2.5  # to start and stop Ray and its workers
REPORT = 1.5  # to compute the statistics and write the report


def preview(file: SuiteFile, settings: Settings, display: Display, *, force: bool) -> None:
    """Print the suite's plan, what is stored, and an estimate of the time that the rest takes."""
    deadline = time.monotonic() + BUDGET
    suite, references = read_suite(file), open_references(file, settings, display, force=force)
    plan = plan_suite(
        file, suite, settings, display, force=force, dry_run=True, references=references
    )
    guard, store = guard_for(plan.suite, display), Store(settings.out / STORE, display.warn)
    check_models(plan, guard)
    plan = match_store(plan, store, guard)
    offered = match_references(plan, references, store, display).trials
    wanted, least, most = _work_left(Readings(plan, store, offered=offered), force)
    planning = time.time() - psutil.Process().create_time()  # a real run does the same first

    arms = dict.fromkeys(trial.arm for trial in [*least, *most])
    timed, start = paces(arms, display.warn, deadline - time.monotonic())
    if timed and len(timed) < len(arms):
        display.warn(
            "What was not timed counts as the same model in another regime, or else as the slowest "
            "model that was timed."
        )
    overhead = planning + start * (REPORT + (0 if settings.inline else RAY))
    workers = max(count_workers(most, settings), 1)

    def time_for(trials: Sequence[PendingTrial], workers: int = 1, overhead: float = 0) -> str:
        if trials and not timed:
            return "unknown"
        each = [_seconds(trial, nearest_pace(trial.arm, timed)) for trial in trials]
        return str(timedelta(seconds=round(overhead + max([sum(each) / workers, *each]))))

    _describe(plan, display)
    display.console.print(_table(plan, wanted, least, time_for))
    trials = {(arm.key(s), s) for arm, count in wanted.items() for s in plan.seeds(arm, count)}
    for line in from_references(lent for trial, lent in offered.items() if trial in trials):
        display.say(line)
    total = len({key for key, _ in trials})
    verdicts, more = sum(len(c.baselines) for c in plan.suite.claims), len(most) - len(least)
    display.say(
        f"{total} trials, {total - len(least)} stored; {verdicts} verdicts. Estimated time: "
        f"{'at least ' if more and timed else ''}{time_for(least, workers, overhead)} "
        f"with {counted(workers, 'worker')} at the speed of this machine's CPU."
    )
    if more:
        longest = f": at most {time_for(most, workers, overhead)} in all" if timed else ""
        display.say(f"Claims that stay undecided can ask for {more} more trials{longest}.")


def _work_left(
    readings: Readings, force: bool
) -> tuple[Mapping[Arm, int], Sequence[PendingTrial], Sequence[PendingTrial]]:
    """Follow the run through the looks that are stored, and return what is left after them.

    The results are the number of seeds that each arm needs next, the trials that are missing for
    that, and the trials that are missing if every claim stays undecided until its last look.
    """
    plan = readings.plan
    answers: Answers = {}
    while True:
        wanted = seeds_wanted(plan, answers)
        work = find_work(readings, wanted, force=force)
        if not work.stored:
            break
        readings = readings.adding(work.stored)
        answers = take_looks(readings, answers)
    most = find_work(readings, seeds_wanted(plan, answers, at_most=True), force=force)
    return wanted, check_and_order_trials(plan, work).pending, most.pending


def _seconds(trial: PendingTrial, pace: Pace) -> float:
    """Estimate how long the rest of a trial takes on one core."""
    data = trial.arm.data
    epochs = 0 if trial.trained else trial.arm.spec.recipe.epochs
    epoch = pace.training * len(data.train) + pace.validating * len(data.validation)
    untested = len(trial.tests_left) / max(len(trial.tests), 1)
    return epochs * epoch + untested * pace.testing * len(data.test)


def _describe(plan: Plan, display: Display) -> None:
    """Print the suite's seeds, datasets and conditions."""
    suite = plan.suite
    first = f", from seed {suite.first_seed}" if suite.first_seed else ""
    display.say(f"{suite.name} ({suite.profile}), {suite.seeds} seeds{first}", "bold")
    for info in {arm.data.info.name: arm.data.info for arm in plan.arms.values()}.values():
        display.say(
            f"{info.name}: {info.train:,} to train, {info.validation:,} to validate, "
            f"{info.test:,} to test, {'×'.join(map(str, info.image_shape))}"
        )
    for name, condition in suite.conditions.items():
        names = condition.names
        levels = (names[int(level)] if names else f"{level:.16g}" for level in condition.levels)
        display.say(f"Condition {name}: levels {', '.join(levels)}")


def _table(
    plan: Plan,
    wanted: Mapping[Arm, int],
    pending: Sequence[PendingTrial],
    time_for: Callable[[Sequence[PendingTrial]], str],
) -> Table:
    """Make a table of each arm's stored and missing trials."""
    names = (Column(heading, overflow="fold") for heading in ("Model", "Regime"))
    table = Table(*names, "Epochs", "Stored", "To train", "To measure", "Core time")
    for arm, count in wanted.items():
        left = [trial for trial in pending if arm in trial.arms]
        untrained = sum(trial.must_train for trial in left)
        counts = len(plan.seeds(arm, count)) - len(left), untrained, len(left) - untrained
        cells = arm.model, arm.regime, arm.spec.recipe.epochs, *counts, time_for(left)
        table.add_row(*(Text(str(cell)) for cell in cells))
    return table

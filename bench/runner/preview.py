"""`--dry-run`: the plan, what is stored, and how long the rest would take. It writes nothing."""

import time
from collections.abc import Callable
from datetime import timedelta

import psutil
from rich.table import Column, Table
from rich.text import Text

from bench.plan.trials import PendingTrial
from bench.report.live import Display
from bench.report.wording import counted
from bench.runner.looks import Answers, seeds_wanted, take_looks
from bench.runner.pace import Pace, paces
from bench.runner.planning import guard_for, plan_suite
from bench.runner.preflight import check_and_order_trials
from bench.runner.rehearsal import check_models
from bench.runner.reuse import match_store
from bench.runner.settings import Settings
from bench.runner.work import find_work
from bench.runner.workers import count_workers
from bench.scoring.readings import Readings
from bench.store.records import STORE, Store
from bench.suite.file import SuiteFile
from bench.suite.read import read_suite

# As multiples of a worker's start, which stands for the machine's speed at plain Python.
RAY = 2.5  # to start and stop it, workers included
REPORT = 1.5


def preview(file: SuiteFile, settings: Settings, display: Display, *, force: bool) -> None:
    plan = plan_suite(file, read_suite(file), settings, display, force=force, dry_run=True)
    guard, store = guard_for(plan.suite, display), Store(settings.out / STORE, display.warn)
    check_models(plan, guard)
    plan = match_store(plan, store, guard)
    readings, say = Readings(plan, store), display.say
    suite = plan.suite
    answers: Answers = {}
    while True:  # through the looks that are stored
        wanted = seeds_wanted(plan, answers)
        work = find_work(readings, wanted, force=force)
        if not work.stored:
            break
        readings = readings.adding(work.stored)
        answers = take_looks(readings, answers)
    least = check_and_order_trials(plan, work).pending
    at_most = seeds_wanted(plan, answers, at_most=True)
    most = find_work(readings, at_most, force=force).pending
    so_far = time.time() - psutil.Process().create_time()  # a real run does the same first
    seconds, start = _seconds([*least, *most], say)
    overhead = so_far + start * (REPORT + (0 if settings.inline else RAY))

    table = Table(
        Column("Model", overflow="fold"),
        Column("Regime", overflow="fold"),
        "Epochs",
        "Stored",
        "To train",
        "To measure",
        "Core time",
    )
    for arm, count in wanted.items():
        left = [trial for trial in least if arm in trial.arms]
        untrained = sum(trial.must_train for trial in left)
        counts = len(plan.seeds(arm, count)) - len(left), untrained, len(left) - untrained
        cells = arm.model, arm.regime, arm.spec.recipe.epochs, *counts
        time_left = _clock(sum(seconds[trial] for trial in left))
        table.add_row(*(Text(str(cell)) for cell in cells), time_left)
    first = f", from seed {suite.first_seed}" if suite.first_seed else ""
    say(f"{suite.name} ({suite.profile}), {suite.seeds} seeds{first}", "bold")
    for info in {arm.data.info.name: arm.data.info for arm in plan.arms.values()}.values():
        size = "×".join(map(str, info.image_shape))
        say(
            f"{info.name}: {info.train:,} to train, {info.validation:,} to validate, "
            f"{info.test:,} to test, {size}"
        )
    for name, condition in plan.suite.conditions.items():
        say(f"Condition {name}: levels {', '.join(f'{level:g}' for level in condition.levels)}")
    display.console.print(table)
    workers = max(count_workers(most, settings), 1)

    def time_for(trials: list[PendingTrial]) -> str:
        each = [seconds[trial] for trial in trials]
        return _clock(overhead + max([sum(each) / workers, *each]))

    total = len({arm.key(seed) for arm, count in wanted.items() for seed in plan.seeds(arm, count)})
    verdicts, more = sum(len(c.baselines) for c in suite.claims), len(most) - len(least)
    say(
        f"{total} trials, {total - len(least)} stored; {verdicts} verdicts. Estimated time: "
        f"{'at least ' * bool(more)}{time_for(least)} "
        f"with {counted(workers, 'worker')} at the pace of this machine's CPU."
    )
    if more:
        say(
            f"If claims stay open to their last look, {more} more trials: at most "
            f"{time_for(most)} in all."
        )


def _seconds(
    trials: list[PendingTrial], say: Callable[[str], None]
) -> tuple[dict[PendingTrial, float], float]:
    """Of each trial on one core, and of a worker's start."""
    found, start = paces(dict.fromkeys(trial.arm for trial in trials), say)
    slowest, seconds = max(found.values(), default=Pace()), {}
    for trial in trials:
        pace, data = found.get(trial.arm, slowest), trial.arm.data
        epochs = 0 if trial.trained else trial.arm.spec.recipe.epochs
        epoch = pace.training * len(data.train) + pace.validating * len(data.validation)
        left = len(trial.tests_left) / max(len(trial.tests), 1)
        seconds[trial] = epochs * epoch + left * pace.testing * len(data.test)
    return seconds, start


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))

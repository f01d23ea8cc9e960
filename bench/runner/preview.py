"""`--dry-run`: the plan, what is stored, and how long the rest would take. It writes nothing."""

import time
from collections.abc import Callable
from datetime import timedelta

import psutil
from rich.table import Column, Table
from rich.text import Text

from bench.plan.trials import PendingTrial
from bench.report.wording import counted
from bench.runner.ledger import Ledger
from bench.runner.pace import Pace, paces
from bench.runner.preflight import check_and_order_trials
from bench.runner.session import Session
from bench.scoring.looks import Looks
from bench.suite.file import SuiteFile
from bench.suite.read import read_suite

# As multiples of a worker's start, which stands for the machine's speed at plain Python.
RAY = 2.5  # to start and stop it, workers included
REPORT = 1.5


def preview(file: SuiteFile, session: Session, *, force: bool) -> None:
    plan = session.plan(file, read_suite(file), dry_run=True)
    ledger, say, suite = session.ledger(plan, force=force), session.display.say, plan.suite
    looks = Looks(ledger.readings)
    while True:  # through the looks that are stored
        wanted = looks.wanted()
        ledger.request(wanted)
        looks.advance()
        if looks.wanted() == wanted:
            break
    check_and_order_trials(ledger)
    least = ledger.pending
    ledger.request(looks.wanted(at_most=True))
    so_far = time.time() - psutil.Process().create_time()  # a real run does the same first
    seconds, start = _seconds(ledger, [*least, *ledger.pending], say)
    overhead = so_far + start * (REPORT + (0 if session.inline else RAY))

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
        untrained = sum(map(ledger.must_train, left))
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
    session.display.console.print(table)
    workers = max(session.workers(ledger.pending, None), 1)

    def time_for(trials: list[PendingTrial]) -> str:
        each = [seconds[trial] for trial in trials]
        return _clock(overhead + max([sum(each) / workers, *each]))

    total = len({arm.key(seed) for arm, count in wanted.items() for seed in plan.seeds(arm, count)})
    verdicts, more = sum(len(c.baselines) for c in suite.claims), len(ledger.pending) - len(least)
    say(
        f"{total} trials, {total - len(least)} stored; {verdicts} verdicts. Estimated time: "
        f"{'at least ' * bool(more)}{time_for(least)} "
        f"with {counted(workers, 'worker')} at the pace of this machine's CPU."
    )
    if more:
        say(
            f"If claims stay open to their last look, {more} more trials: at most "
            f"{time_for(ledger.pending)} in all."
        )


def _seconds(
    ledger: Ledger, trials: list[PendingTrial], say: Callable[[str], None]
) -> tuple[dict[PendingTrial, float], float]:
    """Of each trial on one core, and of a worker's start."""
    found, start = paces(dict.fromkeys(trial.arm for trial in trials), say)
    slowest, seconds = max(found.values(), default=Pace()), {}
    for trial in trials:
        pace, data = found.get(trial.arm, slowest), trial.arm.data
        epochs = trial.arm.spec.recipe.epochs * (trial.key not in ledger.trained)
        epoch = pace.training * len(data.train) + pace.validating * len(data.validation)
        left = len(ledger.tests_left(trial)) / max(len(trial.tests), 1)
        seconds[trial] = epochs * epoch + left * pace.testing * len(data.test)
    return seconds, start


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))

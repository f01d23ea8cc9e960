"""`--dry-run`: the plan, what is stored, and how long the rest would take. It writes nothing."""

import os
from dataclasses import replace
from datetime import timedelta

import numpy as np
import torch
from rich.table import Table
from rich.text import Text

from bench.runner.ledger import Ledger
from bench.runner.preflight import images_of, weigh, without_plugins
from bench.runner.session import Session
from bench.scoring.looks import Looks
from bench.suite.file import SuiteFile
from bench.suite.plan import Arm, PendingTrial
from bench.suite.read import read_suite
from bench.trial.cost import fastest
from bench.trial.model import build
from bench.trial.process import computing
from bench.trial.ranks import Ranks
from bench.trial.train import Trainer

Pace = tuple[float, float]  # seconds an image on one core: to train, and to look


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
    weigh(ledger)
    least = ledger.pending
    ledger.request(looks.wanted(at_most=True))
    seconds = _seconds(ledger, [*least, *ledger.pending])

    table = Table("Model", "Regime", "Epochs", "Stored", "To train", "To measure", "Core time")
    for arm, count in wanted.items():
        left = [trial for trial in least if arm in trial.arms]
        untrained = sum(trial.key not in ledger.trained for trial in left)
        counts = count - len(left), untrained, len(left) - untrained
        cells = arm.model, arm.regime, arm.spec.recipe.epochs, *counts
        time_left = _clock(sum(seconds[trial] for trial in left))
        table.add_row(*(Text(str(cell)) for cell in cells), time_left)
    start = f", from seed {suite.first_seed}" if suite.first_seed else ""
    say(f"{suite.name} ({suite.profile}), {suite.seeds} seeds{start}", "bold")
    for info in {arm.data.info.name: arm.data.info for arm in plan.arms.values()}.values():
        size = "×".join(map(str, info.image_shape))
        say(
            f"{info.name}: {info.train:,} to train, {info.validation:,} to validate, "
            f"{info.test:,} to test, {size}"
        )
    for name, condition in plan.suite.conditions.items():
        say(f"Condition {name}: levels {', '.join(f'{level:g}' for level in condition.levels)}")
    session.display.console.print(table)
    cores = os.cpu_count() or 1

    def time_for(trials: list[PendingTrial]) -> str:
        each = [seconds[trial] for trial in trials]
        return _clock(max([sum(each) / cores, *each]))

    total = len({arm.key(seed) for arm, count in wanted.items() for seed in plan.seeds(count)})
    verdicts, more = sum(len(c.baselines) for c in suite.claims), len(ledger.pending) - len(least)
    say(
        f"{total} trials, {total - len(least)} stored; {verdicts} verdicts. Estimated time: "
        f"{'at least ' * bool(more)}{time_for(least)} on this machine's {cores} CPU cores."
    )
    if more:
        say(
            f"If claims stay open to their last look, {more} more trials: at most "
            f"{time_for(ledger.pending)} in all."
        )
    if any(not ref.is_builtin for trial in seconds for ref in trial.arm.spec.model.walk()):
        say("Plug-ins were not run, and are taken to cost what the built-in models do.")


def _seconds(ledger: Ledger, trials: list[PendingTrial]) -> dict[PendingTrial, float]:
    arms = {trial.arm.model: trial.arm for trial in trials}
    paces = {name: pace for name, arm in arms.items() if (pace := _pace(arm))}
    slowest = max(paces.values(), default=(0.0, 0.0))
    return {
        trial: float(np.dot(images_of(ledger, trial), paces.get(trial.arm.model, slowest)))
        for trial in trials
    }


def _pace(arm: Arm) -> Pace | None:
    ref = without_plugins(arm.spec.model)
    model = build(ref, arm.data) if ref else None
    if model is None or not list(model.parameters()):
        return None if model is None else (0.0, 0.0)
    data = replace(arm.data, train=arm.data.train[: arm.spec.recipe.batch_size])
    trainer = Trainer(model, arm.spec, data, 0, torch.device("cpu"), Ranks())
    rows = torch.arange(trainer.examples)
    images = torch.rand(len(rows), *data.info.image_shape)
    with computing(1):
        training = fastest(lambda: trainer.step(rows, 1e-3, torch.Generator()))
        with torch.no_grad():
            looking = fastest(lambda: model.eval()(images))
    return training / len(rows), looking / len(rows)


def _clock(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))

"""`--dry-run`: the plan, what is stored, and how long the rest would take. It writes nothing."""

import os
from dataclasses import replace
from datetime import timedelta

import torch
from rich.table import Table
from rich.text import Text

from bench.runner.ledger import Ledger, Work
from bench.runner.preflight import images_of, without_plugins
from bench.runner.session import Session
from bench.suite.file import SuiteFile
from bench.suite.plan import Arm
from bench.suite.read import read_suite
from bench.trial.cost import fastest
from bench.trial.model import build
from bench.trial.process import computing
from bench.trial.ranks import Ranks
from bench.trial.train import Trainer

Pace = tuple[float, float]  # seconds an image on one core: to train, and to look


def preview(file: SuiteFile, session: Session, *, force: bool) -> None:
    plan = session.plan(file, read_suite(file), dry_run=True)
    ledger, say = session.ledger(plan, force=force), session.display.say
    seconds = _seconds(ledger)
    left = {work.key: work for work in ledger.pending}

    table = Table("Model", "Regime", "Epochs", "Stored", "To train", "To measure", "Core time")
    for arm in plan.arms.values():
        works = [left[key] for key in map(arm.key, range(plan.suite.seeds)) if key in left]
        untrained = sum(work.key not in ledger.trained for work in works)
        counts = plan.suite.seeds - len(works), untrained, len(works) - untrained
        cells = arm.model, arm.regime, arm.spec.recipe.epochs, *counts
        time_left = _clock(sum(seconds[work] for work in works))
        table.add_row(*(Text(str(cell)) for cell in cells), time_left)
    say(f"{plan.suite.name} ({plan.suite.profile}), {plan.suite.seeds} seeds", "bold")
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
    total = max([sum(seconds.values()) / cores, *seconds.values()])
    say(
        f"{ledger.total} trials, {ledger.total - len(left)} stored; {len(plan.suite.claims)} "
        f"verdicts. Estimated time: {_clock(total)} on this machine's {cores} CPU cores."
    )
    if any(not ref.is_builtin for work in seconds for ref in work.arm.spec.model.walk()):
        say("Plug-ins were not run, and are taken to cost what the built-in models do.")


def _seconds(ledger: Ledger) -> dict[Work, float]:
    arms = {work.arm.model: work.arm for work in ledger.pending}
    paces = {name: pace for name, arm in arms.items() if (pace := _pace(arm))}
    slowest = max(paces.values(), default=(0.0, 0.0))
    return {
        work: sum(
            count * pace
            for count, pace in zip(
                images_of(ledger, work), paces.get(work.arm.model, slowest), strict=True
            )
        )
        for work in ledger.pending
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

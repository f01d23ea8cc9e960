"""The run loop, and `bench.run`, which calls it from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bench.names import folder_name
from bench.report.build import copy_report, write_report
from bench.report.live import Display
from bench.report.terminal import show_verdicts
from bench.runner.answers import final_answers, show_new_answers
from bench.runner.calls import as_flags, called_from_python
from bench.runner.checks.borrowing import match_references
from bench.runner.checks.folder import check_run_folder, reserve
from bench.runner.checks.preflight import check_and_order_trials
from bench.runner.checks.rehearsal import check_models
from bench.runner.checks.reuse import match_store, remember_matches
from bench.runner.curves import remove_live_curves, require_log, store_curves, with_live_curves
from bench.runner.looks import Answers, open_claims, seeds_wanted, take_looks
from bench.runner.planning import guard_for, plan_suite
from bench.runner.provenance import provenance_of
from bench.runner.recorder import Recorder
from bench.runner.references import open_references
from bench.runner.result import Result
from bench.runner.saving import save_run
from bench.runner.settings import Settings, read_settings
from bench.runner.work import find_work, set_aside_trials
from bench.runner.workers import Workers
from bench.scoring.history import remember_earlier_run
from bench.scoring.readings import Readings
from bench.scoring.summarise import summarise_run
from bench.store.leases import Lease
from bench.store.records import STORE, Store
from bench.store.replacing import replacing
from bench.store.run_folder import read_run
from bench.suite.file import SuiteFile, open_suite
from bench.suite.read import read_suite
from bench.suite.write import as_yaml


def run(
    suite: str | Path | Mapping[str, Any],
    profile: str | None = None,
    *,
    out: str | Path = "results",
    seeds: int | Sequence[int] | None = None,
    first_seed: int | None = None,
    data_dir: str | Path | None = None,
    device: str = "auto",
    address: str | None = None,
    set: Sequence[str] | Mapping[str, Any] = (),
    reference: str | Path | Sequence[str | Path] | None = None,
    force: bool = False,
    inline: bool = False,
    quiet: bool = False,
    log: str | None = None,
) -> Result:
    """Train, measure, test the claims and write the report, as `bench run` does.

    `suite` is a path, a shipped name, or a dict in which `use` may be a class or a function.
    `set` is `["train.epochs=1"]` or `{"train.epochs": 1}`. Bad input raises `BadInput`; trials
    that fail are listed in the result's `failures`.
    """
    with called_from_python(quiet) as display:
        file = open_suite(suite, profile, as_flags(set), seeds, first_seed)
        settings = read_settings(out, data_dir, device, address, inline=inline, reference=reference)
        return run_suite(file, settings, display, force=force, log=log)


def run_suite(
    file: SuiteFile,
    settings: Settings,
    display: Display,
    *,
    force: bool = False,
    log: str | None = None,
) -> Result:
    """Take one suite from its file to its report. Every step of a run is called from here.

    `docs/architecture.md` follows these steps, and defines their terms.
    """
    # 1. Plan the trials, and refuse what cannot work before anything is trained.
    require_log(log)
    suite = read_suite(file)
    guard, store = guard_for(suite, display), Store(settings.out / STORE, display.warn)
    references = open_references(file, settings, display, force=force)
    plan = plan_suite(file, suite, settings, display, force=force, references=references)
    check_models(plan, guard)
    plan = match_store(plan, store, guard)
    offer = match_references(plan, references, store, display)
    readings = Readings(plan, store, offered=offer.trials)  # no trial has ended yet
    folder = settings.out / folder_name(suite.name) / folder_name(suite.profile)
    provenance = provenance_of(plan, file.files, offer.references)
    suite_yaml = as_yaml(file, plan.suite, folder)
    check_run_folder(readings, folder, suite_yaml)
    remember_earlier_run(readings, folder)

    # 2. Train and measure, round after round, until no open claim has a further look.
    answers: Answers = {}
    reused = 0  # trials that needed no training
    recorder, title = Recorder(store, display), f"{suite.name} ({suite.profile})"
    with Lease(store.root) as lease, Workers(suite, recorder.job, settings, display) as workers:
        while work := find_work(readings, seeds_wanted(plan, answers), force=force):
            work = check_and_order_trials(plan, work)
            reserve(plan, work, lease, folder)
            remember_matches(plan.arms.values(), store)
            readings = readings.adding(work.stored)
            with workers.running(title, work) as events:
                if force:  # only now, when nothing can refuse the run any more
                    set_aside_trials(plan, store, seeds_wanted(plan, {}, at_most=True))
                    force = False
                if log:
                    events = with_live_curves(events, folder)
                for outcome in recorder.outcomes(events):
                    readings = readings.adding([outcome])
                    before, answers = answers, take_looks(readings, answers)
                    show_new_answers(readings, before, answers, display)
            reused += len(work) - work.to_train
            answers = take_looks(readings, answers)  # in case every trial was stored
            title = f"More seeds for {', '.join(open_claims(plan, answers))}"
        workers.close()  # Ray's memory is free before the report is drawn

        # 3. Write the results and the report into a draft, which then replaces the run folder.
        finished = summarise_run(readings, final_answers(readings, answers), folder)
        remove_live_curves(folder)
        with replacing(folder) as swap:
            save_run(swap.draft, finished, readings, suite_yaml, provenance, reused)
            if log:
                store_curves(readings, swap.draft)
            objects = tuple(x for model in suite.models.values() for x in model.ref.objects)
            result = Result(folder, read_run(swap.draft), objects)
            if not copy_report(folder, swap.draft, result.run):
                write_report(swap.draft, result.run)
        if not result.failures:  # otherwise `bench clean` keeps the failed trials' checkpoints
            lease.finish()
    show_verdicts(display.console, result.run)
    if swap.earlier:
        display.say(f"The earlier run was moved to {swap.earlier}")
    display.say(f"Report: {result.report}")
    return result

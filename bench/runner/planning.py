"""Turn a suite into a plan: load its data, and list its trials and their tests."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bench.cluster.scheduler import workers_have_bf16
from bench.plan.loading import Loader
from bench.plan.trials import Arm, Plan, make_plan
from bench.refs.guard import Guard
from bench.report.live import Display
from bench.report.wording import distinct, listed
from bench.runner.matching import with_matched_sizes
from bench.runner.precision import with_native_precision
from bench.runner.settings import Settings
from bench.store.records import STORE, Store
from bench.store.reference import Reference
from bench.suite.file import SuiteFile
from bench.suite.suite import Regime, Suite
from bench.trial.devices import gpu_problem


def plan_suite(
    file: SuiteFile,
    suite: Suite,
    settings: Settings,
    display: Display,
    *,
    force: bool = False,
    dry_run: bool = False,
    references: Sequence[Reference] = (),
) -> Plan:
    """Return the suite's plan, or raise BadInput if its data cannot be used."""
    if not settings.address and settings.device == "auto" and (problem := gpu_problem()):
        display.warn(f"Running on the CPU: {problem}")
    for note in [*suite.notes, *_unanswered(suite)]:
        display.warn(note)
    if settings.inline and (alone := _with_one_worker(suite)) != suite:
        display.say("With --inline, each trial trains in one process, whatever train.workers is.")
        suite = alone
    loader = Loader(file.folders[0], settings.data_dir, guard_for(suite, display), dry_run)
    plan = with_matched_sizes(make_plan(suite, loader), loader.guard)
    store = Store(settings.out / STORE)

    def is_stored(arm: Arm, seed: int) -> bool:
        key = arm.key(seed)
        return not force and (store.has("trained", key) or any(key in r.trials for r in references))

    address = None if dry_run else settings.address  # a dry run joins no cluster
    has_bf16 = partial(workers_have_bf16, settings.device, address, inline=settings.inline)
    return with_native_precision(plan, has_bf16, is_stored, display.warn)


def _unanswered(suite: Suite) -> list[str]:
    """Say which claims `only` leaves without an answer, and which models would bring them back."""
    claims = distinct(f"“{claim.family}”" for claim in suite.unanswered)
    needed = (model for claim in suite.unanswered for model, _ in claim.arms)
    lacking = distinct(model for model in needed if model not in suite.running)
    if not claims:
        return []
    return [f"`only` leaves out {listed(lacking)}, so this run can't answer {listed(claims)}."]


def guard_for(suite: Suite, display: Display) -> Guard:
    """Give the user's code in this process the longest time limit that any trial has."""
    limits = [model.resources.time_limit or 0 for model in suite.models.values()]
    return Guard(display.say, max(limits) if all(limits) else None)


def _with_one_worker(suite: Suite) -> Suite:
    """Set `train.workers` to 1 before planning, because it can be part of a trial's key."""

    def alone(regime: Regime) -> Regime:
        recipes = {n: r.model_copy(update={"workers": 1}) for n, r in regime.recipes.items()}
        return replace(regime, recipes=recipes)

    return replace(suite, regimes={name: alone(regime) for name, regime in suite.regimes.items()})

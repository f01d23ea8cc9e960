"""Verify someone's run folder: score its readings again, and train one of its seeds again.

Unlike everything else that opens a run folder, this runs the folder's suite and plug-ins.
"""

import os
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from bench.analysis.repeats import Repeat, repeat
from bench.errors import BadInput
from bench.plan.trials import Arm, PendingTrial, Plan
from bench.refs.importer import forget_plugins
from bench.report.index import Index
from bench.report.live import Display
from bench.report.rankings import newcomers
from bench.runner.checks.borrowing import match_references
from bench.runner.checks.preflight import check_and_order_trials
from bench.runner.checks.reuse import match_store
from bench.runner.looks import take_looks
from bench.runner.planning import guard_for, plan_suite
from bench.runner.recorder import Recorder
from bench.runner.result import Result, load
from bench.runner.settings import Settings
from bench.runner.work import Work
from bench.runner.workers import Workers
from bench.scoring.readings import Outcome, Readings, Trial
from bench.scoring.summarise import summarise_run
from bench.store.files import write_whole
from bench.store.places import SOURCES, home_of
from bench.store.provenance import Provenance
from bench.store.records import STORE, Store
from bench.store.reference import Reference, open_reference
from bench.store.run_folder import Run
from bench.store.summary import TrialInfo
from bench.suite.file import SuiteFile, open_suite
from bench.suite.layers import read_files
from bench.suite.problems import Problems
from bench.suite.read import read_suite
from bench.trial.job import Failed

DEEPEST = 32  # how many folders above a run folder its plug-ins may have been
COST_TOLERANCE = 0.01  # relative: another version of torch may count a few FLOPs otherwise


@dataclass(frozen=True)
class Verification:
    """How a run folder stood up."""

    trial: str  # the one that was trained again
    identical: bool  # whether that gave the same weights, bit for bit
    scores: dict[str, Repeat]  # by metric, condition and level
    faults: list[str]  # if it is empty, the folder has passed


def verify(
    folder: Path, model: str | None, seed: int | None, settings: Settings, display: Display
) -> Verification:
    """Run the folder's own code in a store of its own, and compare. The folder is not changed."""
    reference, result = open_reference(folder, "that is to be verified"), load(folder)
    chosen = _choose(result, model, seed)
    forget_plugins()
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        file = _suite_of(folder, reference.provenance, scratch / "project")
        suite, settings = read_suite(file), replace(settings, out=scratch)
        plan = plan_suite(file, suite, settings, display, references=[reference])
        store = Store(scratch / STORE)
        plan = match_store(plan, store, guard_for(suite, display))
        submitted = _submitted(plan, store, reference, display)
        answers = list(take_looks(submitted, {}).values())
        faults = list(_unsupported(result.run, summarise_run(submitted, answers, folder)))

        arm, seed = plan.arms[chosen.arm], chosen.seed
        again = _train(plan, arm, seed, store, settings, display)
        faults += [f"trained again, it failed: {failed.cause}" for _, failed in again.failures(arm)]
        if not (trials := again.trials(arm)):
            return Verification(arm.label(seed), False, {}, faults)
        identical = trials[0].weights == chosen.weights
        scores = dict(_scores(submitted, again, arm, trials[0], identical=identical))
    for name in ("parameters", "flops"):
        found = getattr(trials[0].training, name)
        claimed = {getattr(trial.training, name) for trial in submitted.trials(arm)}
        if wrong := [n for n in claimed if abs(n - found) > COST_TOLERANCE * found]:
            faults.append(f"the folder counts {wrong[0]:,} {name}, but there are {found:,}")
    faults += [f"{name} is not repeated" for name, score in scores.items() if not score.holds]
    return Verification(arm.label(seed), identical, scores, faults)


def _choose(result: Result, model: str | None, seed: int | None) -> TrialInfo:
    """Draw a trial at random, so that a submitter can't know which. A newcomer's come first."""
    trials = result.run.summary.trials
    if model is not None:
        arm = result.trial(model, seed=seed).arm
        trials = [trial for trial in trials if trial.arm == arm]
    if not (trials := [trial for trial in trials if seed in (None, trial.seed)]):
        which = "" if seed is None else f" with seed {seed}"
        raise BadInput(f"{result.folder} has no finished trial{which}.")
    new = newcomers(Index(result.run))
    random.SystemRandom().shuffle(trials)
    return max(trials, key=lambda t: (t.model in new, bool(t.training.history), not t.reference))


def _suite_of(folder: Path, provenance: Provenance, project: Path) -> SuiteFile:
    """Open the folder's suite, with its own copies of the plug-ins laid out in `project`.

    A folder holds no data, so any other path starts where it did, or else at the current folder.
    """
    home, path = project.joinpath(*["_"] * DEEPEST), folder / "suite.yaml"
    for name in provenance.sources:
        copy = Path(os.path.normpath(home / provenance.sources_root / name))
        source = (folder / SOURCES / name).resolve()
        inside = copy.is_relative_to(project) and source.is_relative_to(folder.resolve())
        if not (inside and source.is_file()):
            raise BadInput(f"{folder / SOURCES} lacks the plug-in {name!a}. Copy the whole folder.")
        write_whole(copy, source.read_bytes())
    if not path.is_file():
        raise BadInput(f"{folder} has no suite.yaml. Copy the whole run folder.")
    file = open_suite(path)
    written = read_files(path, str(path), Problems(file.tree))[path.resolve()].at("paths_from")
    starts = [Path(os.path.normpath(home / str(node.value))) for node in written.items]
    originals = [start for start in file.folders if start != home_of(folder)]
    folders = (*starts, *originals, Path.cwd())
    tree = file.tree.with_origins(lambda origin: replace(origin, folders=folders))
    return replace(file, tree=tree, folders=(*originals, Path.cwd()))


def _submitted(plan: Plan, store: Store, reference: Reference, display: Display) -> Readings:
    """Return the folder's trials, each of which must be one that its suite makes here."""
    offered = match_references(plan, [reference], store, display).trials
    outcomes = [
        Outcome([arm], failure.seed, Failed(failure.cause))
        for failure in reference.summary.failures
        if (arm := plan.arms.get(failure.arm))
    ]
    for trial in reference.summary.trials:
        arm = plan.arms.get(trial.arm)
        planned = arm and trial.seed in plan.seeds(arm, len(plan.possible_seeds(arm)))
        if not (arm and planned and (lent := offered.get((arm.key(trial.seed), trial.seed)))):
            raise BadInput(
                f"{trial.model!a} with seed {trial.seed} is not what the folder's suite and "
                "plug-ins make here, or it lacks a reading, so the folder can't be verified. Use "
                "the data and the version of capsbench that its run.json names."
            )
        outcomes.append(Outcome([arm], trial.seed, lent))
    return Readings(plan, store).adding(outcomes)


def _unsupported(claimed: Run, found: Run) -> Iterator[str]:
    """Name each part of a run's results that is not what its readings give."""

    def parts(run: Run) -> dict[str, Any]:
        rows, numbers = run.metrics.to_numpy().tolist(), {"verdict", "estimate", "low", "high"}
        return {
            "values in metrics.csv": {repr(row[:6]): row[6] for row in rows},
            "means in run.json": [cell.model_dump() for cell in run.summary.cells],
            "rankings": [ranking.model_dump() for ranking in run.summary.rankings],
            "answers": {answer.id: answer.answer for answer in run.answers},
            "comparisons": {c.id: c.model_dump(include=numbers) for c in run.verdicts},
        }

    for (name, theirs), ours in zip(parts(claimed).items(), parts(found).values(), strict=True):
        if not _alike(theirs, ours):
            yield f"the {name} don't follow from the folder's readings"


def _alike(first: Any, second: Any) -> bool:
    """Say whether two nests of lists and maps are equal, apart from rounding."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_alike(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_alike, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return bool(np.isclose(first, second, rtol=1e-6, atol=1e-8))
    return bool(first == second)


def _train(
    plan: Plan, arm: Arm, seed: int, store: Store, settings: Settings, display: Display
) -> Readings:
    tests = tuple({t.identity: t for t in arm.tests.values() if not t.first_seed_only}.values())
    pending = PendingTrial(arm.key(seed), [arm], seed, tests, tests)
    work, recorder = check_and_order_trials(plan, Work([], [pending])), Recorder(store, display)
    with (
        Workers(plan.suite, recorder.job, settings, display) as workers,
        workers.running(arm.label(seed), work) as events,
    ):
        return Readings(plan, store).adding(list(recorder.outcomes(events)))


def _scores(
    submitted: Readings, again: Readings, arm: Arm, trial: Trial, *, identical: bool
) -> Iterator[tuple[str, Repeat]]:
    """Compare each metric of the new training with the submitted one of the same seed."""
    missing = np.array([np.nan])
    for (condition, level, _), test in arm.tests.items():
        if test.first_seed_only or not trial.has_taken(test):
            continue
        ours = again.reading(test, trial).values
        others = {one.seed: submitted.reading(test, one).values for one in submitted.trials(arm)}
        theirs = others.pop(trial.seed)
        for metric in theirs | ours:
            seeds = [values[metric] for values in others.values() if metric in values]
            pair = theirs.get(metric, missing), ours.get(metric, missing)
            if found := repeat(*pair, seeds, same_weights=identical):
                yield f"{metric} under {condition} at level {level:g}", found

"""Write everything that lets a run folder stand alone, except for the report."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from bench.data.dataset import WHOLE
from bench.plan.trials import Plan
from bench.refs.objects import LISTING
from bench.runner.checks.borrowing import PREDICTIONS
from bench.scoring.readings import Readings
from bench.store.examples import Examples
from bench.store.files import write_whole
from bench.store.places import SOURCES
from bench.store.provenance import Provenance
from bench.store.readings_file import write_readings
from bench.store.records import Record
from bench.store.replacing import folder_replaced_by
from bench.store.run_folder import Run, write_run
from bench.suite.suite import Suite

_ABOVE_THE_LISTING = "# For reading: the classes and functions that this run was given.\n"


def save_run(
    draft: Path,
    run: Run,
    readings: Readings,
    suite_yaml: str,
    provenance: Provenance,
    stored: int,
) -> None:
    """Write a run's results, provenance, plug-ins and readings into the draft of its folder.

    `stored` is the number of trials that needed no training.
    """
    plan, store = readings.plan, readings.store
    root, sources = _sources(plan.suite)
    for name, text in sources.items():
        write_whole(draft / SOURCES / name, text)
    completed = {
        "stored": stored,
        "sources": {name: hashlib.sha256(text).hexdigest() for name, text in sources.items()},
        "sources_root": os.path.relpath(Path(root).resolve(), folder_replaced_by(draft))
        if root
        else "",
    }
    summary = run.summary.model_copy(update={"provenance": provenance.model_copy(update=completed)})
    write_run(draft, replace(run, summary=summary), suite_yaml)
    labels = _labels(plan)
    write_readings(draft, chain(labels.items(), _records(readings)))
    # With these in the store too, the examples survive the loss of the folder's readings.
    for key, record in labels.items():
        if not store.has("measured", key):
            with suppress(OSError):  # a read-only store
                store.put("measured", key, record)


def _records(readings: Readings) -> Iterator[tuple[str, Record]]:
    """Yield each reading that another run could use, with its key."""
    for arm in readings.plan.arms.values():
        for trial in readings.trials(arm):
            for test in filter(trial.has_taken, readings.plan.tests_for(arm, trial.seed)):
                if not test.first_seed_only or test.measure == PREDICTIONS:
                    yield test.key(trial.key, trial.weights), readings.record(test, trial)


def _labels(plan: Plan) -> dict[str, Record]:
    """Return a record of each set of examples that the run was tested on, by its key."""
    records = {}
    for arm in {arm.regime: arm for arm in plan.arms.values()}.values():
        for subset in {WHOLE, *(test.subset for test in arm.tests.values())}:
            source, rows = arm.data.select(subset)
            shown = Examples(rows, source.labels[rows], source.digest, len(source), source.groups)
            records[arm.labels_key_of(subset) or arm.labels_key] = shown.to_record()
    return records


def _sources(suite: Suite) -> tuple[str, dict[str, bytes]]:
    """Return the folder that holds all the plug-ins, and their text by their paths inside it.

    The text is what the run executed, even if a file has been edited since.
    """
    texts, roots = {}, []
    for ref in (part for whole in suite.refs() for part in whole.walk()):
        for module, file in ref.code.user_sources.items():
            path = Path(os.path.normpath(Path(file.path).absolute()))
            texts[path] = file.text
            roots.append(path.parents[module.count(".") + file.is_package])
    root = os.path.commonpath(roots) if roots else ""
    sources = {path.relative_to(root).as_posix(): texts[path] for path in sorted(texts)}
    if listed := [text for ref in suite.refs() for held in ref.objects for text in held.listing]:
        sources[LISTING] = "\n".join([_ABOVE_THE_LISTING, *dict.fromkeys(listed), ""]).encode()
    return root, sources

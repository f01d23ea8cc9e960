"""Make sure, before any training, that a run's results can be written."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ruamel.yaml.error import YAMLError

from bench.data.dataset import WHOLE
from bench.errors import BadInput
from bench.plan.trials import Plan
from bench.report.build import EXPORTS
from bench.report.sentences import worded
from bench.runner.settings import require_writable
from bench.runner.work import Work
from bench.scoring.claims import answer_claim
from bench.scoring.readings import Readings
from bench.scoring.summarise import summarise_run
from bench.store.leases import Lease
from bench.store.records import Record, Store
from bench.store.run_folder import write_run
from bench.suite.write import as_yaml


def check_run_folder(readings: Readings, folder: Path) -> None:
    """Write a run with no trials into a temporary folder, so that what would fail it fails now."""
    suite = readings.plan.suite
    with TemporaryDirectory() as draft:
        try:
            answers = [worded(answer_claim(c, c.looks[0], readings)) for c in suite.claims]
            write_run(Path(draft), summarise_run(readings, answers, folder), as_yaml(suite, folder))
        except (ValueError, YAMLError) as error:
            raise BadInput(f"no report could be written of this suite: {error!a}") from None
        files = {"report.html", "report.md", *(path.name for path in Path(draft).iterdir())}
    for entry in folder.iterdir() if folder.is_dir() else ():
        if entry.name in (files if entry.is_dir() else EXPORTS):
            raise BadInput(f"{entry} is in the way of the report. Move it, or change --out.")


def reserve(work: Work, lease: Lease, *folders: Path) -> None:
    """Check that the folders and the store can be written, and keep `bench clean` away."""
    for folder in [*folders, lease.root] if work.pending else folders:
        require_writable(folder)
    lease.take()  # the store may not have existed until now


def store_labels(plan: Plan, store: Store) -> None:
    """Store the labels of the test images, for `result.examples`."""
    for arm in plan.arms.values():
        for subset in {WHOLE, *(test.subset for test in arm.tests.values())}:
            if not store.has("measured", key := arm.labels_key_of(subset) or arm.labels_key):
                source, rows = arm.data.select(subset)
                store.put(
                    "measured", key, Record({}, {"labels": source.labels[rows], "rows": rows})
                )

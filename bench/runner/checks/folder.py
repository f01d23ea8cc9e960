"""Make sure, before any training, that a run's results can be written."""

from pathlib import Path
from tempfile import TemporaryDirectory

from ruamel.yaml.error import YAMLError

from bench.errors import BadInput
from bench.plan.trials import Plan
from bench.report.build import check_report
from bench.report.sentences import worded
from bench.runner.settings import require_writable
from bench.runner.work import Work
from bench.scoring.claims import answer_claim
from bench.scoring.readings import Readings
from bench.scoring.summarise import summarise_run
from bench.store.leases import Lease
from bench.store.replacing import check_replaceable
from bench.store.run_folder import read_run, write_run


def check_run_folder(readings: Readings, folder: Path, suite_yaml: str) -> None:
    """Refuse now what would keep the run folder or its report from being written at the end.

    It writes a run with no trials into a temporary folder, and builds the report's text from it.
    """
    check_replaceable(folder)
    suite = readings.plan.suite
    with TemporaryDirectory() as draft:
        try:
            answers = [worded(answer_claim(c, c.looks[0], readings)) for c in suite.claims]
            write_run(Path(draft), summarise_run(readings, answers, folder), suite_yaml)
            check_report(read_run(Path(draft)))
        except (ValueError, YAMLError) as error:
            raise BadInput(f"no report could be written of this suite: {error!a}") from None


def reserve(plan: Plan, work: Work, lease: Lease, *folders: Path) -> None:
    """Check that the folders and the store can be written, and record what this round needs.

    `bench clean` then keeps those trials, even if the run is stopped before it writes its folder.
    """
    for folder in [*folders, lease.root] if work.pending else folders:
        require_writable(folder)
    lease.refer(work.keys, (t.identity for arm in plan.arms.values() for t in arm.tests.values()))

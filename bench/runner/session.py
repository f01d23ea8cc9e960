"""The steps that every command which trains has in common."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from rich.console import Console

from bench.cluster.scheduler import Execute, on_ray
from bench.errors import BadInput, unknown
from bench.report.live import Display
from bench.runner.inline import require_gpu, run_inline, without_workers
from bench.runner.ledger import Ledger
from bench.runner.preflight import check_claims, weigh
from bench.scoring.history import remember
from bench.scoring.judge import answer_of
from bench.scoring.looks import Looks
from bench.store.records import STORE, Store
from bench.suite.file import SuiteFile
from bench.suite.loading import Loader
from bench.suite.plan import Plan, make_plan
from bench.suite.suite import Suite

DEVICES = ("auto", "cpu", "cuda")


@dataclass
class Session:
    out: Path
    data_dir: Path | None = None
    device: str = "auto"
    address: str | None = None
    inline: bool = False
    display: Display = field(default_factory=lambda: Display(Console()))

    def __post_init__(self) -> None:
        self.out, self.device = self.out.expanduser(), self.device.lower()
        if self.address == "local":  # to Ray, this means a new one with its open defaults
            self.address = None
        if self.device not in DEVICES:
            raise BadInput(f"--device: {unknown('device', self.device, DEVICES)}")
        if self.inline and self.address:
            raise BadInput("--inline runs without Ray, so it can't go with --address. Drop one.")
        if self.address and self.address.startswith("ray://"):
            raise BadInput(
                f"--address {self.address}: Ray Client can't stream checkpoints back. Run bench on "
                "a node of the cluster with --address auto, or send it with `ray job submit`."
            )
        if not self.address:
            require_gpu(self.device)

    def plan(self, file: SuiteFile, suite: Suite, *, dry_run: bool = False) -> Plan:
        data_dir = self.data_dir or os.environ.get("BENCH_DATA_DIR")
        folder = Path(data_dir).expanduser().resolve() if data_dir else None
        if self.inline and (alone := without_workers(suite)) != suite:
            self.display.say(
                "Inline, one process takes each whole batch, whatever train.workers is."
            )
            suite = alone
        return make_plan(suite, Loader(file.folders[0], folder, self.display.say, dry_run))

    def ledger(self, plan: Plan, *, force: bool = False) -> Ledger:
        warned: set[str] = set()

        def warn(message: str) -> None:
            if message not in warned:
                warned.add(message)
                self.display.say(message, "yellow")

        check_claims(plan)
        return Ledger(plan, Store(self.out / STORE, warn), self.display, force)

    def require_writable(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            raise BadInput(f"--out: can't write to {folder} ({error.strerror}).") from None

    def carry_out(self, ledger: Ledger, *folders: Path) -> Looks:
        """Train and measure, look after look. `folders` are those that the caller will write to."""
        looks, execute = Looks(ledger.readings), None
        ledger.request(looks.wanted())
        weigh(ledger)
        for folder in [*folders, ledger.store.root] if ledger.pending else folders:
            self.require_writable(folder)
        title = f"{ledger.plan.suite.name} ({ledger.plan.suite.profile})"
        ledger.on_end = partial(self._show_answers, looks)
        with ExitStack() as stack:  # Ray starts when it is first needed, and stays for every look
            while ledger.total:
                self._announce(title, ledger)
                ledger.keep_aliases()
                if pending := ledger.pending:
                    with self.display.running(len(pending), sum(t.effort for t in pending)):
                        execute = execute or stack.enter_context(self._executor(ledger))
                        execute(pending)
                looks.advance()
                title = f"More seeds for {', '.join(c for c, left in looks.ahead.items() if left)}"
                ledger.request(looks.wanted())
                weigh(ledger)
        return looks

    def _announce(self, title: str, ledger: Ledger) -> None:
        pending = ledger.pending
        untrained = sum(trial.key not in ledger.trained for trial in pending)
        self.display.say(
            f"{title}: {ledger.total} trials, {ledger.total - len(pending)} stored, "
            f"{untrained} to train, {len(pending) - untrained} to measure only."
        )

    @contextmanager
    def _executor(self, ledger: Ledger) -> Iterator[Execute]:
        if self.inline:
            yield partial(run_inline, ledger, self.device)
        else:
            with on_ray(ledger, self.device, self.address) as execute:
                yield execute

    def _show_answers(self, looks: Looks) -> None:
        """As they settle. With no trial left, the close of the run is about to show them all."""
        settled = looks.advance()
        if settled and not all(looks.readings.complete(*n) for n in looks.wanted().items()):
            for look in settled:
                answer = answer_of(look)
                remember(look)
                self.display.say(f"{answer.id}: {answer.sentence}", "bold")

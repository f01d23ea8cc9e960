"""The steps that every command which trains has in common."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

from rich.console import Console

from bench.errors import BadInput, unknown
from bench.report.live import Display
from bench.runner.inline import require_gpu, run_inline
from bench.runner.ledger import Ledger
from bench.runner.preflight import preflight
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
        return make_plan(suite, Loader(file.folders[0], folder, self.display.say, dry_run))

    def ledger(self, plan: Plan, *, force: bool = False) -> Ledger:
        warned: set[str] = set()

        def warn(message: str) -> None:
            if message not in warned:
                warned.add(message)
                self.display.say(message, "yellow")

        ledger = Ledger(plan, Store(self.out / STORE, warn), self.display, force)
        preflight(ledger)
        return ledger

    def require_writable(self, folder: Path) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            raise BadInput(f"--out: can't write to {folder} ({error.strerror}).") from None

    def carry_out(self, ledger: Ledger) -> None:
        pending = ledger.pending
        untrained = sum(work.key not in ledger.trained for work in pending)
        self.display.say(
            f"{ledger.plan.suite.name} ({ledger.plan.suite.profile}): {ledger.total} trials, "
            f"{ledger.total - len(pending)} stored, {untrained} to train, "
            f"{len(pending) - untrained} to measure only."
        )
        if not pending:
            return
        self.require_writable(ledger.store.root)
        with self.display.running(len(pending), sum(work.effort for work in pending)):
            if self.inline:
                run_inline(ledger, self.device)
            else:
                from bench.cluster.scheduler import run_on_ray

                run_on_ray(ledger, self.device, self.address)

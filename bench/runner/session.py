"""The steps that every command which trains has in common."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryFile

import torch
from rich.console import Console

from bench.cluster.allocation import Node, Request, allocate, at_once
from bench.cluster.connect import callers_ray
from bench.cluster.driver import Driver, Retrying
from bench.cluster.scheduler import Executor, on_ray
from bench.errors import BadInput
from bench.plan.loading import Loader
from bench.plan.trials import Arm, PendingTrial, Plan, make_plan
from bench.refs.guard import Guard
from bench.report.live import Display
from bench.report.wording import counted
from bench.runner.inline import run_inline, without_workers
from bench.runner.ledger import Ledger
from bench.runner.preflight import check_and_order_trials
from bench.runner.rehearsal import check_models
from bench.scoring.history import remember
from bench.scoring.judge import answer_of
from bench.scoring.looks import Looks
from bench.store.records import STORE, Store
from bench.suite.file import SuiteFile
from bench.suite.suite import Suite
from bench.trial.devices import (
    device_name,
    gpu_problem,
    require_device,
    usable_cores,
    usable_gpus,
)

Round = tuple[str, Mapping[Arm, int]]  # its title, and the seeds that each arm is to have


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
        require_device(self.device, here=not self.address)
        if self.inline and self.address:
            raise BadInput("--inline runs without Ray, so it can't go with --address. Drop one.")
        if self.address and self.address.startswith("ray://"):
            raise BadInput(
                f"--address {self.address}: Ray Client can't stream checkpoints back. Run bench on "
                "a node of the cluster with --address auto, or send it with `ray job submit`."
            )
        if not self.address and self.device == "auto" and (problem := gpu_problem()):
            self.display.say(f"Running on the CPU: {problem}", "yellow")

    def plan(self, file: SuiteFile, suite: Suite, *, dry_run: bool = False) -> Plan:
        data_dir = self.data_dir or os.environ.get("BENCH_DATA_DIR")
        folder = Path(data_dir).expanduser().resolve() if data_dir else None
        for note in suite.notes:
            self.display.say(note, "yellow")
        if self.inline and (alone := without_workers(suite)) != suite:
            self.display.say(
                "Inline, one process takes each whole batch, whatever train.workers is."
            )
            suite = alone
        return make_plan(suite, Loader(file.folders[0], folder, self.guard(suite), dry_run))

    def guard(self, suite: Suite) -> Guard:
        """Users' code gets as long in the driver as the most patient trial would give it."""
        limits = [model.resources.time_limit or 0 for model in suite.models.values()]
        return Guard(self.display.say, max(limits) if all(limits) else None)

    def ledger(self, plan: Plan, *, force: bool = False) -> Ledger:
        warned: set[str] = set()

        def warn(message: str) -> None:
            if message not in warned:
                warned.add(message)
                self.display.say(message, "yellow")

        check_models(plan, self.guard(plan.suite))
        return Ledger(plan, Store(self.out / STORE, warn), self.display, force)

    def require_writable(self, folder: Path, flag: str = "--out") -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=folder).close()
        except OSError as error:
            raise BadInput(f"{flag}: can't write to {folder} ({error.strerror}).") from None

    def carry_out(self, ledger: Ledger, *folders: Path) -> Looks:
        """Train and measure, look after look. `folders` are those that the caller will write to."""
        looks = Looks(ledger.readings)
        ledger.on_end = partial(self._show_answers, looks)

        def rounds() -> Iterator[Round]:
            yield f"{ledger.plan.suite.name} ({ledger.plan.suite.profile})", looks.wanted()
            while True:
                looks.advance()
                unsettled = ", ".join(claim for claim, left in looks.ahead.items() if left)
                yield f"More seeds for {unsettled}", looks.wanted()

        self.run_rounds(ledger, rounds(), *folders)
        return looks

    def run_rounds(self, ledger: Ledger, rounds: Iterable[Round], *folders: Path) -> None:
        """Until one asks for nothing new. Ray starts when first needed, and stays for them all."""
        with ExitStack() as stack:
            executor = cache(lambda: stack.enter_context(self._executor(ledger)))
            for title, wanted in rounds:
                ledger.lease.take()
                ledger.request(wanted)
                check_and_order_trials(ledger)
                pending = ledger.pending
                for folder in [*folders, ledger.store.root] if pending else folders:
                    self.require_writable(folder)
                ledger.lease.take()  # of a store that was only now made
                if not ledger.total:
                    return
                shared = pending and not self.inline and (self.address or callers_ray())
                self._announce(title, ledger, executor().nodes if shared else None)
                ledger.keep_aliases()
                if pending:
                    with self.display.running(len(pending), sum(t.effort for t in pending)):
                        for trial, event in stack.enter_context(closing(executor().run(pending))):
                            if isinstance(event, Retrying):
                                ledger.warn(event.why, trial)
                            else:
                                ledger.note(trial, event)

    def workers(self, pending: Sequence[PendingTrial], cluster: Sequence[Node] | None) -> int:
        nodes = cluster or [Node(usable_cores(), usable_gpus())]
        granted = allocate([*map(Request.of, pending)], nodes, gpus=self.device != "cpu")
        return 1 if self.inline else at_once(granted, nodes)

    def _announce(self, title: str, ledger: Ledger, cluster: Sequence[Node] | None) -> None:
        pending = ledger.pending
        untrained = sum(map(ledger.must_train, pending))
        workers = counted(self.workers(pending, cluster), "worker")
        self.display.say(
            f"{title}: {ledger.total} trials, {ledger.total - len(pending)} stored, "
            f"{untrained} to train, {len(pending) - untrained} to measure only."
            + (f" {workers} on {self._hardware(pending, cluster)}." if pending else "")
        )

    def _hardware(self, pending: Sequence[PendingTrial], cluster: Sequence[Node] | None) -> str:
        wanted = self.device != "cpu" and any(trial.arm.resources.gpus != 0 for trial in pending)
        cards = wanted * int(sum(node.gpus for node in cluster) if cluster else usable_gpus())
        used = counted(1 if self.inline else cards, "GPU") if cards else "the CPU"
        if cluster:
            return f"{used if cards else 'the CPUs'} of {counted(len(cluster), 'node')}"
        return f"{used} ({device_name(torch.device('cuda:0' if cards else 'cpu'))})"

    @contextmanager
    def _executor(self, ledger: Ledger) -> Iterator[Executor]:
        if self.inline:
            yield Executor(partial(run_inline, ledger.job, self.device))
        else:
            with on_ray(
                Driver(ledger.job, ledger.warn, ledger.refuse), self.device, self.address
            ) as executor:
                yield executor

    def _show_answers(self, looks: Looks) -> None:
        """As they settle. With no trial left, the close of the run is about to show them all."""
        settled = looks.advance()
        if settled and not all(looks.readings.complete(*n) for n in looks.wanted().items()):
            for look in settled:
                answer = answer_of(look)
                remember(look)
                self.display.say(f"{answer.id}: {answer.sentence}", "bold", prose=True)

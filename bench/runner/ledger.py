"""Which trials are stored, which are still to do, and which have failed."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from bench.report.live import Display
from bench.store.records import Store
from bench.suite.plan import Arm, Plan
from bench.trial.job import Event, Failed, Finished, Job, Keep, Progress, Test


@dataclass(eq=False)
class Work:
    """A trial that is not yet whole. Arms that differ only in name share one."""

    key: str
    arm: Arm
    seed: int
    tests: tuple[Test, ...]
    effort: float = 1.0  # relative to the others
    size: int = 0  # parameters, where they are known

    @property
    def label(self) -> str:
        return f"{self.arm.model}@{self.arm.regime} seed {self.seed}"


@dataclass
class Ledger:
    plan: Plan
    store: Store
    display: Display
    force: bool = False
    failures: dict[str, Failed] = field(default_factory=dict)  # by key; never stored

    def __post_init__(self) -> None:
        sharing: dict[str, list[tuple[Arm, int]]] = defaultdict(list)
        for arm in self.plan.arms.values():
            for seed in range(self.plan.suite.seeds):
                sharing[arm.key(seed)].append((arm, seed))
        self.total = len(sharing)
        # Another run may store other weights under a key, so this one remembers which it measured.
        self.trained: dict[str, dict[str, Any]] = {}
        self.pending = [
            work for key, trials in sharing.items() if (work := self._left(key, trials))
        ]

    def _left(self, key: str, trials: list[tuple[Arm, int]]) -> Work | None:
        tests = {test.identity: test for arm, seed in trials for test in arm.tests_for(seed)}
        work, trained = Work(key, *trials[0], tuple(tests.values())), self.store.get("trained", key)
        if trained is None or self.force:
            self.store.get("checkpoint", key)  # a newer format is refused now, before any training
            return work
        self.trained[key] = trained.info
        return work if self.tests_left(work) else None

    def tests_left(self, work: Work) -> tuple[Test, ...]:
        if work.key not in self.trained:
            return work.tests
        keys = ((t, t.key(work.key, self.trained[work.key]["weights"])) for t in work.tests)
        return tuple(test for test, key in keys if self.store.get("measured", key) is None)

    def job(self, work: Work) -> Job:
        """What is left of the work now, with whatever is stored to start from."""
        if self.force:  # all at once, so that an interrupted run never mixes old and new
            self.force = False
            for old in self.pending:
                self.store.drop("trained", old.key)
                self.store.drop("checkpoint", old.key)
        trained = self.store.get("trained", work.key)
        self.trained.pop(work.key, None)
        if trained:
            self.trained[work.key] = trained.info
        checkpoint = None if trained else self.store.get("checkpoint", work.key)
        if checkpoint:
            epochs = checkpoint.info["history"][-1]["epoch"]
            self.display.say(f"{work.label}: resuming after epoch {epochs:g}.")
        return Job(work.key, work.seed, work.arm.spec, self.tests_left(work), trained, checkpoint)

    def note(self, work: Work, event: Event) -> None:
        match event:
            case Progress(done, doing, accuracy):
                self.display.update(work.label, work.effort, done, doing, accuracy)
            case Keep(kind, records):
                for key, record in records.items():
                    self.store.put(kind, key, record)
                if kind == "trained":
                    self.trained[work.key] = records[work.key].info
                    self.store.drop("checkpoint", work.key)
                    accuracy = records[work.key].info["training"]["validation_accuracy"]
                    self.display.trained(work.label, accuracy)
            case Failed(cause):
                self.failures[work.key] = event
                self.display.finish(work.label, work.effort, cause)
            case Finished():
                self.display.finish(work.label, work.effort)

"""Which trials are stored, which are still to do, and which have failed."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from bench.data.dataset import WHOLE
from bench.errors import BadInput
from bench.plan.trials import Arm, PendingTrial, Plan
from bench.report.live import Display
from bench.runner.curves import Curves
from bench.scoring.looks import Looks
from bench.scoring.readings import Readings, Trial
from bench.store.leases import Lease
from bench.store.records import Record, Store
from bench.store.summary import Training
from bench.suite.problems import Problems
from bench.trial.job import (
    Checked,
    Event,
    Failed,
    Finished,
    Job,
    Keep,
    Progress,
    Test,
    Unmeasured,
    Warned,
)


class Ledger:
    def __init__(self, plan: Plan, store: Store, display: Display, force: bool = False) -> None:
        self.plan, self.store, self.display, self.force = plan, store, display, force
        self.readings = Readings(plan, store)
        self.pending: list[PendingTrial] = []
        self.total = 0  # of the last request
        self.lease = Lease(store.root)
        self.curves: Curves | None = None
        self._warned: set[str] = set()
        self.on_end: Callable[[], None] = lambda: None  # called as each trial ends
        # Another run may store other weights under a key, so this one remembers which it measured.
        self.trained: dict[str, dict[str, Any]] = {}
        self._aliases: dict[str, str] = {}  # found, and not yet stored

    def key(self, arm: Arm, seed: int) -> str:
        """Where a trial is stored: under its own key, unless format 1 has it under another."""
        key, old = arm.key(seed), arm.key_in_format_1(seed)
        if alias := self.store.get("alias", key):
            return str(alias.info["key"])
        if old and self._has(old) and not self._has(key):
            return self._aliases.setdefault(key, old)
        return key

    def _has(self, key: str) -> bool:
        return self.store.has("trained", key) or self.store.has("checkpoint", key)

    def request(self, seeds: Mapping[Arm, int]) -> None:
        """Find what is left to do, for each arm to have that many seeds. It writes nothing."""
        sharing: dict[tuple[str, int], list[Arm]] = defaultdict(list)
        for arm, count in seeds.items():
            for seed in self.plan.seeds(arm, count):
                if seed not in self.readings.ended[arm]:
                    sharing[self.key(arm, seed), seed].append(arm)
        self.total, self.pending = len(sharing), []
        for (key, seed), arms in sharing.items():
            tests = {t.identity: t for arm in arms for t in self.plan.tests_for(arm, seed)}
            trial = PendingTrial(key, arms, seed, tuple(tests.values()))
            trained = self.store.get("trained", key)
            if trained is None or self.force:
                self.store.get("checkpoint", key)  # a newer format is refused now, before training
            else:
                self.trained[key] = trained.info
            if key in self.trained and not self.tests_left(trial):
                self._end(trial)
            else:
                self.pending.append(trial)

    def keep_aliases(self) -> None:
        """So that a model stays found after a comment in a plug-in has changed its old key."""
        while self._aliases:
            key, old = self._aliases.popitem()
            self.store.put("alias", key, Record({"key": old}))

    def must_train(self, trial: PendingTrial) -> bool:
        return trial.key not in self.trained and not trial.arm.weights

    def tests_left(self, trial: PendingTrial) -> tuple[Test, ...]:
        if trial.key not in self.trained:
            return trial.tests
        keys = ((t, t.key(trial.key, self.trained[trial.key]["weights"])) for t in trial.tests)
        return tuple(test for test, key in keys if self.store.get("measured", key) is None)

    def job(self, trial: PendingTrial) -> Job:
        """What is left of the trial now, with whatever is stored to start from."""
        if self.force:
            self._drop_all()
        trained = self.store.get("trained", trial.key)
        self.trained.pop(trial.key, None)
        self.readings.unmeasured.pop(trial.key, None)
        if trained:
            self.trained[trial.key] = trained.info
        checkpoint = None if trained else self.store.get("checkpoint", trial.key)
        if checkpoint:
            epochs = checkpoint.info["history"][-1]["epoch"]
            self.display.say(f"{trial.label}: resuming after epoch {epochs:g}.")
        tests = self.tests_left(trial)
        file = trial.arm.weights.get(trial.seed)
        given = file.arrays() if file and not trained else None
        return Job(
            trial.key, trial.seed, trial.arm.spec, tests, trained, checkpoint, given, bool(file)
        )

    def _drop_all(self) -> None:
        """Those of every look at once, so that an interrupted run never mixes old and new."""
        self.force = False
        for arm, count in Looks(self.readings).wanted(at_most=True).items():
            for key in [self.key(arm, seed) for seed in self.plan.seeds(arm, count)]:
                self.store.drop("trained", key)
                self.store.drop("checkpoint", key)

    def note(self, trial: PendingTrial, event: Event) -> None:
        match event:
            case Progress(done, doing, accuracy):
                self.display.update(trial.label, trial.effort, done, doing, accuracy)
            case Checked(history):
                self.display.checked(trial.label, history[-1], trial.arm.spec.recipe.epochs)
                if self.curves:
                    self.curves.update(trial.label, history)
            case Warned(text) if (warning := f"{trial.arm.model} {text}.") not in self._warned:
                self._warned.add(warning)
                self.warn(warning)
            case Keep(kind, records):
                for key, record in records.items():
                    self.store.put(kind, key, record)
                if kind == "trained":
                    self.trained[trial.key] = records[trial.key].info
                    self.store.drop("checkpoint", trial.key)
                    accuracy = records[trial.key].info["training"]["validation_accuracy"]
                    self.display.trained(trial.label, accuracy)
            case Unmeasured(test, failed):
                self.readings.unmeasured[trial.key][test] = failed
            case Failed() | Finished():
                gaps = list(self.readings.unmeasured[trial.key].values())
                failure = event if isinstance(event, Failed) else None
                if gaps and len(gaps) == len(trial.tests):  # nothing is left of it
                    failure = failure or gaps[0]
                elif gaps:
                    count = f"{len(gaps)} of its {len(trial.tests)} tests"
                    self.display.say(f"{trial.label}: {count} failed: {gaps[0].cause}", "red")
                self._end(trial, failure)
                self.display.finish(trial.label, trial.effort, failure.cause if failure else None)
                if self.curves:
                    self.curves.end(trial.label)
                self.on_end()

    def close_books(self) -> None:
        """Keep what only a finished run needs: its test labels, and the curves of stored trials."""
        for arm in self.plan.arms.values():
            for subset in {WHOLE, *(test.subset for test in arm.tests.values())}:
                if not self.store.has(
                    "measured", key := arm.labels_key_of(subset) or arm.labels_key
                ):
                    source, rows = arm.data.select(subset)
                    labels = Record({}, {"labels": source.labels[rows], "rows": rows})
                    self.store.put("measured", key, labels)
            for trial in self.readings.trials(arm):
                if self.curves:
                    self.curves.update(arm.label(trial.seed), trial.training.history)
                    self.curves.end(arm.label(trial.seed))

    def _end(self, trial: PendingTrial, failure: Failed | None = None) -> None:
        """A failure is never stored."""
        info = self.trained.get(trial.key, {})
        end = failure or Trial(trial.seed, trial.key, info["weights"], Training(**info["training"]))
        for arm in trial.arms:
            self.readings.ended[arm][trial.seed] = end

    def warn(self, text: str, trial: PendingTrial | None = None) -> None:
        """With a trial, it has stopped for now."""
        if trial:
            self.display.pause(trial.label, text)
        else:
            self.display.say(text, "yellow")

    def refuse(self, reasons: Mapping[str, str]) -> NoReturn:
        problems = Problems(self.plan.suite.origins)
        for model, reason in sorted(reasons.items()):
            problems.add(("models", self.plan.suite.models[model].family), reason)
        raise BadInput(*problems.messages)

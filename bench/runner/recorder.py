"""Store what running trials send back, and show their progress."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from bench.cluster.driver import Retrying, TrialEvent
from bench.plan.trials import PendingTrial
from bench.report.live import Display
from bench.runner.work import tests_left
from bench.scoring.readings import Outcome, Trial
from bench.store.records import Store
from bench.trial.job import Checked, Failed, Finished, Job, Keep, Progress, Unmeasured, Warned


@dataclass
class _Attempt:
    """What is known of a trial since its job was made."""

    # Another run may store other weights under the same key, so this one remembers its own.
    trained: dict[str, Any] | None
    unmeasured: dict[str, Failed] = field(default_factory=dict)  # by test


class Recorder:
    """Makes each trial's job from the store, and writes the job's records back to it."""

    def __init__(self, store: Store, display: Display) -> None:
        self._store, self._display = store, display
        self._attempts: dict[PendingTrial, _Attempt] = {}

    def job(self, trial: PendingTrial) -> Job:
        """Return what is left to do of the trial now, with the records to start from."""
        key, seed, store = trial.key, trial.seed, self._store
        trained, file = store.get("trained", key), trial.arm.weights.get(seed)
        self._attempts[trial] = _Attempt(trained.info if trained else None)
        if trained:
            tests = tests_left(store, trial.arm, key, trained, trial.tests)
            return Job(key, seed, trial.arm.spec, tests, trained, imported=bool(file))
        if checkpoint := store.get("checkpoint", key):
            epoch = checkpoint.info["history"][-1]["epoch"]
            self._display.say(f"{trial.label}: resuming after epoch {epoch:g}.")
        given = file.arrays() if file else None
        return Job(key, seed, trial.arm.spec, trial.tests, None, checkpoint, given, bool(file))

    def outcomes(self, events: Iterable[TrialEvent]) -> Iterator[Outcome]:
        """Record every event, and yield each trial's outcome when it ends."""
        display = self._display
        for trial, event in events:
            match event:
                case Progress(done, doing, accuracy):
                    shown = accuracy if len(trial.arm.data.validation) else None
                    display.update(trial.label, trial.effort, done, doing, shown)
                case Checked(history):
                    display.validated(trial.label, history[-1], trial.arm.spec.recipe.epochs)
                case Warned(text):
                    display.warn(f"{trial.arm.model} {text}.")
                case Retrying(why):
                    display.pause(trial.label, why)
                case Keep():
                    self._keep(trial, event)
                case Unmeasured(test, failed):
                    self._attempts[trial].unmeasured[test] = failed
                case Failed():
                    yield self._end(trial, event)
                case Finished():
                    yield self._end(trial, None)

    def _keep(self, trial: PendingTrial, event: Keep) -> None:
        for key, record in event.records.items():
            self._store.put(event.kind, key, record)
        if event.kind == "trained":
            info = self._attempts[trial].trained = event.records[trial.key].info
            self._store.drop("checkpoint", trial.key)
            if len(trial.arm.data.validation):  # a dataset may have only test images
                self._display.trained(trial.label, info["training"]["validation_accuracy"])

    def _end(self, trial: PendingTrial, failure: Failed | None) -> Outcome:
        """Return the trial's outcome. A trial whose tests all failed has failed itself."""
        attempt = self._attempts.pop(trial)
        failed = list(attempt.unmeasured.values())
        if failed and len(failed) == len(trial.tests):
            failure = failure or failed[0]
        elif failed:
            count = f"{len(failed)} of its {len(trial.tests)} tests"
            self._display.say(f"{trial.label}: {count} failed: {failed[0].cause}", "red")
        self._display.finish(trial.label, trial.effort, failure.cause if failure else None)
        if failure:  # it is never stored, so the next run tries the trial again
            return Outcome(trial.arms, trial.seed, failure)
        assert attempt.trained is not None
        end = Trial.from_record(trial.seed, trial.key, attempt.trained)
        return Outcome(trial.arms, trial.seed, replace(end, unmeasured=attempt.unmeasured))

"""Find which of the wanted trials the store or a reference holds, and which are left to do."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bench.plan.trials import Arm, PendingTrial, Plan
from bench.scoring.readings import Outcome, Readings, Trial
from bench.store.records import Record, Store
from bench.trial.job import Failed, Test


@dataclass(frozen=True)
class Work:
    """The trials of one round."""

    stored: list[Outcome]  # whole in the store, or in a reference
    pending: list[PendingTrial]  # to be trained, or only to be measured

    def __len__(self) -> int:
        return len(self.stored) + len(self.pending)

    @property
    def to_train(self) -> int:
        return sum(trial.must_train for trial in self.pending)

    @property
    def keys(self) -> list[str]:
        stored = [outcome.end.key for outcome in self.stored if isinstance(outcome.end, Trial)]
        return stored + [trial.key for trial in self.pending]


def find_work(readings: Readings, wanted: Mapping[Arm, int], *, force: bool = False) -> Work:
    """Look up every wanted trial that has not yet ended in this run.

    With `force`, all of them are to be trained, whatever the store holds.
    """
    plan, store = readings.plan, readings.store
    sharing: dict[tuple[str, int], list[Arm]] = defaultdict(list)  # by key and seed
    for arm, count in wanted.items():
        for seed in plan.seeds(arm, count):
            if seed not in readings.ended.get(arm, {}):
                sharing[arm.key(seed), seed].append(arm)
    work = Work([], [])
    for (key, seed), arms in sharing.items():
        tests = tuple({t.identity: t for arm in arms for t in plan.tests_for(arm, seed)}.values())
        # Reading a record refuses one from a newer release now, before any training.
        trained = store.get("trained", key)
        if not force and (lent := readings.offered.get((key, seed))):
            work.stored.append(Outcome(arms, seed, lent))
        elif trained is None or force:
            store.get("checkpoint", key)
            work.pending.append(PendingTrial(key, arms, seed, tests, tests))
        elif left := tests_left(store, arms[0], key, trained, tests):
            work.pending.append(PendingTrial(key, arms, seed, tests, left, trained=True))
        else:
            work.stored.append(Outcome(arms, seed, Trial.from_record(seed, key, trained.info)))
    return work


def from_references(ends: Iterable[Trial | Failed]) -> list[str]:
    """Return a sentence for each reference that some of these trials came from."""
    counts = Counter(end.reference for end in ends if isinstance(end, Trial) and end.loan)
    return [f"Stored trials from the reference {name}: {n}." for name, n in counts.items()]


def tests_left(
    store: Store, arm: Arm, key: str, trained: Record, tests: Sequence[Test]
) -> tuple[Test, ...]:
    """Return the tests of which the store holds no valid reading for these weights."""
    stored = ((t, store.get("measured", t.key(key, trained.info["weights"]))) for t in tests)
    return tuple(test for test, found in stored if not (found and arm.accepts(test, found)))


def set_aside_trials(plan: Plan, store: Store, wanted: Mapping[Arm, int]) -> None:
    """Take these trials out of use, for `--force`. Run folders that name them still find them.

    It takes those of all looks at once, so that a run that is stopped and resumed never mixes old
    and new trainings.
    """
    for arm, count in wanted.items():
        for seed in plan.seeds(arm, count):
            store.set_aside(arm.key(seed))

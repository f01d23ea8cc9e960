"""The trials of a plan that have ended, and their stored readings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bench.analysis.scores import Scores
from bench.errors import BadInput
from bench.plan.trials import Arm, Plan
from bench.store.examples import Examples, average_levels
from bench.store.records import Record, Store
from bench.store.reference import Reference
from bench.store.summary import Training, TrialInfo
from bench.trial.job import Failed, Test
from bench.trial.measure import Reading


@dataclass(frozen=True)
class Loan:
    """A trial in a reference."""

    reference: Reference
    trial: TrialInfo
    tests: Mapping[str, int]  # the examples of each test whose reading is sound, by identity


@dataclass(frozen=True)
class Trial:
    """A trial that has finished."""

    seed: int
    key: str
    weights: str  # their digest
    training: Training
    unmeasured: Mapping[str, Failed] = field(default_factory=dict)  # failed tests, by identity
    loan: Loan | None = None  # if it was not trained here, where all its readings are

    @staticmethod
    def from_record(seed: int, key: str, info: Mapping[str, Any]) -> "Trial":
        """Make a trial from the `info` of its `trained` record."""
        return Trial(seed, key, info["weights"], Training(**info["training"]))

    @staticmethod
    def borrowed(seed: int, key: str, loan: Loan) -> "Trial":
        return Trial(seed, key, loan.trial.weights, loan.trial.training, loan=loan)

    @property
    def reference(self) -> str:
        """The name of the reference that it came from. It is empty if it came from none."""
        return self.loan.reference.name if self.loan else ""

    def has_taken(self, test: Test) -> bool:
        if self.loan:
            return test.identity in self.loan.tests
        return test.identity not in self.unmeasured


def plain_key(arm: Arm, seed: int) -> str:
    """Return the key that a trial would have in an empty store, and so on any other machine."""
    if arm.spec.variant or arm.aliases:
        arm = replace(arm, spec=replace(arm.spec, variant=0), aliases={})
    return arm.key(seed)


@dataclass(frozen=True)
class Outcome:
    """How one trial ended, for all the arms that share it."""

    arms: Sequence[Arm]
    seed: int
    end: Trial | Failed


@dataclass(frozen=True, eq=False)
class Readings:
    """The trials that have ended so far, with access to their readings.

    A method that takes `seeds` reads only that many of the plan's first seeds.
    """

    plan: Plan
    store: Store
    ended: Mapping[Arm, Mapping[int, Trial | Failed]] = field(default_factory=dict)  # by seed
    offered: Mapping[tuple[str, int], Trial] = field(default_factory=dict)  # by the references

    def adding(self, outcomes: Iterable[Outcome]) -> "Readings":
        """Return the readings after these trials too have ended."""
        new: dict[Arm, dict[int, Trial | Failed]] = {}
        for outcome in outcomes:
            for arm in outcome.arms:
                new.setdefault(arm, {})[outcome.seed] = outcome.end
        changed = {arm: {**self.ended.get(arm, {}), **ends} for arm, ends in new.items()}
        return replace(self, ended={**self.ended, **changed})

    def complete(self, arm: Arm, seeds: int) -> bool:
        """Say whether all these seeds of the arm have finished or failed."""
        ended, wanted = self.ended.get(arm, {}), self.plan.seeds(arm, seeds)
        return len(ended) >= len(wanted) and all(seed in ended for seed in wanted)

    def trials(self, arm: Arm, seeds: int | None = None, tests: Sequence[Test] = ()) -> list[Trial]:
        """Return the arm's finished trials that have a reading of each of these tests."""
        ended = self.ended.get(arm, {})
        return [
            end
            for seed in (sorted(ended) if seeds is None else self.plan.seeds(arm, seeds))
            if isinstance(end := ended.get(seed), Trial) and all(map(end.has_taken, tests))
        ]

    def failures(self, arm: Arm) -> Iterator[tuple[int, Failed]]:
        """Yield each seed with its failures: of the whole trial, or of single tests."""
        for seed, end in sorted(self.ended.get(arm, {}).items()):
            if isinstance(end, Failed):
                yield seed, end
                continue
            failed: dict[tuple[str, str], tuple[list[str], Failed]] = {}
            for (condition, _, measure), test in arm.tests.items():
                if gap := end.unmeasured.get(test.identity):
                    failed.setdefault((condition, gap.cause), ([], gap))[0].append(measure)
            for (condition, cause), (measures, gap) in failed.items():
                names = ", ".join(dict.fromkeys(measures))
                yield seed, replace(gap, cause=f"{names} not measured under {condition}: {cause}")

    def of(
        self, arm: Arm, condition: str, level: float, measure: str, seeds: int | None = None
    ) -> list[Reading]:
        """Return one reading for each seed that has taken this test."""
        test = arm.tests[condition, level, measure]
        trials = self.trials(arm, 1 if test.first_seed_only else seeds, [test])
        return [self.reading(test, trial) for trial in trials]

    def scores(
        self,
        arm: Arm,
        condition: str,
        levels: tuple[float, ...],
        metric: str,
        seeds: int | None = None,
    ) -> Scores | None:
        """Return the metric by seed and example, averaged over the levels, or None if absent."""
        tests = self.plan.tests_of(arm, condition, levels, metric)
        trials = self.trials(arm, seeds, tests)
        readings = [[self.reading(test, trial) for trial in trials] for test in tests]
        if not readings[0] or any(metric not in r.values for level in readings for r in level):
            return None
        by_level = []
        for test, level in zip(tests, readings, strict=True):
            source, rows = arm.data.select(test.subset)
            shown = Examples(rows, source.labels[rows], source.digest, len(source), source.groups)
            by_level.append((shown, [reading.values[metric] for reading in level]))
        first = readings[0][0]
        floors = [floor[metric] for floor in (first.chance, first.blind) if metric in floor]
        scores = replace(average_levels(by_level), blind=max(floors, default=None))
        return scores.without_seed_variance() if arm.fixed else scores

    def reading(self, test: Test, trial: Trial) -> Reading:
        """Load one trial's reading of one test."""
        return Reading.from_record(self.record(test, trial))

    def record(self, test: Test, trial: Trial) -> Record:
        """Load the same as a record, from the trial's reference or else from the store."""
        if loan := trial.loan:
            lent = loan.reference.record(loan.trial, test.identity, loan.tests[test.identity])
            assert lent is not None
            # No image file from someone else's folder is ever decoded.
            return Record(lent.info | {"picture": None, "inspection": None}, lent.arrays)
        key = test.key(trial.key, trial.weights)
        record = self.store.get("measured", key)
        if record is None:
            path = self.store.path("measured", key)
            raise BadInput(f"{path} changed during the run. Run it again.")
        return record

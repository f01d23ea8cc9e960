"""The trials of a plan that have ended, and their stored readings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bench.analysis.crossed import Values
from bench.errors import BadInput
from bench.plan.trials import Arm, Plan
from bench.scoring.scores import Scores
from bench.store.records import Store, digest, digest_arrays
from bench.store.summary import Training
from bench.trial.job import Failed, Test
from bench.trial.measure import Reading


@dataclass(frozen=True)
class Trial:
    seed: int
    key: str
    weights: str
    training: Training


def for_intervals(table: Values, arm: Arm) -> Values:
    """One fixed network has no variance over seeds, which its one row, given twice, says."""
    return table.repeat(2, axis=0) if arm.fixed else table


class Readings:
    """Where a method takes `seeds`, it looks only at that many of the plan's first seeds."""

    def __init__(self, plan: Plan, store: Store) -> None:
        self.plan, self.store = plan, store
        self.ended: dict[Arm, dict[int, Trial | Failed]] = defaultdict(dict)  # by seed
        self.unmeasured: dict[str, dict[str, Failed]] = defaultdict(dict)  # by trial and test

    def complete(self, arm: Arm, seeds: int) -> bool:
        ended, wanted = self.ended[arm], self.plan.seeds(arm, seeds)
        return len(ended) >= len(wanted) and all(seed in ended for seed in wanted)

    def trials(self, arm: Arm, seeds: int | None = None, tests: Sequence[Test] = ()) -> list[Trial]:
        """Those that have finished, and in which none of these tests failed."""
        wanted = sorted(self.ended[arm]) if seeds is None else self.plan.seeds(arm, seeds)
        return [
            end
            for seed in wanted
            if isinstance(end := self.ended[arm].get(seed), Trial)
            and not any(test.identity in self.unmeasured[end.key] for test in tests)
        ]

    def failures(self, arm: Arm) -> Iterator[tuple[int, Failed]]:
        """Of whole trials, and of single tests, by seed."""
        for seed, end in sorted(self.ended[arm].items()):
            if isinstance(end, Failed):
                yield seed, end
                continue
            failed: dict[tuple[str, str], tuple[list[str], Failed]] = {}
            for (condition, _, measure), test in arm.tests.items():
                if gap := self.unmeasured[end.key].get(test.identity):
                    failed.setdefault((condition, gap.cause), ([], gap))[0].append(measure)
            for (condition, cause), (measures, gap) in failed.items():
                names = ", ".join(dict.fromkeys(measures))
                yield seed, replace(gap, cause=f"{names} not measured under {condition}: {cause}")

    def of(
        self, arm: Arm, condition: str, level: float, measure: str, seeds: int | None = None
    ) -> list[Reading]:
        """One for each seed that has taken this test."""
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
        """An example's levels are averaged into one."""
        tests = self.plan.tests_of(arm, condition, levels, metric)
        trials = self.trials(arm, seeds, tests)
        readings = [[self.reading(test, trial) for trial in trials] for test in tests]
        if not readings[0] or any(metric not in r.values for level in readings for r in level):
            return None
        source = arm.data.select(tests[0].subset)[0]
        sums, counted = np.zeros((2, len(trials), len(source)))
        asked = np.zeros(len(source), bool)
        for test, level in zip(tests, readings, strict=True):
            rows, values = arm.data.select(test.subset)[1], [r.values[metric] for r in level]
            sums[:, rows] += np.where(np.isfinite(values), values, 0)
            counted[:, rows] += np.isfinite(values)
            asked[rows] = True
        means = sums / np.where(counted, counted, np.nan)
        examples = digest(source.digest, digest_arrays({"asked": asked}))
        first = readings[0][0]
        floors = [floor[metric] for floor in (first.chance, first.blind) if metric in floor]
        return Scores(for_intervals(means, arm), max(floors, default=None), source.groups, examples)

    def reading(self, test: Test, trial: Trial) -> Reading:
        key = test.key(trial.key, trial.weights)
        record = self.store.get("measured", key)
        if record is None:
            path = self.store.path("measured", key)
            raise BadInput(f"{path} changed during the run. Run it again.")
        return Reading.from_record(record)

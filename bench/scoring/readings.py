"""The stored readings of a plan's finished trials."""

from dataclasses import dataclass

import numpy as np

from bench.analysis.crossed import Values
from bench.errors import BadInput
from bench.runner.ledger import Ledger
from bench.store.records import Record
from bench.store.summary import Training
from bench.suite.plan import Arm
from bench.trial.measure import Reading, all_metrics


@dataclass(frozen=True)
class Trial:
    seed: int
    key: str
    weights: str
    training: Training


class Readings:
    def __init__(self, ledger: Ledger) -> None:
        self.store = ledger.store
        self.trials: dict[Arm, list[Trial]] = {}
        for arm in ledger.plan.arms.values():
            keys = {seed: arm.key(seed) for seed in range(ledger.plan.suite.seeds)}
            finished = {seed: key for seed, key in keys.items() if key not in ledger.failures}
            self.trials[arm] = [
                Trial(seed, key, info["weights"], Training(**info["training"]))
                for seed, key in finished.items()
                for info in [ledger.trained[key]]
            ]

    def _record(self, key: str) -> Record:
        record = self.store.get("measured", key)
        if record is None:
            raise BadInput(
                f"{self.store.path('measured', key)} changed during the run. Run it again."
            )
        return record

    def of(
        self, arm: Arm, condition: str, level: float, measure: str, most: int | None = None
    ) -> list[Reading]:
        """One for each finished seed that takes this test."""
        test = arm.tests[condition, level, measure]
        return [
            Reading.from_record(self._record(test.key(trial.key, trial.weights)))
            for trial in self.trials[arm][:most]
            if trial.seed == 0 or not test.first_seed_only
        ]

    def table(
        self, arm: Arm, condition: str, levels: tuple[float, ...], metric: str
    ) -> tuple[Values, float | None] | None:
        """`[seeds, examples]` and the chance level. An example's levels are averaged into one."""
        measure = all_metrics()[metric.partition("/")[0]][0]
        readings = [self.of(arm, condition, level, measure) for level in levels]
        if not readings[0] or any(metric not in r.values for level in readings for r in level):
            return None
        values = np.array([[reading.values[metric] for reading in level] for level in readings])
        counted = np.isfinite(values).sum(axis=0)
        means = np.nansum(values, axis=0) / np.where(counted, counted, np.nan)
        return means, readings[0][0].chance.get(metric)

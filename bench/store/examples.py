"""The value of each test example behind a run's means, from the store beside it."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from bench.errors import BadInput, unknown
from bench.store.records import STORE, Record, Store, reading_key
from bench.store.run_folder import COLUMNS, Run


def examples(folder: Path, run: Run, wanted: Mapping[str, object]) -> pd.DataFrame:
    """`wanted` has values for some columns of the metrics. An example left out has no row."""
    rows, store = run.metrics, Store(folder.resolve().parents[1] / STORE)
    for column, value in wanted.items():
        if not (kept := rows[column] == value).any():
            known = map(str, rows[column].unique())
            raise BadInput(f"{folder}: {unknown(column, value, known)}")
        rows = rows[kept]

    def stored(key: str) -> Record:
        if not key or (record := store.get("measured", key)) is None:
            raise BadInput(
                f"{store.root} lacks the readings of {folder}, or the run doesn't name them. Run "
                f"`{run.summary.command}` again, which trains only what is not stored."
            )
        return record

    trials = {(t.model, t.regime, t.seed): t for t in run.summary.trials}
    regimes = {regime.name: regime for regime in run.summary.regimes}
    labels = cache(lambda key: stored(key).arrays)
    for name in set(rows["regime"]):  # a run that names no readings is refused here
        labels(regimes[name].labels)
    parts = []
    for model, regime, seed, condition, level, metric, _ in rows.itertuples(index=False):
        trial = trials[model, regime, seed]
        test = next(
            test
            for test in regimes[regime].tests
            if (test.condition, f"{test.level:.10g}") == (condition, f"{level:.10g}")
            and metric.partition("/")[0] in test.metrics
        )
        values = stored(reading_key(trial.key, trial.weights, test.identity)).arrays[metric]
        counted = np.flatnonzero(np.isfinite(values))
        shown = labels(test.labels or regimes[regime].labels)
        names = np.array(regimes[regime].dataset.classes, object)[shown["labels"][counted]]
        places = shown["rows"][counted] if test.labels else counted
        parts.append(pd.DataFrame({"example": places, "label": names, "value": values[counted]}))
    own = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=["value"])
    shared = rows.loc[rows.index.repeat([len(part) for part in parts]), COLUMNS[:-1]]
    return pd.concat([shared.reset_index(drop=True), own.astype({"value": "float64"})], axis=1)

"""Settle what needs the data: the examples that a condition takes, and the levels of `by`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bench.data.dataset import Subset
from bench.data.prepare.attributes import column
from bench.errors import BadInput
from bench.plan.loading import Loaded, Loader
from bench.suite.problems import Problems
from bench.suite.schema import MOST_LEVELS
from bench.suite.suite import Condition, Suite


def with_subsets(suite: Suite, loaded: Mapping[str, Loaded], loader: Loader) -> Suite:
    """Check each condition's `where`, and give those with `by` their levels."""
    problems, conditions = Problems(suite.origins), dict(suite.conditions)
    for name, condition in suite.conditions.items():
        values: set[str | float] = set()
        for regime, (data, keys) in loaded.items() if condition.own_examples else ():
            with problems.blaming(("conditions", name, "where")):
                subset = Subset(keys[name] if condition.dataset else None, condition.where)
                source, rows = data.select(subset)
                notes = condition.where.idle(source.attributes, "test")
                loader.say(suite.regimes[regime].data, notes)
                with problems.blaming(("conditions", name, "by")):
                    if condition.by:
                        values.update(
                            np.unique(column(source.attributes, condition.by)[rows]).tolist()
                        )
        if values:
            with problems.blaming(("conditions", name, "by")):
                conditions[name] = _with_levels(condition, values)
    problems.raise_if_any()
    return suite.with_conditions(conditions)


def _with_levels(condition: Condition, values: set[str | float]) -> Condition:
    if len(values) > MOST_LEVELS and not condition.levels:
        raise BadInput(
            f"'{condition.by}' has {len(values):,} values, past the limit of {MOST_LEVELS:,} "
            "levels. Round it, or make conditions of ranges with `where`."
        )
    # A level is a float, which holds 15 digits. Longer ids become names.
    numbers = sorted(float(x) for x in values if not isinstance(x, str) and abs(x) < 1e15)
    if len(numbers) == len(values):
        return replace(condition, levels=condition.levels or tuple(numbers))
    if condition.levels:
        raise BadInput(f"'{condition.by}' holds names. Choose among them with `where`.")
    names = tuple(sorted(set(map(str, values))))
    return replace(condition, levels=tuple(map(float, range(len(names)))), names=names)

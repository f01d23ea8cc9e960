"""The table of a model's grid, which has a row for each combination of its options."""

import json
from collections import defaultdict
from statistics import fmean

from bench.report.blocks import Table
from bench.report.index import Index, Measurement
from bench.report.wording import axis_label
from bench.store.stored import ArmKey

_CAPTION = (
    "Means over seeds and over each condition's levels. These scores are on test data, so the best "
    "variant looks better than it is."
)


def grids(index: Index) -> dict[str, list[ArmKey]]:
    """Return the arms of each model that has a grid, by its name in the suite and its regime."""
    found: dict[str, list[ArmKey]] = defaultdict(list)
    for arm in index.arms:
        if family := index.models[arm.model].family:
            found[index.label(ArmKey(family, arm.regime))].append(arm)
    return found


def _point(index: Index, arm: ArmKey) -> dict[str, str]:
    """Return the value of each option at an arm's point of the grid, as text."""
    values = index.models[arm.model].point
    return {name: x if isinstance(x, str) else json.dumps(x) for name, x in values.items()}


def _measurements(index: Index, arms: list[ArmKey]) -> list[Measurement]:
    """Choose what a grid is judged by: each condition's first metric, and those of the claims."""
    found = []
    for name, group in index.measurements.items():
        own = [m for m in group if not m.layered and m.cells.keys() & arms]
        found += [m for m in own if m is own[0] or (name, m.metric.name) in index.claimed]
    return found


def grid_table(index: Index, name: str, arms: list[ArmKey]) -> Table:
    """Tabulate each point's validation accuracy and test scores."""
    shown, options = _measurements(index, arms), [*_point(index, arms[0])]
    rows, records = [], []
    for arm in arms:
        scores = [trial.training.validation_accuracy for trial in index.trials[arm]]
        validated = scores and index.regimes[arm.regime].dataset.validation
        point, validation = _point(index, arm), fmean(scores) if validated else None
        means = {
            f"{m.condition.name} {m.metric.name}": fmean(c.mean for c in m.cells[arm])
            if arm in m.cells
            else None
            for m in shown
        }
        texts = [
            m.metric.number(mean, 2 if m.metric.percent else 3)
            for m, mean in zip(shown, means.values(), strict=True)
        ]
        rows.append(("", [*point.values(), index.primary.number(validation, 2), *texts]))
        records.append({"model": arm.model, **point, "validation": validation, **means})
    header = [*options, "Validation (%)"]
    header += [f"{axis_label(m.metric)}, {m.condition.name}" for m in shown]
    align = "l" * len(options) + "r" * (1 + len(shown))
    return Table(f"grid {name}", f"The grid of {name}", _CAPTION, header, align, rows, records)

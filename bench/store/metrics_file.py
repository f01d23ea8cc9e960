"""Write and read `metrics.csv`, which has a row for each trial, condition, level and metric."""

import re
from collections import Counter
from pathlib import Path

import pandas as pd

from bench.store.summary import Summary

COLUMNS = ["model", "regime", "seed", "condition", "level", "metric", "value"]
_TEXT = ["model", "regime", "condition", "metric"]
_TYPES = dict.fromkeys(_TEXT, "str") | {"seed": "int64", "level": "float64", "value": "float64"}


def metrics_frame(rows: list[tuple[str, str, int, str, float, str, float]]) -> pd.DataFrame:
    """Return rows of `COLUMNS` as a sorted data frame."""
    return pd.DataFrame(sorted(rows), columns=COLUMNS).astype(_TYPES)


def with_level_names(rows: pd.DataFrame, summary: Summary) -> pd.DataFrame:
    """Add a last column `level_name`, if the levels of any condition stand for names."""
    names = {
        (condition.name, level): name
        for condition in summary.conditions
        for level, name in enumerate(condition.names)
    }
    if not names:
        return rows
    levels = zip(rows["condition"], rows["level"], strict=True)
    return rows.assign(level_name=[names.get(level, "") for level in levels])


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if re.match(r"'*[=+\-@\t\r]", text) else text


def metrics_csv(metrics: pd.DataFrame, summary: Summary) -> str:
    """Return the file's text. Levels are exact, and values have ten significant digits."""
    table = with_level_names(metrics, summary).assign(
        level=[repr(float(level)).removesuffix(".0") for level in metrics["level"]],
        value=[f"{value:.10g}" for value in metrics["value"]],
    )
    for column in table.columns.intersection([*_TEXT, "level_name"]):
        table[column] = table[column].map(spreadsheet_text)
    return table.to_csv(index=False, lineterminator="\n")


def read_metrics(path: Path, summary: Summary) -> pd.DataFrame:
    """Read the file. Raise ValueError if it is cut short, even inside its last number."""
    metrics = pd.read_csv(path, dtype=str, keep_default_na=False)[COLUMNS]
    metrics[_TEXT] = metrics[_TEXT].map(lambda cell: re.sub(r"^'(?='*[=+\-@\t\r])", "", cell))
    metrics = metrics.astype(_TYPES)
    trials = Counter(trial.arm for trial in summary.trials)
    counts = [cell.seeds or trials[cell.arm] for cell in summary.cells]
    if len(metrics) != sum(counts):
        raise ValueError(f"it has {len(metrics):,} rows, where run.json counts {sum(counts):,}")
    total = sum(count * cell.mean for count, cell in zip(counts, summary.cells, strict=True))
    rounding = 1e-3 + 1e-9 * metrics["value"].abs().sum()
    if not abs(metrics["value"].sum(skipna=False) - total) < rounding:
        raise ValueError("its values are not those that run.json has the means of")
    return metrics

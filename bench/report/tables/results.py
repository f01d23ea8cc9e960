"""The tables of every measured mean, with its spread over seeds and its change from clean."""

from collections.abc import Sequence
from statistics import stdev
from typing import NamedTuple

from bench.report import wording
from bench.report.blocks import RowGroup, Table, TableCell
from bench.report.index import CLEAN, ArmKey, Index, Measurement, layer_of
from bench.store.metrics import MISSING
from bench.store.summary import Cell

HOW_TO_READ = (
    "Each value is the mean over seeds, ± the standard deviation if the seeds differ. Bold marks "
    "the best mean of a column, and is not a test of significance."
)


_EXPORTED = {
    "model",
    "regime",
    "condition",
    "level",
    "metric",
    "mean",
    "low",
    "high",
    "chance",
    "seeds",
}


class _Column(NamedTuple):
    title: str
    condition: str
    level: float
    metric: str  # with its layer


def result_tables(index: Index) -> list[Table]:
    """Make a table for each metric with levels or layers, and one for the rest of a condition."""
    tables = []
    for condition, group in index.measurements.items():
        tables += [_by_level(index, measured) for measured in group if not measured.single]
        single = [measured for measured in group if measured.single]
        # The table of models already has the primary metric on clean images.
        if any(condition != CLEAN or not measured.metric.primary for measured in single):
            columns = [
                _Column(wording.axis_label(m.metric), condition, m.levels[0], m.names[0])
                for m in single
            ]
            title = f"Results {index.under(condition)}"
            tables.append(_table(index, condition, title, single, columns))
    return tables


def mean_column(index: Index, cells: Sequence[Cell | None], places: int) -> list[TableCell]:
    """Print means with their standard deviations and changes from clean, the best in bold."""
    means = {index.metric(c.metric).number(c.mean, places): c.mean for c in cells if c}

    def shown(cell: Cell) -> TableCell:
        metric, numbers = index.metric(cell.metric), record(index, cell)
        text = metric.number(cell.mean, places)
        best = (max if metric.higher_is_better else min)(means, key=lambda key: means[key])
        bold = text == best and len(means) > 1
        if deviation := numbers["sd"]:
            step = 10**-places / metric.scale
            sign = "± <" if deviation < step / 2 else "± "
            text += f" {sign}{metric.number(max(deviation, step), places)}"
        change = numbers["from_clean"]
        note = "" if change is None else metric.number(change, places, signed=True)
        return TableCell(text, note, bold)

    return [shown(cell) if cell else TableCell(MISSING) for cell in cells]


def record(index: Index, cell: Cell) -> dict[str, float | None]:
    """Return a cell's change from clean and its standard deviation over seeds."""
    clean = index.unchanged(ArmKey(cell.model, cell.regime), cell.condition, cell.metric)
    seeds = [*index.seeds(cell).values()]
    return {
        "from_clean": cell.mean - clean.mean if clean else None,
        "sd": stdev(seeds) if len(seeds) > 1 else None,
    }


def _by_level(index: Index, measured: Measurement) -> Table:
    condition, metric, columns = measured.condition, measured.metric, []
    if any(index.unchanged(arm, condition.name, metric.name) for arm in measured.cells):
        columns.append(_Column("Clean", CLEAN, 0, metric.name))
    for level in measured.levels:
        at = index.level(condition.name, level) if len(measured.levels) > 1 else ""
        for name in measured.names:
            layer = f"Iteration {layer_of(name)}" if layer_of(name).isdigit() else layer_of(name)
            heading = " at ".join(filter(None, [layer, at])) or "Output"
            columns.append(_Column(heading, condition.name, level, name))
    title = f"{wording.axis_label(metric)} {index.under(condition.name)}"
    if len(measured.levels) > 1:
        title += f", by {wording.mid_sentence(condition.level_label)}"
    return _table(index, f"{condition.name} {metric.name}", title, [measured], columns)


def _table(
    index: Index, name: str, title: str, shown: list[Measurement], columns: list[_Column]
) -> Table:
    places = {
        m.metric: m.metric.decimals([cell.mean for own in m.cells.values() for cell in own])
        for m in shown
    }
    arms = [arm for arm in index.arms if any(arm in measured.cells for measured in shown)]
    groups = []
    for heading, own in index.by_regime(arms):
        down = [[TableCell(arm.model) for arm in own]]
        for _, condition, level, metric in columns:
            cells = [index.cell(arm, condition, level, metric) for arm in own]
            down.append(mean_column(index, cells, places[index.metric(metric)]))
        groups.append(RowGroup(heading, [list(row) for row in zip(*down, strict=True)]))
    records: list[dict[str, object]] = [
        cell.model_dump(include=_EXPORTED)
        | record(index, cell)
        | {"level_name": index.level(condition, level) if index.condition(condition).names else ""}
        for arm in arms
        for _, condition, level, metric in columns
        if (cell := index.cell(arm, condition, level, metric))
    ]
    caption = HOW_TO_READ
    if any(row["from_clean"] is not None for row in records):
        caption += " The number with a sign is the change from clean images."
    caption = f"{caption} {wording.meanings(places)}".strip()
    header, align = ["Model", *(column.title for column in columns)], "l" + "r" * len(columns)
    return Table(f"results {name}", title, caption, header, align, groups, records, folded=True)

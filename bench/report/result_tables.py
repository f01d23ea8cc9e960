"""Every measured mean, with its interval and its change from clean."""

from typing import NamedTuple

from bench.report import wording
from bench.report.comparisons import layer_word
from bench.report.index import CLEAN, ArmKey, Index, Measurement, layer_of
from bench.report.table import RowGroup, Table, TableCell
from bench.store.metrics import MISSING, MetricInfo
from bench.store.summary import Cell


class _Column(NamedTuple):
    title: str
    condition: str
    level: float
    name: str  # of the metric, with its layer
    places: int


def result_tables(index: Index) -> list[Table]:
    """A table for each metric with levels or layers, and one for the rest of each condition."""
    tables = []
    for measured in index.by_condition():
        tables += [_spread_out(index, m) for m in measured if not m.single]
        single = [m for m in measured if m.single]
        # The table of models has the primary metric on clean images.
        if any(m.condition.name != CLEAN or not m.metric.primary for m in single):
            tables.append(_side_by_side(index, single))
    return tables


def mean_entry(metric: MetricInfo, cell: Cell | None, places: int) -> TableCell:
    if cell is None:
        return TableCell(MISSING)
    text = metric.number(cell.mean, places)
    if cell.low is not None and cell.high is not None:
        # An interval cut off at a bound of the metric keeps its true width on the other side.
        half = max(cell.high - cell.mean, cell.mean - cell.low)
        text += f" ± {metric.number(half, places)}"
    return TableCell(text)


def plus_minus(index: Index) -> str:
    if all(cell.low is None for cell in index.summary.cells):
        return ""
    return f", ± half of the 95% interval over seeds and test {index.nouns}"


def _spread_out(index: Index, measured: Measurement) -> Table:
    condition, metric, places = measured.condition, measured.metric, _places(measured)
    columns = [
        _Column(_title(measured, level, name), condition.name, level, name, places)
        for level in measured.levels
        for name in measured.names
    ]
    if any(index.clean(arm, metric.name) for arm in measured.arms):
        columns.insert(0, _Column("Clean", CLEAN, 0, metric.name, places))
    title = f"{wording.axis_label(metric)} {index.under(condition.name)}"
    if measured.levels[1:]:
        title += f", by {wording.mid_sentence(condition.level_label)}"
    return _table(index, f"{condition.name} {metric.name}", title, [measured], columns)


def _side_by_side(index: Index, measured: list[Measurement]) -> Table:
    condition = measured[0].condition.name
    columns = [
        _Column(wording.axis_label(m.metric), condition, m.levels[0], m.names[0], _places(m))
        for m in measured
    ]
    return _table(index, condition, f"Results {index.under(condition)}", measured, columns)


def _table(
    index: Index, name: str, title: str, measured: list[Measurement], columns: list[_Column]
) -> Table:
    records: list[dict[str, object]] = []

    def entry(arm: ArmKey, column: _Column) -> TableCell:
        metric, places = index.metric(column.name), column.places
        cell = index.cell(arm, column.condition, column.level, column.name)
        clean = index.clean(arm, column.name) if column.condition != CLEAN else None
        change = cell.mean - clean.mean if cell and clean else None
        if cell:
            records.append(cell.model_dump(exclude={"by_class"}) | {"from_clean": change})
        note = "" if change is None else metric.number(change, places, signed=True)
        return TableCell(mean_entry(metric, cell, places).text, note)

    shown = [arm for arm in index.arms if any(arm in m.arms for m in measured)]
    groups = [
        RowGroup(
            heading, [[TableCell(a.model), *(entry(a, column) for column in columns)] for a in arms]
        )
        for heading, arms in index.by_regime(shown)
    ]
    caption = f"Means over seeds{plus_minus(index)}. "
    if any(record["from_clean"] is not None for record in records):
        caption += "The signed figure after each is its change from clean. "
    caption += wording.meanings(m.metric for m in measured)
    header = ["Model", *(column.title for column in columns)]
    align = "l" + "r" * len(columns)
    return Table(f"results {name}", title, caption.strip(), header, align, groups, records)


def _places(measured: Measurement) -> int:
    return measured.metric.decimals([cell.mean for cell in measured.cells])


def _title(measured: Measurement, level: float, name: str) -> str:
    layer = layer_of(name)
    if layer_word([layer]) == "iteration":
        layer = f"Iteration {layer}"
    parts = [layer, wording.level(level) if measured.levels[1:] else ""]
    return " at ".join(filter(None, parts)) or "Output"

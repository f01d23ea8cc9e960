"""Every measured mean, with its spread over seeds and its change from clean."""

from collections.abc import Sequence
from statistics import stdev
from typing import NamedTuple

from bench.report import wording
from bench.report.index import CLEAN, ArmKey, Index, Measurement, layer_of
from bench.report.table import RowGroup, Table, TableCell
from bench.store.metrics import MISSING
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


def mean_column(index: Index, cells: Sequence[Cell | None], places: int) -> list[TableCell]:
    """Means with their standard deviations, and the best in bold."""
    if not (found := [cell for cell in cells if cell]):
        return [TableCell(MISSING) for _ in cells]
    metric = index.metric(found[0].metric)
    best = metric.number((max if metric.higher_is_better else min)(c.mean for c in found), places)
    all_alike = all(metric.number(cell.mean, places) == best for cell in found)

    def shown(cell: Cell) -> TableCell:
        mean, spread = metric.number(cell.mean, places), ""
        if deviation := _deviation(index, cell):
            step = 10**-places / metric.scale
            spread = (
                f" ± {'<' * (deviation < step / 2)}{metric.number(max(deviation, step), places)}"
            )
        return TableCell(mean + spread, bold=mean == best and not all_alike)

    return [shown(cell) if cell else TableCell(MISSING) for cell in cells]


def key(index: Index) -> str:
    """How to read a `mean_column`."""
    text = ""
    if any(len(trials) > 1 for trials in index.trials.values()):
        text = "Means over seeds, ± their standard deviation unless all seeds agree."
    bold = "Bold is the best mean of a column, which is no test of significance."
    return f"{text} {bold * (len(index.arms) > 1)}".strip()


def _deviation(index: Index, cell: Cell) -> float | None:
    values = list(index.seeds(cell).values())
    return stdev(values) if values[1:] else None


def _spread_out(index: Index, measured: Measurement) -> Table:
    condition, metric, places = measured.condition, measured.metric, _places(measured)
    columns = [
        _Column(_title(index, measured, level, name), condition.name, level, name, places)
        for level in measured.levels
        for name in measured.names
    ]
    if any(index.unchanged(arm, condition.name, metric.name) for arm in measured.arms):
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

    def entries(arms: list[ArmKey], column: _Column) -> list[TableCell]:
        cells = [index.cell(arm, column.condition, column.level, column.name) for arm in arms]
        shown = mean_column(index, cells, column.places)
        for place, cell in enumerate(cells):
            clean = index.unchanged(arms[place], column.condition, column.name)
            change = cell.mean - clean.mean if cell and clean else None
            if change is not None:
                note = index.metric(column.name).number(change, column.places, signed=True)
                shown[place] = shown[place]._replace(note=note)
            if cell:
                extra = {"from_clean": change, "sd": _deviation(index, cell)}
                records.append(cell.model_dump(exclude={"by_class"}) | extra)
        return shown

    groups = []
    for heading, arms in index.by_regime(
        a for a in index.arms if any(a in m.arms for m in measured)
    ):
        down = [[TableCell(arm.model) for arm in arms], *(entries(arms, c) for c in columns)]
        groups.append(RowGroup(heading, [list(row) for row in zip(*down, strict=True)]))
    records.sort(
        key=lambda record: index.arms.index(ArmKey(str(record["model"]), str(record["regime"])))
    )
    caption = f"{key(index)} "
    if any(record["from_clean"] is not None for record in records):
        caption += "The signed figure after each is its change from clean. "
    caption += wording.meanings(m.metric for m in measured)
    header = ["Model", *(column.title for column in columns)]
    align = "l" + "r" * len(columns)
    return Table(f"results {name}", title, caption.strip(), header, align, groups, records)


def _places(measured: Measurement) -> int:
    return measured.metric.decimals([cell.mean for cell in measured.cells])


def _title(index: Index, measured: Measurement, level: float, name: str) -> str:
    layer = layer_of(name)
    if layer.isdigit():
        layer = f"Iteration {layer}"
    parts = [layer, index.level(measured.condition.name, level) if measured.levels[1:] else ""]
    return " at ".join(filter(None, parts)) or "Output"

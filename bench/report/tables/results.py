"""The tables of every measured mean, with its spread over seeds and its change from clean."""

from statistics import stdev
from typing import NamedTuple

from bench.report import wording
from bench.report.blocks import Table, TableCell, TableRow
from bench.report.index import CLEAN, Index, Measurement, layer_of
from bench.store.metrics import MISSING
from bench.store.stored import ArmKey
from bench.store.summary import Cell

HOW_TO_READ = (
    "Each value is the mean over seeds, ± the standard deviation if the seeds differ. Bold marks "
    "the best mean of a column, and is not a test of significance."
)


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


def mean_cell(index: Index, cell: Cell | None, arms: list[ArmKey], places: int) -> TableCell:
    """Print a mean with its deviation and its change from clean.

    It is bold if it is the best among those of `arms` that have its regime.
    """
    if cell is None:
        return TableCell(MISSING)
    metric, test = index.metric(cell.metric), (cell.condition, cell.level, cell.metric)
    peers = (index.cell(arm, *test) for arm in arms if arm.regime == cell.regime)
    means = sorted((peer.mean for peer in peers if peer), reverse=metric.higher_is_better)
    text, best, worst = (metric.number(x, places) for x in (cell.mean, means[0], means[-1]))
    bold, change = text == best and text != worst, _from_clean(index, cell)
    if sd := deviation(index, cell):
        step = 10**-places / metric.scale
        text += f" ± {'<' if sd < step / 2 else ''}{metric.number(max(sd, step), places)}"
    return TableCell(
        text, "" if change is None else metric.number(change, places, signed=True), bold
    )


def deviation(index: Index, cell: Cell) -> float | None:
    """Return a cell's standard deviation over seeds, if it has several."""
    seeds = index.seeds(cell).values()
    return stdev(seeds) if len(seeds) > 1 else None


def _from_clean(index: Index, cell: Cell) -> float | None:
    clean = index.unchanged(cell.arm, cell.condition, cell.metric)
    return cell.mean - clean.mean if clean else None


def _record(index: Index, cell: Cell) -> dict[str, object]:
    named = index.conditions[cell.condition].names
    return cell.model_dump(exclude={"by_class"}) | {
        "from_clean": _from_clean(index, cell),
        "sd": deviation(index, cell),
        "level_name": index.level(cell.condition, cell.level) if named else "",
    }


def _by_level(index: Index, measured: Measurement) -> Table:
    condition, metric, columns = measured.condition, measured.metric, []
    if any(index.unchanged(arm, condition.name, metric.name) for arm in measured.cells):
        columns.append(_Column("Clean", CLEAN, 0, metric.name))
    for level in measured.levels:
        at = index.level(condition.name, level) if len(measured.levels) > 1 else ""
        for name in measured.names:
            layer = layer_of(name)
            if layer.isdigit():
                layer = wording.capitalised(wording.layer(name))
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
    rows, records = list[TableRow](), []
    arms = [arm for arm in index.arms if any(arm in measured.cells for measured in shown)]
    for arm in arms:
        cells = {c: index.cell(arm, c.condition, c.level, c.metric) for c in columns}
        means = [mean_cell(index, cells[c], arms, places[index.metric(c.metric)]) for c in columns]
        rows.append((index.heading(arm), [arm.model, *means]))
        records += [_record(index, cell) for cell in cells.values() if cell]
    caption = HOW_TO_READ
    if any(row["from_clean"] is not None for row in records):
        caption += " The number with a sign is the change from clean images."
    caption = f"{caption} {wording.meanings(places)}".strip()
    header, align = ["Model", *(column.title for column in columns)], "l" + "r" * len(columns)
    return Table(f"results {name}", title, caption, header, align, rows, records, folded=True)

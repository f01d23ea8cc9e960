"""Our figures beside those of the literature, and never mixed with them."""

from statistics import fmean

from bench.report import glossary, method, wording
from bench.report.index import CLEAN, Index, arm_of
from bench.report.table import RowGroup, Table, TableCell
from bench.report.wording import distinct, listed
from bench.store.summary import Published

OURS, THEIRS = "Ours, from this run", "Published: other data, sizes or training"


def warning(index: Index) -> str:
    conditions = distinct(p.under for p in index.summary.published if p.under != CLEAN)
    data = listed(distinct(glossary.phrase(data.name) for data in method.datasets(index)))
    made = f", changed by this suite's own condition {listed(conditions)}" if conditions else ""
    return (
        "Published figures are from other data, model sizes or training than ours, as their "
        f"labels and sources say, so they are not tested against ours. Ours are on {data}{made}."
    )


def published_table(index: Index) -> Table:
    groups, records = [], []
    for under, name in distinct((p.under, p.metric) for p in index.summary.published):
        metric, ours = index.metric(name), _ours(index, under, name)
        theirs = [p for p in index.summary.published if (p.under, p.metric) == (under, name)]
        places = metric.decimals(figure.value for figure in ours + theirs)
        measure = f"{OURS}: {metric.noun} {index.under(under)}"
        for heading, figures in {measure: ours, THEIRS: theirs}.items():
            groups.append(RowGroup(heading, []))
            for figure in figures:
                error = 1 - figure.value if metric.primary else None
                values = [metric.value(x, places) for x in (figure.value, error)]
                groups[-1].rows.append([*map(TableCell, [figure.label, *values, figure.source])])
                records.append(figure.model_dump())
    header, title = ["Model", "Value", "Error", "Source"], "Beside published figures"
    return Table("published", title, warning(index), header, "lrrl", groups, records)


def _ours(index: Index, under: str, metric: str) -> list[Published]:
    cells = [c for c in index.summary.cells if (c.condition, c.metric) == (under, metric)]
    return [
        Published(
            label=index.label(arm),
            value=fmean(means),
            source=f"this run, {wording.counted(len(index.trials[arm]), 'seed')}"
            + (f", mean of {len(means)} levels" if means[1:] else ""),
            under=under,
            metric=metric,
        )
        for arm in index.arms
        if (means := [cell.mean for cell in cells if arm_of(cell) == arm])
    ]

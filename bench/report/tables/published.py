"""The table of our scores beside published ones, which are never mixed with them."""

from statistics import fmean

from bench.report import definitions
from bench.report.blocks import RowGroup, Table, TableCell
from bench.report.index import Index, arm_of
from bench.report.wording import counted, distinct, listed
from bench.store.summary import Published

_OURS, _THEIRS = "Ours, from this run", "Published: other data, sizes or training"


def published_table(index: Index) -> Table:
    """Tabulate ours and the published scores, in separate groups."""
    groups, records = [], []
    for under, name in distinct((p.under, p.metric) for p in index.summary.published):
        metric, ours, theirs = (
            index.metric(name),
            _ours(index, under, name),
            [p for p in index.summary.published if (p.under, p.metric) == (under, name)],
        )
        places = metric.decimals([score.value for score in ours + theirs])
        for heading, scores in [
            (f"{_OURS}: {metric.noun} {index.under(under)}", ours),
            (_THEIRS, theirs),
        ]:
            groups.append(RowGroup(heading, []))
            for score in scores:
                error = 1 - score.value if metric.primary else None
                values = [metric.value(x, places) for x in (score.value, error)]
                groups[-1].rows.append([*map(TableCell, [score.label, *values, score.source])])
                records.append(score.model_dump())
    data = listed(distinct(map(definitions.dataset, index.datasets)))
    caption = (
        "Published scores come from other data, model sizes or training than ours, as their "
        f"labels and sources say, so they are not tested against ours. Ours are on {data}, under "
        "this suite's own conditions."
    )
    header, title = ["Model", "Value", "Error", "Source"], "Beside published scores"
    return Table("published", title, caption, header, "lrrl", groups, records)


def _ours(index: Index, under: str, metric: str) -> list[Published]:
    cells = [c for c in index.summary.cells if (c.condition, c.metric) == (under, metric)]
    return [
        Published(
            label=index.label(arm),
            value=fmean(means),
            source=f"this run, {counted(len(index.trials[arm]), 'seed')}"
            + (f", mean of {len(means)} levels" if len(means) > 1 else ""),
            under=under,
            metric=metric,
        )
        for arm in index.arms
        if (means := [cell.mean for cell in cells if arm_of(cell) == arm])
    ]

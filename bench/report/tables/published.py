"""The table of our scores beside published ones, which are never mixed with them."""

from statistics import fmean

from bench.report import definitions
from bench.report.blocks import Table
from bench.report.index import Index
from bench.report.wording import counted, distinct, listed
from bench.store.summary import Published


def published_table(index: Index) -> Table:
    """Tabulate ours and the published scores, in separate groups."""
    rows, records = [], []
    for under, name in distinct((p.under, p.metric) for p in index.summary.published):
        metric, ours = index.metric(name), _ours(index, under, name)
        scores = ours + [p for p in index.summary.published if (p.under, p.metric) == (under, name)]
        places = metric.decimals(score.value for score in scores)
        for score in scores:
            heading = "Published: other data, sizes or training"
            if score in ours:
                heading = f"Ours, from this run: {metric.noun} {index.under(under)}"
            error = metric.value(1 - score.value if metric.primary else None, places)
            rows.append(
                (heading, [score.label, metric.value(score.value, places), error, score.source])
            )
            records.append(score.model_dump())
    data = listed(distinct(map(definitions.dataset, index.datasets)))
    caption = (
        "Published scores come from other data, model sizes or training than ours, as their "
        f"labels and sources say, so they are not tested against ours. Ours are on {data}, under "
        "this suite's own conditions."
    )
    header, title = ["Model", "Value", "Error", "Source"], "Beside published scores"
    return Table("published", title, caption, header, "lrrl", rows, records)


def _ours(index: Index, under: str, metric: str) -> list[Published]:
    """Return our scores. If claims are about this test, only those of the regimes that they use.

    Another regime may have been trained on the very views that the test is to be new for.
    """
    sides = (side for comparison in index.run.verdicts for side in comparison.sides)
    regimes = {side.regime for side in sides if (side.condition, side.metric) == (under, metric)}
    return [
        Published(
            label=index.label(arm),
            value=fmean(cell.mean for cell in cells),
            source=f"this run, {counted(len(index.trials[arm]), 'seed')}"
            + (f", mean of {len(cells)} levels" if len(cells) > 1 else ""),
            under=under,
            metric=metric,
        )
        for arm in index.arms
        if (cells := index.cells(arm, under, metric)) and arm.regime in (regimes or index.regimes)
    ]

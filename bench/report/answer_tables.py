"""The tables that give a run's answer: verdicts, rankings, and ours beside published figures."""

from itertools import groupby
from statistics import fmean

from bench.report import comparisons, wording
from bench.report.comparisons import ClaimResult, Contrast
from bench.report.index import Index, arm_of
from bench.report.table import RowGroup, Table, TableCell
from bench.report.wording import distinct
from bench.store.metrics import MISSING
from bench.store.summary import Published, Ranking


def verdict_table(claims: list[ClaimResult], run_names: list[str] | None = None) -> Table:
    """`run_names` gives the run of each claim, where they come from several."""
    caveats = distinct(text for c in claims for f in c.contrasts for text in f.verdict.caveats)
    marks = {text: f"({place})" for place, text in enumerate(caveats, 1)}
    groups, records = [], []
    for claim, run in zip(claims, run_names or [""] * len(claims), strict=True):
        heading = f"{run and run + ', '}{claim.name}: {claim.measure}"
        groups.append(RowGroup(heading, [_verdict_row(f, marks) for f in claim.contrasts]))
        records += [_verdict_record(contrast, run) for contrast in claim.contrasts]
    caption = (
        "The difference is the model's mean minus the baseline's; pt is percentage points. "
        "Intervals cover both seeds and test images. p is Holm-corrected within a suite, and for "
        "an equivalent verdict it is that of the equivalence test."
    )
    caption += "".join(f" {mark} {text}" for text, mark in marks.items())
    header = ["Model", "Baseline", "Means", "Difference", "95% interval", "p", "Verdict"]
    return Table("verdicts", "Verdicts", caption, header, "llrrrrl", groups, records)


def ranking_table(index: Index, ranking: Ranking) -> Table:
    metric = index.metric(ranking.metric)
    places = metric.decimals([rank.mean for rank in ranking.ranks])
    rows = [
        [
            TableCell(str(rank.rank)),
            TableCell(index.label(rank)),
            TableCell(metric.value(rank.mean, places)),
            TableCell(metric.span(rank.low, rank.high, places) or MISSING),
            TableCell(_runs_of(rank.tied_with) or "none"),
        ]
        for rank in ranking.ranks
    ]
    return Table(
        f"ranking {ranking.condition} {ranking.metric}",
        comparisons.ranking_title(index, ranking),
        "Intervals cover both seeds and test images. Two ranks are tied when their difference "
        "is not significant after Holm's correction over all pairs.",
        ["Rank", "Model", "Mean", "95% interval", "Tied with ranks"],
        "rlrrl",
        [RowGroup("", rows)],
        [r.model_dump() | {"tied_with": " ".join(map(str, r.tied_with))} for r in ranking.ranks],
    )


def published_table(index: Index) -> Table:
    groups, records = [], []
    for under, name in distinct((p.under, p.metric) for p in index.summary.published):
        metric = index.metric(name)
        theirs = [p for p in index.summary.published if (p.under, p.metric) == (under, name)]
        figures = [*_ours(index, under, name), *theirs]
        places = metric.decimals([figure.value for figure in figures])
        rows = []
        for figure in figures:
            error = 1 - figure.value if metric.primary else None
            values = [metric.value(x, places) for x in (figure.value, error)]
            rows.append([*map(TableCell, [figure.label, *values, figure.source])])
        groups.append(RowGroup(f"{metric.label} {index.under(under)}", rows))
        records += [figure.model_dump() for figure in figures]
    return Table(
        "published",
        "Beside published figures",
        "Published figures come from other code, training budgets and sometimes other test sets, "
        "so they give context and are not tested against ours.",
        ["Model", "Value", "Error", "Source"],
        "lrrl",
        groups,
        records,
    )


def _verdict_row(contrast: Contrast, marks: dict[str, str]) -> list[TableCell]:
    verdict = contrast.verdict
    means = (contrast.metric.value(side.mean, contrast.places) for side in verdict.sides)
    p = verdict.p_equivalent if verdict.verdict == "equivalent" else verdict.p_adjusted
    ruling = " ".join([verdict.verdict, *(marks[text] for text in verdict.caveats)])
    texts = [contrast.model, contrast.baseline, " vs ".join(means), contrast.effect]
    return list(map(TableCell, [*texts, contrast.interval or MISSING, wording.p_value(p), ruling]))


def _verdict_record(contrast: Contrast, run: str) -> dict[str, object]:
    verdict = contrast.verdict
    return {
        **({"run": run} if run else {}),
        **verdict.model_dump(exclude={"sides"}),
        "model": contrast.model,
        "baseline": contrast.baseline,
        "caveats": " ".join(verdict.caveats),
        "model_mean": verdict.sides[0].mean,
        "baseline_mean": verdict.sides[1].mean,
    }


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


def _runs_of(ranks: list[int]) -> str:
    """1, 2, 3, 5 is `1–3, 5`."""
    runs = groupby(enumerate(sorted(ranks)), key=lambda pair: pair[1] - pair[0])
    spans = ([str(rank) for _, rank in run] for _, run in runs)
    return ", ".join("–".join(distinct([span[0], span[-1]])) for span in spans)

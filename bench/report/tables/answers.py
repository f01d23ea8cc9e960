"""The tables of a run's answers, and of the comparisons behind them."""

from bench.report import comparisons
from bench.report.answer_notes import check_sentence
from bench.report.blocks import Table, TableCell, TableRow
from bench.report.index import Index
from bench.report.sentences import unequal_sizes
from bench.report.wording import distinct
from bench.store.answers import Answer, Comparison
from bench.store.metrics import MISSING

Runs = dict[str, Index]  # each run by its name, which is empty in its own report
_DIFFERENCE = "A difference is the model's mean minus the other model's; pt is percentage points."
_FIGURES = ["Difference", "Interval", "Confidence"]
_EXPORTED = {
    "id",
    "answer",
    "sentence",
    "seeds",
    "says",
    "deciding",
    "advice",
    "command",
    "setting",
}
_OF_THE_COMPARISON = [
    *("metric", "model", "baseline", "model_mean", "baseline_mean"),
    *("estimate", "low", "high", "confidence", "margin"),
]


def answer_table(runs: Runs) -> Table:
    """Return a table with one row for each answer."""
    rows, records = list[TableRow](), []
    for run, index in runs.items():
        for claim in index.answers:
            found = claim.deciding_comparison
            printed = comparisons.printed(index, claim, found) if found else {}
            figures = [printed.get(column, MISSING) for column in ["Baseline", *_FIGURES]]
            answer = TableCell(claim.answer, unequal_sizes(claim) if found else "")
            rows.append((run, [claim.id, answer, *figures, str(claim.seeds)]))
            records.append(_of_run(run) | _answer_record(index, claim))
    header = ["Claim", "Answer", "Decided against", *_FIGURES, "Seeds"]
    return Table("answers", "Answers", _DIFFERENCE, header, "lllrrrr", rows, records, folded=True)


def verdict_table(runs: Runs) -> Table:
    """Return a table with one row for each comparison. Its caveats are numbered footnotes."""
    claims = [(run, index, claim) for run, index in runs.items() for claim in index.claims]
    caveats = distinct(
        text for *_, claim in claims for c in claim.comparisons for text in c.caveats
    )
    marks = {caveat: f"({number})" for number, caveat in enumerate(caveats, 1)}
    columns = ["Comparison", "Role", "Means", *_FIGURES, "Seeds", "p"]
    rows, records = list[TableRow](), []
    for run, index, claim in claims:
        for c in claim.comparisons:
            printed, decides = comparisons.printed(index, claim, c), c.id == claim.deciding
            verdict = " ".join([printed["Verdict"], *(marks[caveat] for caveat in c.caveats)])
            cells = [TableCell(printed[column], bold=decides) for column in columns]
            cells.append(TableCell(verdict, comparisons.remark(claim, c), decides))
            rows.append((_heading(run, index, claim), cells))
            records.append(_of_run(run) | _verdict_record(index, claim, c))
    caption = [
        f"{_DIFFERENCE} Intervals cover both seeds and test images. For an equivalent verdict, p "
        "is that of the equivalence test."
    ]
    if any(claim.answer for *_, claim in claims):
        caption.append(
            "Intervals and p are adjusted for a claim's rivals and looks. Bold marks the "
            "comparison that decides; a control does not count."
        )
    if not all(claim.answer for *_, claim in claims):
        caption.append("In a run with no answers, p has Holm's correction and intervals have none.")
    header, notes = [*columns, "Verdict"], [f"{mark} {caveat}" for caveat, mark in marks.items()]
    return Table(
        "verdicts", "Verdicts", " ".join(caption), header, "llrrrrrrl", rows, records, notes=notes
    )


def _heading(run: str, index: Index, claim: Answer) -> str:
    """Say what a claim measures, which direction it expects, and its margin."""
    first, name = claim.comparisons[0], f"{claim.id} ({claim.answer})" if claim.answer else claim.id
    return (
        f"{', '.join(filter(None, [run, name]))}: {comparisons.measure(index, claim)}. "
        f"Claimed: {'higher' if first.higher_is_better else 'lower'}. "
        f"Margin: {index.metric(first.metric).amount(first.margin)}"
    )


def _answer_record(index: Index, claim: Answer) -> dict[str, object]:
    found = claim.deciding_comparison
    deciding = _verdict_record(index, claim, found) if found else {}
    return claim.model_dump(include=_EXPORTED) | {
        "caveats": " ".join(claim.caveats),
        "checks": " ".join(map(check_sentence, claim.checks)),
        **{column: deciding.get(column) for column in _OF_THE_COMPARISON},
    }


def _verdict_record(index: Index, claim: Answer, comparison: Comparison) -> dict[str, object]:
    model, baseline = comparisons.names(index, claim, comparison)
    return comparison.model_dump(exclude={"sides", "components"}) | {
        "model": model,
        "baseline": baseline,
        "caveats": " ".join(comparison.caveats),
        "model_mean": comparison.sides[0].mean,
        "baseline_mean": comparison.sides[1].mean,
        "deciding": comparison.id == claim.deciding,
        "answer": claim.answer,
    }


def _of_run(run: str) -> dict[str, object]:
    return {"run": run} if run else {}

"""The tables of a run's answers, and of the comparisons behind them."""

from itertools import groupby

from bench.report import comparisons as text
from bench.report.answer_notes import check_sentence
from bench.report.blocks import RowGroup, Table, TableCell
from bench.report.index import Index
from bench.report.wording import distinct, p_value
from bench.store.answers import Answer, Comparison
from bench.store.metrics import MISSING

Runs = list[tuple[str, Index]]  # each run with its name, which is empty in its own report
_DIFFERENCE = "A difference is the model's mean minus the baseline's; pt is percentage points."
_ANSWER_COLUMNS = {"id", "answer", "sentence", "seeds", "says", "deciding", "advice", "command"}


def answer_table(runs: Runs) -> Table:
    """Return a table with one row for each answer."""
    groups, records = [], []
    for run, index in runs:
        rows = []
        for claim in (claim for claim in text.claims(index) if claim.answer):
            figures = [MISSING] * 4
            if found := text.deciding(claim):
                figures = [text.names(index, claim, found)[1], *_figures(index, found)]
            answer = TableCell(claim.answer, text.unequal_sizes(claim) if found else "")
            figures.append(str(claim.seeds))
            rows.append([TableCell(claim.id), answer, *map(TableCell, figures)])
            record = claim.model_dump(include=_ANSWER_COLUMNS | {"setting"})
            record["caveats"] = " ".join(claim.caveats)
            record["checks"] = " ".join(map(check_sentence, claim.checks))
            records.append(_of_run(run) | record)
        groups += [RowGroup(run, rows)] if rows else []
    header = ["Claim", "Answer", "Decided against", "Difference", "Interval", "Confidence", "Seeds"]
    return Table("answers", "Answers", _DIFFERENCE, header, "lllrrrr", groups, records)


def claim_table(index: Index, claim: Answer) -> Table:
    """Return one claim's comparisons as a narrow table, with its checks in the caption."""
    marks, groups = _footnote_marks(claim.comparisons), []

    def kind(comparison: Comparison) -> str:
        role = text.ROLES[comparison.role] if claim.answer else "Baselines"
        if comparison.role == "control":
            role += ", not counted"
        seeds = "1 seed" if _seeds(comparison) == "1" else f"{_seeds(comparison)} seeds"
        return f"{role} ({seeds}, {text.confidence(comparison)} intervals)"

    def row(c: Comparison) -> list[TableCell]:
        decides = c.id == claim.deciding
        note = ": ".join(filter(None, ["decides" if decides else "", text.remark(claim, c)]))
        return [
            TableCell(text.opponent(index, claim, c), text.means(index, c), decides),
            TableCell(text.effect(index, c), text.interval(index, c), decides),
            TableCell(_marked(c, marks), note, decides),
        ]

    for heading, comparisons in groupby(claim.comparisons, key=kind):
        groups.append(RowGroup(heading, list(map(row, comparisons))))
    caption = " ".join([*_footnotes(marks), *map(check_sentence, claim.checks)])
    header = ["Comparison", "Difference", "Verdict"]
    return Table(claim.id, text.title(claim), caption, header, "lrl", groups, [])


def verdict_table(runs: Runs) -> Table:
    """Return a table for a paper, with one row for each comparison."""
    claims = [(run, index, claim) for run, index in runs for claim in text.claims(index)]
    marks = _footnote_marks([c for _, _, claim in claims for c in claim.comparisons])
    groups, records = [], []
    for run, index, claim in claims:
        name = f"{claim.id} ({claim.answer})" if claim.answer else claim.id
        heading = ", ".join(filter(None, [run, f"{name}: {text.measure(index, claim)}"]))
        rows = [_verdict_row(index, claim, c, marks) for c in claim.comparisons]
        groups.append(RowGroup(heading, rows))
        records += [_of_run(run) | _verdict_record(index, claim, c) for c in claim.comparisons]
    caption = [
        f"{_DIFFERENCE} Intervals cover both seeds and test images. For an equivalent verdict, p "
        "is that of the equivalence test."
    ]
    if any(claim.answer for _, _, claim in claims):
        caption.append(
            "Intervals and p are adjusted for a claim's rivals and looks. Bold marks the "
            "comparison that decides; a control does not count."
        )
    if not all(claim.answer for _, _, claim in claims):
        caption.append("In a run with no answers, p has Holm's correction and intervals have none.")
    header = ["Comparison", "Role", "Means", "Difference", "Interval", "Confidence", "Seeds", "p"]
    whole = " ".join(caption + _footnotes(marks))
    return Table("verdicts", "Verdicts", whole, [*header, "Verdict"], "llrrrrrrl", groups, records)


def _figures(index: Index, comparison: Comparison) -> list[str]:
    interval = text.interval(index, comparison) or MISSING
    return [text.effect(index, comparison), interval, text.confidence(comparison)]


def _seeds(comparison: Comparison) -> str:
    return " and ".join(distinct(str(side.seeds) for side in comparison.sides))


def _footnote_marks(comparisons: list[Comparison]) -> dict[str, str]:
    caveats = distinct(caveat for comparison in comparisons for caveat in comparison.caveats)
    return {caveat: f"({place})" for place, caveat in enumerate(caveats, 1)}


def _footnotes(marks: dict[str, str]) -> list[str]:
    return [f"{mark} {caveat}" for caveat, mark in marks.items()]


def _marked(comparison: Comparison, marks: dict[str, str]) -> str:
    return " ".join([text.word(comparison), *(marks[caveat] for caveat in comparison.caveats)])


def _verdict_row(
    index: Index, claim: Answer, c: Comparison, marks: dict[str, str]
) -> list[TableCell]:
    p = {"equivalent": c.p_equivalent, "invalid": None}.get(c.verdict, c.p_adjusted)
    texts = [" vs ".join(text.names(index, claim, c)), c.role, text.means(index, c)]
    texts += [*_figures(index, c), _seeds(c), p_value(p)]
    decides = c.id == claim.deciding
    verdict = TableCell(_marked(c, marks), text.remark(claim, c), decides)
    return [*(TableCell(cell, bold=decides) for cell in texts), verdict]


def _verdict_record(index: Index, claim: Answer, comparison: Comparison) -> dict[str, object]:
    model, baseline = text.names(index, claim, comparison)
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

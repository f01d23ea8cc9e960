"""The answers of a run, as blocks. A report, a notebook and the terminal all show them."""

from collections.abc import Mapping

from bench.report import caveats, comparisons, rankings
from bench.report.answer_notes import passed_checks
from bench.report.blocks import AnswerCard, Items, Paragraph, Terms
from bench.report.figures.chart import Chart
from bench.report.index import Index
from bench.report.wording import counted
from bench.store.answers import Answer

_NO_ANSWERS = (
    "This run is from the first release. It has a verdict for each comparison, after Holm's "
    "correction over the whole suite. Running the suite again gives one answer for each claim."
)


def answer_blocks(
    index: Index, figures: Mapping[str, Chart] = {}
) -> list[Paragraph | AnswerCard | Items]:
    """Return a card for each answer, with its figure if `figures` has one under its id.

    The caveats that all answers have come first, and once.
    """
    answers, shared = index.answers, []
    if len(answers) > 1:
        shared = [text for text in answers[0].caveats if all(text in a.caveats for a in answers)]
    return [
        Paragraph(_opening(index)),
        *(Paragraph(text, "note") for text in shared),
        *(
            _card(index, claim, shared, figures.get(claim.id))
            if claim.answer
            else _verdicts(index, claim)
            for claim in index.claims
        ),
    ]


def remarks(index: Index) -> list[Terms | Paragraph]:
    """Return what follows the answers: the rankings' leaders, and the warnings about the run."""
    warnings = caveats.masking(index) + caveats.selection_warning(index)
    return [Terms(rankings.leaders(index)), *(Paragraph(text, "warning") for text in warnings)]


def _opening(index: Index) -> str:
    """Return what a run without answers says first, or nothing if the run has answers."""
    if not index.summary.cells:
        return "No trial finished, so nothing was measured."
    if index.claims:
        return "" if index.answers else _NO_ANSWERS
    if not (cells := [cell for arm in index.arms if (cell := index.clean(arm))]):
        return "This run tests no claim."
    best, metric = max(cells, key=lambda cell: cell.mean), index.primary
    lead = f", the highest of {counted(len(cells), 'model')}" if len(cells) > 1 else ""
    score = f"{metric.value(best.mean)} on clean test {index.nouns}{lead}"
    return f"This run tests no claim. The {metric.noun} of {index.label(best.arm)} is {score}."


def _card(index: Index, answer: Answer, shared: list[str], figure: Chart | None) -> AnswerCard:
    notes = list(passed_checks(answer.checks))
    notes += [text for text in [*answer.caveats, answer.advice] if text and text not in shared]
    return AnswerCard(
        answer.id,
        answer.answer,
        answer.says or answer.id,
        answer.sentence,
        notes,
        answer.command,
        index.anchors[answer.id],
        comparisons.scope(index, answer),
        figure,
    )


def _verdicts(index: Index, claim: Answer) -> Items:
    """List the verdicts of a claim of release 0.1, which has no answer."""
    lines = []
    for c in claim.comparisons:
        line = "{Verdict} vs {Baseline}" + ("" if c.low is None else ": {Difference} ({Interval})")
        line = line.format_map(comparisons.printed(index, claim, c))
        lines.append("; ".join(filter(None, [line, comparisons.remark(claim, c), *c.caveats])))
    return Items(f"{claim.id}: {claim.says}", lines)

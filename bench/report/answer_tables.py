"""The tables behind a run's answers: the answers themselves, and the comparisons of each claim."""

from itertools import groupby

from bench.report.comparisons import ROLES, ClaimResult, Contrast
from bench.report.table import RowGroup, Table, TableCell
from bench.report.wording import distinct, p_value
from bench.store.metrics import MISSING

Named = list[tuple[str, ClaimResult]]  # each with the name of its run, or "" in a run's own report
_DIFFERENCE = "A difference is the model's mean minus the baseline's; pt is percentage points."


def answer_table(claims: Named) -> Table:
    groups, records = [], []
    for run, named in groupby(claims, key=lambda pair: pair[0]):
        groups.append(RowGroup(run, []))
        for contrast in (c for _, claim in named for c in claim.contrasts):
            if (answer := contrast.answer) and contrast.deciding:
                texts = [answer.id, answer.answer, contrast.baseline, contrast.effect]
                texts += [contrast.interval or MISSING, contrast.confidence, str(answer.seeds)]
                groups[-1].rows.append(list(map(TableCell, texts)))
                record = answer.model_dump(exclude={"looks"})
                records.append(_of_run(run) | record | {"caveats": " ".join(answer.caveats)})
    header = ["Claim", "Answer", "Decided against", "Difference", "Interval", "Confidence", "Seeds"]
    groups = [group for group in groups if group.rows]
    return Table("answers", "Answers", _DIFFERENCE, header, "lllrrrr", groups, records)


def claim_table(claim: ClaimResult) -> Table:
    """For the page: narrow enough for a phone."""
    marks, groups = _marks(claim.contrasts), []

    def kind(contrast: Contrast) -> str:
        role = ROLES[contrast.verdict.role] if claim.answer else "Baselines"
        role += ", not counted" * (contrast.verdict.role == "control")
        seeds = f"{contrast.seeds} seed{'s' * (contrast.seeds != '1')}"
        return f"{role} ({seeds}, {contrast.confidence} intervals)"

    for heading, contrasts in groupby(claim.contrasts, key=kind):
        rows = [
            [
                TableCell(claim.opponent(c), c.means, c.deciding),
                TableCell(c.effect, c.interval, c.deciding),
                TableCell(_marked(c, marks), _remarks(c), c.deciding),
            ]
            for c in contrasts
        ]
        groups.append(RowGroup(heading, rows))
    header = ["Comparison", "Difference", "Verdict"]
    return Table(claim.name, claim.says, _footnotes(marks), header, "lrl", groups, [])


def verdict_table(claims: Named) -> Table:
    """For a paper: every comparison on a line."""
    contrasts = [contrast for _, claim in claims for contrast in claim.contrasts]
    marks, groups, records = _marks(contrasts), [], []
    for run, claim in claims:
        answer = f" ({claim.answer.answer})" if claim.answer else ""
        heading = f"{run and run + ', '}{claim.name}{answer}: {claim.measure}"
        groups.append(RowGroup(heading, [_verdict_row(c, marks) for c in claim.contrasts]))
        records += [_of_run(run) | _verdict_record(contrast) for contrast in claim.contrasts]
    caption = (
        f"{_DIFFERENCE} Intervals cover both seeds and test images. For an equivalent verdict, p "
        "is that of the equivalence test."
    )
    if any(contrast.answer for contrast in contrasts):
        caption += (
            " Intervals and p are adjusted for a claim's rivals and looks. Bold marks the "
            "comparison that decides; a control does not count."
        )
    if not all(contrast.answer for contrast in contrasts):
        caption += " In a run with no answers, p has Holm's correction and intervals have none."
    header = ["Comparison", "Role", "Means", "Difference", "Interval", "Confidence", "Seeds", "p"]
    caption = f"{caption} {_footnotes(marks)}".strip()
    return Table(
        "verdicts", "Verdicts", caption, [*header, "Verdict"], "llrrrrrrl", groups, records
    )


def _marks(contrasts: list[Contrast]) -> dict[str, str]:
    caveats = distinct(text for contrast in contrasts for text in contrast.verdict.caveats)
    return {text: f"({place})" for place, text in enumerate(caveats, 1)}


def _footnotes(marks: dict[str, str]) -> str:
    return " ".join(f"{mark} {text}" for text, mark in marks.items())


def _marked(contrast: Contrast, marks: dict[str, str]) -> str:
    return " ".join([contrast.word, *(marks[text] for text in contrast.verdict.caveats)])


def _remarks(contrast: Contrast) -> str:
    return ": ".join(filter(None, ["decides" * contrast.deciding, contrast.remark]))


def _verdict_row(contrast: Contrast, marks: dict[str, str]) -> list[TableCell]:
    verdict = contrast.verdict
    p = verdict.p_equivalent if verdict.verdict == "equivalent" else verdict.p_adjusted
    texts = [f"{contrast.model} vs {contrast.baseline}", verdict.role, contrast.means]
    texts += [contrast.effect, contrast.interval or MISSING, contrast.confidence, contrast.seeds]
    texts += [p_value(p), _marked(contrast, marks)]
    return [TableCell(text, bold=contrast.deciding) for text in texts]


def _verdict_record(contrast: Contrast) -> dict[str, object]:
    verdict = contrast.verdict
    return verdict.model_dump(exclude={"sides"}) | {
        "model": contrast.model,
        "baseline": contrast.baseline,
        "caveats": " ".join(verdict.caveats),
        "model_mean": verdict.sides[0].mean,
        "baseline_mean": verdict.sides[1].mean,
        "deciding": contrast.deciding,
    }


def _of_run(run: str) -> dict[str, object]:
    return {"run": run} if run else {}

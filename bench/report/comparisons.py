"""The words and figures that a report prints for each claim and each of its comparisons."""

from bench.report import sentences, wording
from bench.report.answer_notes import check_sentence, masking_sentence
from bench.report.blocks import AnswerCard, Paragraph
from bench.report.index import Index, layer_of
from bench.report.wording import counted, distinct, listed
from bench.store.answers import Answer, Comparison, Role, SideScore

ROLES: dict[Role, str] = {"rival": "Rivals", "gate": "Gates", "control": "Controls"}
_MEANINGS = {
    "difference": "the model's mean minus the other's, with its interval; pt is percentage points",
    "margin": "the smallest difference that matters",
    "rival": "a model that the claim says it beats; the answer is yes only if it beats them all",
    "gate": "a floor, such as an untrained network, that the model and its rivals must beat",
    "control": "a comparison that helps to explain the answer, and has no part in it",
    "check": "a model whose result is known beforehand; if it fails, the answer is invalid",
    "decides": "the comparison whose figures the answer gives",
    "better": "the whole interval favours the claim, and the estimate reaches the margin",
    "worse": "the whole interval is against the claim",
    "not better": "the interval rules out a lead as large as the margin",
    "equivalent": "the whole interval is inside ± the margin",
    "inconclusive": "a lead as large as the margin is neither shown nor ruled out",
    "invalid": "the experiment did not work, so its figures say nothing about the claim",
    "untested": "too few seeds finished",
}


def claims(index: Index) -> list[Answer]:
    """Return each claim with its comparisons. In a run of release 0.1, its `answer` is empty."""
    answers = {answer.id: answer for answer in index.run.answers}
    found = []
    for name, says in {c.claim: c.says for c in index.run.verdicts}.items():
        own = [c for role in ROLES for c in index.run.verdicts if (c.claim, c.role) == (name, role)]
        claim = answers.get(name) or Answer(id=name, says=says, answer="")
        claim = claim.updated(comparisons=own)
        # The sentences that release 0.2 stored do not compare the sizes.
        if claim.sentence and claim.metric is None and (sizes := unequal_sizes(claim)):
            claim = claim.updated(sentence=f"{claim.sentence} The model has {sizes}.")
        found.append(claim)
    return found


def deciding(claim: Answer) -> Comparison | None:
    """Return the comparison that the answer rests on. An invalid answer has none."""
    return next((c for c in claim.comparisons if c.id == claim.deciding), None)


def title(claim: Answer) -> str:
    return wording.sentence(claim.says) or claim.id


def measure(index: Index, claim: Answer) -> str:
    """Say what a claim measures: `Accuracy of capsnet on rotated digits, level 30`."""
    sides, first = _sides(claim), claim.comparisons[0]
    model = first.sides[0]
    text = index.metric(first.metric).label
    if all(side.metric == model.metric for side in sides):
        text = index.metric_name(model.metric)
    text += f" of {names(index, claim, first)[0]}"
    if all(side.condition == model.condition for side in sides):
        same_levels = all(side.levels == model.levels for side in sides)
        text += f" {index.under(model.condition, model.levels if same_levels else [])}"
    if _shared_regime(sides) and index.label(model) != model.model:
        text += f"; training: {model.regime}"
    return text


def direction(index: Index, claim: Answer) -> str:
    """Say which direction a claim expects, and its margin."""
    first = claim.comparisons[0]
    claimed = "higher" if first.higher_is_better else "lower"
    return f"Claimed: {claimed}. Margin: {index.metric(first.metric).amount(first.margin)}."


def names(index: Index, claim: Answer, comparison: Comparison) -> tuple[str, str]:
    """Name the model and the baseline, with whatever sets each apart from the claim's others."""
    model, baseline = (_side_name(index, side, _sides(claim)) for side in comparison.sides)
    return model, baseline


def opponent(index: Index, claim: Answer, comparison: Comparison) -> str:
    return f"vs {names(index, claim, comparison)[1]}"


def word(comparison: Comparison) -> str:
    return sentences.shown(comparison.verdict)


def remark(claim: Answer, comparison: Comparison) -> str:
    """Explain a verdict that stands beside an interval which seems to say something else."""
    estimate, low, high = comparison.estimate or 0, comparison.low or 0, comparison.high or 0
    if comparison.verdict == "inconclusive" and low * high > 0:
        return "the estimate is under the margin" if claim.answer else "after Holm's correction"
    if comparison.verdict == "supported" and abs(estimate) < comparison.margin:
        return "by an earlier release's rule, as the estimate is under the margin"
    return ""


def effect(index: Index, comparison: Comparison) -> str:
    metric = index.metric(comparison.metric)
    text = metric.number(comparison.estimate, sentences.decimals(comparison, metric), signed=True)
    return f"{text} pt" if metric.percent and comparison.estimate is not None else text


def interval(index: Index, comparison: Comparison) -> str:
    metric = index.metric(comparison.metric)
    places = sentences.decimals(comparison, metric)
    return metric.span(comparison.low, comparison.high, places, signed=True)


def means(index: Index, comparison: Comparison) -> str:
    return " vs ".join(sentences.scores(comparison, index.metric(comparison.metric)))


def confidence(comparison: Comparison) -> str:
    return f"{round(100 * comparison.confidence, 2):g}%"


def unequal_sizes(claim: Answer) -> str:
    """Say how much larger or smaller the model is than each rival of a very different size."""
    ratios = [(sentences.size_ratios(c), c.baseline) for c in claim.comparisons]
    return "; ".join(f"{ratio} of {rival}" for ratio, rival in ratios if ratio)


def answer_blocks(index: Index) -> list[Paragraph | AnswerCard]:
    """Return a card for each answer. The caveats that all answers have come first, and once."""
    answers, shared = [claim for claim in claims(index) if claim.answer], []
    if len(answers) > 1:
        shared = [text for text in answers[0].caveats if all(text in a.caveats for a in answers)]
    blocks: list[Paragraph | AnswerCard] = [Paragraph(text, "note") for text in shared]
    for answer in answers:
        notes = [check_sentence(check) for check in answer.checks if check.passed]
        notes += [text for text in [*answer.caveats, answer.advice] if text and text not in shared]
        says = answer.says or answer.id
        blocks.append(AnswerCard(answer.answer, says, answer.sentence, notes, answer.command))
    opening = in_place_of_answers(index)
    return [Paragraph(opening), *blocks] if opening else blocks


def in_place_of_answers(index: Index) -> str:
    """Return what a run without answers says first, or nothing if the run has answers."""
    if not index.summary.cells:
        return "No trial finished, so nothing was measured."
    if index.run.answers:
        return ""
    if index.run.verdicts:
        return (
            "This run is from the first release. It has a verdict for each comparison, after "
            "Holm's correction over the whole suite. Running the suite again gives one answer "
            "for each claim."
        )
    if not (cells := [cell for arm in index.arms if (cell := index.clean(arm))]):
        return "This suite tests no claim."
    best, metric = max(cells, key=lambda cell: cell.mean), index.primary
    lead = f", the highest of {counted(len(cells), 'model')}" if len(cells) > 1 else ""
    score = f"{metric.value(best.mean)} on clean test {index.nouns}{lead}"
    return f"This suite tests no claim. The {metric.noun} of {index.label(best)} is {score}."


def masking(index: Index) -> list[str]:
    """Describe each sign of masked gradients, and each attack that was tested and shows none."""
    signs = index.summary.masking
    found = [masking_sentence(sign, index.label(sign)) for sign in signs if sign.found]
    for name in distinct(sign.condition for sign in signs):
        own = [sign for sign in signs if sign.condition == name]
        tests = distinct(
            {"no-gradient": "a missing gradient", "large-epsilon": f"ε = {sign.level:g}"}.get(
                sign.kind, sign.weaker
            )
            for sign in own
        )
        if len(tests) > 1 and not any(sign.found for sign in own):
            found.append(f"No sign of masked gradients under {name}. Tested: {listed(tests)}.")
    return [*index.summary.checks, *found]


def terms(index: Index, claims: list[Answer]) -> list[tuple[str, str]]:
    """Define the words and metrics that these claims' comparisons use."""
    comparisons = [comparison for claim in claims for comparison in claim.comparisons]
    used = {term for c in comparisons for term in (word(c), c.role, "difference", "margin")}
    used |= {"decides" for claim in claims if claim.deciding}
    used |= {"check" for claim in claims if claim.checks}
    found = [(term, meaning) for term, meaning in _MEANINGS.items() if term in used]
    metrics = [m for m in distinct(index.metric(c.metric) for c in comparisons) if m.meaning]
    return found + [(m.label, wording.mid_sentence(m.meaning).removesuffix(".")) for m in metrics]


def method_sentences(index: Index) -> list[str]:
    """Say how the run's intervals and answers were computed."""
    found, answers = [], index.run.answers
    if any(cell.low is not None for cell in index.summary.cells):
        found.append(
            f"Intervals use Student's t, and treat both the training seed and the test "
            f"{index.nouns} as random. The interval of a mean is at 95%."
        )
        found += distinct(
            f"Test {index.nouns} with the same {data.group} count as one unit. There are "
            f"{data.test_groups:,} such units, and validation keeps each unit whole."
            for data in (regime.dataset for regime in index.summary.regimes)
            if data.group
        )
        single = (arm.model for arm, trials in index.trials.items() if len(trials) == 1)
        if fixed := distinct(name for name in single if index.models[name].weights):
            found.append(f"For {listed(fixed)}, the variance over seeds is taken as zero.")
    if answers:
        found.append(
            "Each claim is decided by the intervals of its differences from its rivals and gates. "
            "Each tail of these holds at most 0.05 / (looks × rivals), where one rival counts as "
            "two and each point of a grid as a look. Controls do not count."
        )
    elif index.run.verdicts:
        found.append(
            "Differences and equivalence are tested at the 5% level, with Holm's correction over "
            f"the suite's {counted(len(index.run.verdicts), 'comparison')}. Intervals are not "
            "corrected."
        )
    for looks in distinct(tuple(answer.looks) for answer in answers if len(answer.looks) > 1):
        ids = listed([answer.id for answer in answers if tuple(answer.looks) == looks])
        found.append(
            f"For {ids}, looks were planned at {listed(list(map(str, looks)))} seeds. An answer "
            "stays as it was at the first look that decided it."
        )
    return found


def _sides(claim: Answer) -> list[SideScore]:
    return [side for comparison in claim.comparisons for side in comparison.sides]


def _shared_regime(sides: list[SideScore]) -> bool:
    return len({side.regime for side in sides}) == 1


def _side_name(index: Index, side: SideScore, peers: list[SideScore]) -> str:
    apart = []
    if any(peer.metric != side.metric for peer in peers):
        layer = layer_of(side.metric)
        apart.append(wording.layer(layer) if layer else index.metric(side.metric).noun)
    if any(peer.condition != side.condition for peer in peers):
        apart.append(side.condition)
    elif any(peer.levels != side.levels for peer in peers):
        apart.append(index.levels(side.condition, side.levels))
    name = side.model if _shared_regime(peers) else index.label(side)
    return f"{name} ({', '.join(apart)})" if apart else name

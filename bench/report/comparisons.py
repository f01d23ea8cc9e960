"""A run's verdicts, grouped by claim and named for a reader, with the claim's answer."""

from dataclasses import dataclass

from bench.report import wording
from bench.report.index import Index, layer_of
from bench.report.wording import counted, distinct
from bench.store.answers import Answer, Role, SideScore, Verdict
from bench.store.metrics import MetricInfo

ROLES: dict[Role, str] = {"rival": "Rivals", "gate": "Gates", "control": "Controls"}
# Only a rival's verdict is about the claim, so the others get words that can't pass for one.
_WORDS: dict[Role, dict[str, str]] = {
    "rival": {},
    "gate": {"supported": "passed", "refuted": "not passed", "inconclusive": "unclear"},
    "control": {"supported": "ahead", "refuted": "behind", "equivalent": "level"}
    | {"inconclusive": "unclear"},
}
_MEANINGS = {
    "difference": "the model's mean minus the other's, with its interval; pt is percentage points",
    "margin": "the smallest difference that matters",
    "rival": "a model that the claim says it beats; the answer is yes only if it beats them all",
    "gate": "a floor, such as an untrained network, that the model must also beat",
    "control": "a comparison that helps to explain the answer, and has no part in it",
    "decides": "the comparison whose figures the answer gives",
    "supported": "a significant difference in the claimed direction",
    "refuted": "a significant difference in the opposite direction",
    "equivalent": "any difference is smaller than the margin",
    "inconclusive": "neither a difference nor equivalence is shown",
    "untested": "too few seeds finished",
}


@dataclass(frozen=True)
class Contrast:
    """One verdict as it is printed."""

    verdict: Verdict
    metric: MetricInfo
    model: str  # each side, with whatever sets it apart from the other
    baseline: str
    answer: Answer | None  # of its claim; a run of format 1 has none

    @property
    def deciding(self) -> bool:
        return self.answer is not None and self.answer.deciding == self.verdict.id

    @property
    def word(self) -> str:
        return _WORDS[self.verdict.role].get(self.verdict.verdict, self.verdict.verdict)

    @property
    def places(self) -> int:
        verdict = self.verdict
        deciding = self.metric.deciding_decimals([verdict.low, verdict.high], verdict.margin)
        return max(deciding, self.metric.decimals(side.mean for side in verdict.sides))

    @property
    def means(self) -> str:
        places = min(self.places, self.metric.decimals([]) + 1)
        return " vs ".join(self.metric.value(side.mean, places) for side in self.verdict.sides)

    @property
    def seeds(self) -> str:
        return " and ".join(distinct(str(side.seeds) for side in self.verdict.sides))

    @property
    def effect(self) -> str:
        estimate = self.verdict.estimate
        text = self.metric.number(estimate, self.places, signed=True)
        return f"{text} pt" if self.metric.percent and estimate is not None else text

    @property
    def interval(self) -> str:
        return self.metric.span(self.verdict.low, self.verdict.high, self.places, signed=True)

    @property
    def confidence(self) -> str:
        return f"{round(100 * self.verdict.confidence, 2):g}%"

    @property
    def remark(self) -> str:
        """Why `inconclusive` stands beside an interval that seems to say more."""
        verdict = self.verdict
        if verdict.verdict != "inconclusive" or verdict.low is None or verdict.high is None:
            return ""
        if self.answer is None:
            return "not significant after Holm's correction" * (verdict.low * verdict.high > 0)
        most = verdict.high if verdict.higher_is_better else -verdict.low
        return "any lead is under the margin" * (verdict.role == "rival" and most < verdict.margin)


@dataclass(frozen=True)
class ClaimResult:
    name: str
    says: str
    measure: str  # "Accuracy of capsnet on rotated digits, mean of levels 15, 30 and 45"
    contrasts: list[Contrast]  # rivals, then gates, then controls
    answer: Answer | None

    @property
    def terms(self) -> str:
        verdict, metric = self.contrasts[0].verdict, self.contrasts[0].metric
        direction = "higher" if verdict.higher_is_better else "lower"
        return f"Claimed: {direction}. Margin: {metric.amount(verdict.margin)}."

    def opponent(self, contrast: Contrast) -> str:
        """To go under `measure`, which names the model when the contrasts share it."""
        shared = len({other.model for other in self.contrasts}) == 1
        return f"{'' if shared else contrast.model + ' '}vs {contrast.baseline}"


def claim_results(index: Index) -> list[ClaimResult]:
    answers = {answer.id: answer for answer in index.run.answers}
    verdicts = sorted(index.run.verdicts, key=lambda verdict: list(ROLES).index(verdict.role))
    return [
        _claim(index, [v for v in verdicts if v.claim == name], answers.get(name))
        for name in distinct(verdict.claim for verdict in index.run.verdicts)
    ]


def in_place_of_answers(index: Index) -> str:
    """What a run that has no answer says first; empty if it has one."""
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
    lead = f", the highest of {counted(len(cells), 'model')}" if cells[1:] else ""
    score = f"{metric.value(best.mean)} on clean test {index.nouns}{lead}"
    return f"This suite tests no claim. The {metric.noun} of {index.label(best)} is {score}."


def terms(claims: list[ClaimResult]) -> list[tuple[str, str]]:
    """The words and metrics that the comparisons use, each with its meaning."""
    contrasts = [contrast for claim in claims for contrast in claim.contrasts]
    used = {word for c in contrasts for word in (c.word, "difference", "margin")}
    used |= {word for c in contrasts if c.answer for word in (c.verdict.role, "decides")}
    metrics = distinct(contrast.metric for contrast in contrasts if contrast.metric.meaning)
    found = [(word, meaning) for word, meaning in _MEANINGS.items() if word in used]
    return found + [(m.label, wording.mid_sentence(m.meaning).removesuffix(".")) for m in metrics]


def _claim(index: Index, verdicts: list[Verdict], answer: Answer | None) -> ClaimResult:
    first, contrasts = verdicts[0], []
    sides = [side for verdict in verdicts for side in verdict.sides]
    for verdict in verdicts:
        model, baseline = (_side_name(index, side, sides) for side in verdict.sides)
        contrasts.append(Contrast(verdict, index.metric(verdict.metric), model, baseline, answer))
    one_metric = len({side.metric for side in sides}) == 1
    measure = index.metric_name(sides[0].metric) if one_metric else contrasts[0].metric.label
    if len({contrast.model for contrast in contrasts}) == 1:
        measure += f" of {contrasts[0].model}"
    if len({side.condition for side in sides}) == 1:
        same_levels = all(side.levels == sides[0].levels for side in sides)
        measure += f" {index.under(sides[0].condition, sides[0].levels if same_levels else [])}"
    if _shared_regime(sides) and index.label(sides[0]) != sides[0].model:
        measure += f"; training: {sides[0].regime}"
    says = wording.sentence(first.says) or first.claim
    return ClaimResult(first.claim, says, measure, contrasts, answer)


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
        apart.append(wording.levels(side.levels))
    name = side.model if _shared_regime(peers) else index.label(side)
    return name + (f" ({', '.join(apart)})" if apart else "")

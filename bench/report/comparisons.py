"""The answer in words: each verdict as a sentence, grouped by claim."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from bench.report import wording
from bench.report.index import Index, layer_of
from bench.report.wording import counted, distinct, listed, mid_sentence
from bench.store.metrics import NEARLY_PERFECT, MetricInfo
from bench.store.summary import Ranking, Ruling, SideScore, Verdict

MEANINGS: dict[Ruling, str] = {
    "supported": "a significant difference in the claimed direction",
    "refuted": "a significant difference in the opposite direction",
    "equivalent": "any difference is smaller than the claim's margin",
    "inconclusive": "neither a difference nor equivalence is shown",
    "untested": "fewer than two seeds finished on a side",
}


@dataclass(frozen=True)
class Contrast:
    verdict: Verdict
    metric: MetricInfo
    model: str  # each side, with whatever sets it apart from the other
    baseline: str
    places: int
    sentence: str
    remarks: str  # what would settle an inconclusive verdict, and any caveats

    @property
    def effect(self) -> str:
        estimate = self.verdict.estimate
        text = self.metric.number(estimate, self.places, signed=True)
        return f"{text} pt" if self.metric.percent and estimate is not None else text

    @property
    def interval(self) -> str:
        low, high = self.verdict.low, self.verdict.high
        return self.metric.span(low, high, self.places, signed=True)


@dataclass(frozen=True)
class ClaimResult:
    name: str
    says: str
    measure: str  # "Accuracy on rotated, levels 15 to 180"
    terms: str  # the direction and the margin
    brief: str  # the measure, short of its levels
    contrasts: list[Contrast]

    @property
    def one_model(self) -> bool:
        return len({contrast.model for contrast in self.contrasts}) == 1

    def opponent(self, contrast: Contrast) -> str:
        """To go under `brief`, which names the model when the contrasts share it."""
        return f"{'' if self.one_model else contrast.model + ' '}vs {contrast.baseline}"


def claim_results(index: Index) -> list[ClaimResult]:
    verdicts = index.run.verdicts
    names = distinct(verdict.claim for verdict in verdicts)
    return [_claim(index, [v for v in verdicts if v.claim == name]) for name in names]


def metric_meanings(found: list[ClaimResult]) -> str:
    return wording.meanings(contrast.metric for claim in found for contrast in claim.contrasts)


def tally(verdicts: Iterable[Verdict]) -> dict[Ruling, int]:
    counts = Counter(verdict.verdict for verdict in verdicts)
    return {ruling: counts[ruling] for ruling in MEANINGS if counts[ruling]}


def headline(index: Index) -> str:
    """The run in one sentence."""
    if not index.summary.cells:
        return "No trial finished, so nothing was measured."
    if verdicts := index.run.verdicts:
        parts = [f"{count} {ruling}" for ruling, count in tally(verdicts).items()]
        if not any(verdict.verdict == "supported" for verdict in verdicts):
            parts.insert(0, "none supported")
        tested = counted(len({verdict.claim for verdict in verdicts}), "claim")
        return f"{tested}, tested in {counted(len(verdicts), 'comparison')}: {listed(parts)}."
    cells = [cell for arm in index.arms if (cell := index.clean(arm))]
    if not cells:
        return "This suite tests no claim."
    best, accuracy = max(cells, key=lambda cell: cell.mean), index.primary
    score = f"{accuracy.value(best.mean)} of clean test {index.nouns} right"
    if best.mean > NEARLY_PERFECT:
        score += f", an error of {accuracy.value(1 - best.mean, 2)}"
    lead = f"The highest mean is that of {index.label(best)}, which" if cells[1:] else ""
    return f"This suite tests no claim. {lead or index.label(best)} gets {score}."


def ranking_title(index: Index, ranking: Ranking) -> str:
    levels = index.condition(ranking.condition).levels
    measure = _metric_name(index, ranking.metric) + _where(index, ranking.condition, levels)
    return f"Ranking by {mid_sentence(measure)}"


def ranking_sentence(index: Index, ranking: Ranking) -> str:
    first = ranking.ranks[0]
    lead = f"{index.label(first)} ranks first"
    lead += f" at {index.metric(ranking.metric).value(first.mean)}"
    tied = [index.label(rank) for rank in ranking.ranks if rank.rank in first.tied_with]
    if tied:
        return f"{lead}, but the data can't tell it from {listed(tied, most=6)}."
    return f"{lead}, significantly ahead of every other." if ranking.ranks[1:] else f"{lead}."


def _claim(index: Index, verdicts: list[Verdict]) -> ClaimResult:
    first, metric = verdicts[0], index.metric(verdicts[0].metric)
    sides = [side for verdict in verdicts for side in verdict.sides]
    one_metric = len({side.metric for side in sides}) == 1
    measure = _metric_name(index, sides[0].metric) if one_metric else metric.label
    contrasts = [_contrast(index, verdict, sides) for verdict in verdicts]
    brief = mid_sentence(measure)
    if len({contrast.model for contrast in contrasts}) == 1:
        brief += f" of {contrasts[0].model}"
    if len({side.condition for side in sides}) == 1:
        same_levels = all(side.levels == sides[0].levels for side in sides)
        levels = sides[0].levels if same_levels else []
        some = levels != index.condition(sides[0].condition).levels
        measure += _where(index, sides[0].condition, levels)
        brief += _where(index, sides[0].condition, levels if some else [])
    if _shared_regime(sides) and index.label(sides[0]) != sides[0].model:
        measure += f"; training: {sides[0].regime}"
        brief += f"; training: {sides[0].regime}"
    brief += "" if first.higher_is_better else "; claimed lower"
    direction = "higher" if first.higher_is_better else "lower"
    terms = f"Claimed: {direction}. Margin: {metric.amount(first.margin)}."
    says = wording.sentence(first.says) or first.claim
    return ClaimResult(first.claim, says, measure, terms, brief, contrasts)


def _contrast(index: Index, verdict: Verdict, peers: list[SideScore]) -> Contrast:
    metric = index.metric(verdict.metric)
    model, baseline = (_side_name(index, side, peers) for side in verdict.sides)
    means = [side.mean for side in verdict.sides]
    places = metric.decimals(means)
    if metric.percent and abs(verdict.estimate or 0) < 0.001:
        places = 2
    scores = " against ".join(metric.value(mean, places) for mean in means)
    way = "higher" if (verdict.estimate or 0) > 0 else "lower"
    finished = [counted(side.seeds, "seed") for side in verdict.sides]
    sentences: dict[Ruling, str] = {
        "supported": f"{model} scores {way} than {baseline}, as claimed: {scores}.",
        "refuted": f"{model} scores {way} than {baseline}, contrary to the claim: {scores}.",
        "equivalent": f"{model} is within {metric.amount(verdict.margin)} of {baseline}: {scores}.",
        "inconclusive": f"The data can't separate {model} from {baseline}: {scores}.",
        "untested": f"No test was possible, with {finished[0]} of {model} "
        f"and {finished[1]} of {baseline}.",
    }
    remarks = " ".join([_advice(index, verdict), *verdict.caveats]).strip()
    return Contrast(verdict, metric, model, baseline, places, sentences[verdict.verdict], remarks)


def clear_of_zero(verdict: Verdict) -> bool:
    """Of the uncorrected interval, which an inconclusive verdict may seem to contradict."""
    return verdict.low is not None and verdict.high is not None and verdict.low * verdict.high > 0


def _advice(index: Index, verdict: Verdict) -> str:
    if verdict.verdict != "inconclusive":
        return ""
    advice = f"More seeds can't settle it, only more test {index.nouns}."
    if verdict.seeds_needed:
        advice = f"A new experiment would need about {verdict.seeds_needed:,} seeds a side."
    if clear_of_zero(verdict):
        return f"The gap does not survive Holm's correction. {advice}"
    return advice


def _shared_regime(sides: list[SideScore]) -> bool:
    return len({side.regime for side in sides}) == 1


def _side_name(index: Index, side: SideScore, peers: list[SideScore]) -> str:
    apart = []
    if any(peer.metric != side.metric for peer in peers):
        layer = layer_of(side.metric)
        apart.append(_layer_name(layer) if layer else side.metric)
    if any(peer.condition != side.condition for peer in peers):
        apart.append(side.condition)
    elif any(peer.levels != side.levels for peer in peers):
        apart.append(_levels(side.levels))
    name = side.model if _shared_regime(peers) else index.label(side)
    return name + (f" ({', '.join(apart)})" if apart else "")


def layer_word(layers: list[str]) -> str:
    """Numbered layers are the iterations of a routing."""
    return "iteration" if all(layer.isdigit() for layer in layers) else "layer"


def _layer_name(layer: str) -> str:
    return f"iteration {layer}" if layer.isdigit() else f"{layer} layer"


def _metric_name(index: Index, name: str) -> str:
    layer = layer_of(name)
    return index.metric(name).label + (f" ({_layer_name(layer)})" if layer else "")


def _where(index: Index, condition: str, levels: list[float]) -> str:
    several = levels and len(index.condition(condition).levels) > 1
    return f" {index.under(condition)}" + (f", {_levels(levels)}" if several else "")


def _levels(levels: list[float]) -> str:
    if len(levels) == 1:
        return f"level {wording.level(levels[0])}"
    if len(levels) > 3:
        return f"mean of {len(levels)} levels from {wording.extent(levels)}"
    return f"mean of levels {listed([wording.level(level) for level in levels])}"

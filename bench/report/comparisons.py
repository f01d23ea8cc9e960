"""The words and figures that a report prints for each claim and each of its comparisons."""

from functools import partial

from bench.report import sentences, wording
from bench.report.index import Index, layer_of
from bench.report.wording import distinct
from bench.store.answers import Answer, Comparison, SideScore
from bench.store.metrics import MISSING

_MEANINGS = {
    "margin": "the smallest difference that matters",
    "rival": "a model that the claim says it beats; the answer is yes only if it beats them all",
    "gate": "a floor, such as an untrained network, that the model and its rivals must beat",
    "control": "a comparison that helps to explain the answer, and has no part in it",
    "check": "a model whose result is known beforehand; if it fails, the answer is invalid",
    "better": "the whole interval favours the claim, and the estimate reaches the margin",
    "worse": "the whole interval is against the claim",
    "not better": "the interval rules out a lead as large as the margin",
    "equivalent": "the whole interval is inside ± the margin",
    "inconclusive": "a lead as large as the margin is neither shown nor ruled out",
    "invalid": "the experiment did not work, so its figures say nothing about the claim",
    "untested": "too few seeds finished",
}


def title(claim: Answer) -> str:
    """Return a claim in its own words, or else its id."""
    return wording.sentence(claim.says) or claim.id


def scope(index: Index, claim: Answer) -> str:
    """Say what sets a claim apart from the run's others in the same words, if there are any."""
    alike = [other for other in index.claims if other.says == claim.says]
    if len(alike) == 1 or not claim.says:
        return ""
    models = [index.label(other.comparisons[0].sides[0].arm) for other in alike]
    return models[alike.index(claim)] if len(set(models)) == len(models) else claim.id


def evidence(index: Index, claim: Answer) -> str:
    """Give the two scores that decide an answer, and the model's size if that is unequal."""
    if (found := claim.deciding_comparison) is None or found.estimate is None:
        return _MEANINGS[claim.answer if claim.answer == "invalid" else "untested"]
    metric, (model, baseline) = index.metric(found.metric), names(index, claim, found)
    ours, theirs = sentences.scores(found, metric)
    text = f"{metric.noun}: {model} {ours}, {baseline} {theirs}"
    if not found.higher_is_better:
        text += " (lower is better)"
    sizes = sentences.unequal_sizes(claim)
    return f"{text}; the model has {sizes}" if sizes else text


def measure(index: Index, claim: Answer) -> str:
    """Say what a claim measures: `Accuracy of capsnet on rotated digits, level 30`."""
    first, shared = claim.comparisons[0], partial(sentences.shared, claim.comparisons)
    model = first.sides[0]
    text = index.metric_name(model.metric) if shared("metric") else index.metric(first.metric).label
    text += f" of {names(index, claim, first)[0]}"
    if shared("condition"):
        text += f" {index.under(model.condition, model.levels if shared('levels') else [])}"
    if shared("regime") and index.label(model.arm) != model.model:
        text += f"; training: {model.regime}"
    return text


def printed(index: Index, claim: Answer, comparison: Comparison) -> dict[str, str]:
    """Print a comparison's sides, figures and verdict, by the titles of their columns."""
    c, metric = comparison, index.metric(comparison.metric)
    model, baseline = names(index, claim, c)
    places = sentences.decimals(c, metric)
    unit = " pt" if metric.percent and c.estimate is not None else ""
    p = {"equivalent": c.p_equivalent, "invalid": None}.get(c.verdict, c.p_adjusted)
    return {
        "Baseline": baseline,
        "Comparison": f"{model} vs {baseline}",
        "Role": c.role,
        "Means": " vs ".join(sentences.scores(c, metric)),
        "Difference": metric.number(c.estimate, places, signed=True) + unit,
        "Interval": metric.span(c.low, c.high, places, signed=True) or MISSING,
        "Confidence": f"{round(100 * c.confidence, 2):g}%",
        "Seeds": " and ".join(distinct(str(side.seeds) for side in c.sides)),
        "p": MISSING if p is None else "<0.001" if p < 0.001 else f"{p:.3f}",
        "Verdict": sentences.shown(c.verdict),
    }


def names(index: Index, claim: Answer, comparison: Comparison) -> tuple[str, ...]:
    """Name the model and the baseline, with whatever sets each apart from the claim's others."""
    return tuple(_side_name(index, side, claim) for side in comparison.sides)


def remark(claim: Answer, comparison: Comparison) -> str:
    """Explain a verdict that stands beside an interval which seems to say something else."""
    estimate, low, high = comparison.estimate or 0, comparison.low or 0, comparison.high or 0
    if comparison.verdict == "inconclusive" and low * high > 0:
        return "the estimate is under the margin" if claim.answer else "after Holm's correction"
    if comparison.verdict == "supported" and abs(estimate) < comparison.margin:
        return "by an earlier release's rule, as the estimate is under the margin"
    return ""


def terms(index: Index) -> list[tuple[str, str]]:
    """Define the words and metrics that the run's comparisons use."""
    comparisons = index.run.verdicts
    used = {term for c in comparisons for term in (sentences.shown(c.verdict), c.role, "margin")}
    used |= {"check" for claim in index.claims if claim.checks}
    found = [(term, meaning) for term, meaning in _MEANINGS.items() if term in used]
    metrics = [m for m in distinct(index.metric(c.metric) for c in comparisons) if m.meaning]
    return found + [(m.label, wording.mid_sentence(m.meaning).removesuffix(".")) for m in metrics]


def _side_name(index: Index, side: SideScore, claim: Answer) -> str:
    apart = []
    if not sentences.shared(claim.comparisons, "metric"):
        layer = layer_of(side.metric)
        apart.append(wording.layer(side.metric) if layer else index.metric(side.metric).noun)
    if not sentences.shared(claim.comparisons, "condition"):
        apart.append(side.condition)
    sides = (other for comparison in claim.comparisons for other in comparison.sides)
    if any(other.condition == side.condition and other.levels != side.levels for other in sides):
        apart.append(index.levels(side.condition, side.levels))
    name = side.model if sentences.shared(claim.comparisons, "regime") else index.label(side.arm)
    return f"{name} ({', '.join(apart)})" if apart else name

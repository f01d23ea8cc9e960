"""The sentences of a caption: what was done, what its terms mean, and what to see."""

from collections.abc import Iterable, Mapping

from bench.refs.labels import PERTURBATIONS, VOTE
from bench.report import definitions
from bench.report.index import CLEAN, Index
from bench.report.wording import capitalised, distinct, listed, sentence
from bench.store.metrics import MetricInfo


def joined(*sentences: str) -> str:
    """Join the sentences that are not empty."""
    return " ".join(filter(None, sentences))


def tested(index: Index, condition: str, levels: bool = False) -> str:
    """Say what a condition does to the test images, and define the terms of its perturbation."""
    info = index.conditions[condition]
    what = definitions.condition(index, info, levels)
    if condition == CLEAN or what == definitions.UNCHANGED:
        return ""
    sentences = [sentence(f"Test {index.nouns}: {what}")]
    if (change := info.perturbation) and change.use in PERTURBATIONS:
        sentences.append(PERTURBATIONS[change.use].terms)
        if change.options.get("through") == "both":
            sentences += ["Each image gets the worse attack: on the scores, or on the votes.", VOTE]
    return joined(*sentences)


def trained(index: Index, regimes: Iterable[str]) -> str:
    """Say what sets each of these regimes apart from the run's others."""
    parts = {name: definitions.regime_parts(index, info) for name, info in index.regimes.items()}
    common = set.intersection(*map(set, parts.values()))
    own = {name: [p for p in parts[name] if p not in common] for name in distinct(regimes)}
    return joined(
        *(sentence(f"Training “{name}”: {'; '.join(text)}") for name, text in own.items() if text)
    )


def extremes(metric: MetricInfo, means: Mapping[str, float], scope: str = "") -> str:
    """Name the models with the highest and the lowest mean, if their printed means differ."""
    places = metric.decimals(means.values())
    low, high = (metric.value(end(means.values()), places) for end in (min, max))
    if low == high:
        return ""

    def at(value: str) -> str:
        names = [name for name, mean in means.items() if metric.value(mean, places) == value]
        return f"{listed(names, most=3)} ({value})"

    start = capitalised(f"{scope}, the" if scope else "the")
    return f"{start} {metric.noun} is highest for {at(high)}, and lowest for {at(low)}."

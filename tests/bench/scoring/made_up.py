"""Claims about made-up arrays, answered by the real rule and wording without any training."""

import numpy as np

from bench.analysis.scores import Scores
from bench.report.sentences import worded
from bench.scoring.judge import judged
from bench.store.answers import Answer, CheckResult, Comparison, SideScore
from tests.bench.report.synthetic import METRICS, with_claims

ACCURACY, SPREAD = METRICS[0], METRICS[3]  # for the second, lower is better


def table(mean, spread=0.001, seeds=5):
    """`[seeds, examples]` with exactly this mean, in which only the seeds differ."""
    return np.tile(mean + spread * np.linspace(-1, 1, seeds)[:, None], 4)


def answered(tables, *, roles=None, facts=None, checks=(), metric=ACCURACY, margin=0.01):
    """Answer the claim that the first model of `tables` beats the others.

    `roles` and `facts` change a model's role and its side. A check is `(model, min, max)`.
    """

    def side(name):
        seeds = list(range(0 if tables[name] is None else len(tables[name])))
        fields = {"model": name, "regime": "plain", "condition": "rotated", "levels": [30, 90]}
        fields |= {"seeds": len(seeds), "seeds_planned": len(seeds), "seed_numbers": seeds}
        return SideScore(**fields, metric=metric.name, **(facts or {}).get(name, {}))

    def comparison(ours, theirs, role, margin):
        return Comparison(
            id=f"{ours}-{theirs}", claim="c", says="", model=ours, baseline=theirs, role=role,
            metric=metric.name, margin=margin, higher_is_better=metric.higher_is_better,
            sides=(side(ours), side(theirs)),
        )  # fmt: skip

    model, *others = (name for name in tables if name not in [check[0] for check in checks])
    role = dict.fromkeys(others, "rival") | (roles or {})
    question = Answer(
        id="c",
        says="",
        looks=[5],
        metric=metric,
        comparisons=[
            comparison(model, name, role[name], 0 if role[name] == "gate" else margin)
            for name in others
        ],
        rival_gates=[
            comparison(rival, gate, "gate", margin)
            for rival in others
            for gate in others
            if (role[rival], role[gate]) == ("rival", "gate")
            and (facts or {}).get(rival, {}).get("trained", True)
        ],
        checks=[CheckResult(side=side(n), metric=metric, min=a, max=b) for n, a, b in checks],
    )
    return worded(judged(question, lambda side, seeds: Scores(tables[side.model][seeds])))


def run_of(answer):
    models = [answer.comparisons[0].model, *(c.baseline for c in answer.comparisons)]
    return with_claims(answer.comparisons, [answer], models=models)

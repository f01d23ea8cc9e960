"""Test for masked gradients, by the signs of Athalye, Carlini and Wagner (2018).

An attack on such a model fails because it has no useful gradient, and not because the model is
robust.
"""

from functools import partial

import numpy as np

from bench.analysis.scores import Scores
from bench.plan.trials import Arm
from bench.scoring.readings import Readings
from bench.scoring.training import is_at_chance
from bench.store.answers import MaskingSign
from bench.suite.suite import Condition
from bench.trial.measures.accuracy import NO_GRADIENT

LARGE_EPSILON = 0.5  # enough to make any image plain grey
SLACK = 0.01  # a smaller difference in accuracy may come from the attack's random starts


def signs_of_masking(
    readings: Readings, arm: Arm, name: str, seeds: int | None = None
) -> list[MaskingSign] | None:
    """Run every test that the suite's conditions allow, for one arm under the condition `name`.

    Return None unless the condition attacks the model through its own gradient, and the model is
    better than chance, so that it has something to lose.
    """
    conditions = readings.plan.suite.conditions
    attack = conditions[name]
    if not attack.view(0).sees_model or attack.transfer:
        return None
    if all(is_at_chance(readings, arm, trial) for trial in readings.trials(arm, seeds)):
        return None

    def accuracies(condition: str) -> dict[float, Scores]:
        """Return the accuracy at each ε. The levels of a condition with `by` are not ε."""
        levels = () if conditions[condition].by else conditions[condition].levels
        return {
            level: scores
            for level in levels
            if (condition, level, "accuracy") in arm.tests
            and (scores := readings.scores(arm, condition, (level,), "accuracy", seeds))
        }

    signs, sign = [], partial(MaskingSign, model=arm.model, regime=arm.regime, condition=name)
    if (name, attack.levels[-1], "accuracy") in arm.tests:
        taken = readings.of(arm, name, attack.levels[-1], "accuracy", seeds)
        signs.append(sign(kind="no-gradient", found=any(r.warning == NO_GRADIENT for r in taken)))
    ours = accuracies(name) if _builtin_name(attack) == "pgd" else {}
    if (top := max(ours, default=0)) >= LARGE_EPSILON:
        # Grey images all get one class, so no more than the commonest class can stay right.
        left = float(np.nanmean(ours[top].values))
        found = left > (ours[top].blind or 0) + SLACK
        signs.append(sign(kind="large-epsilon", found=found, level=top, accuracy=left))
    for other, weaker in conditions.items():
        if not ours or not (weaker.transfer or _builtin_name(weaker) in ("fgsm", "vote-attack")):
            continue
        if _routing_of(weaker) != _routing_of(attack):  # it attacks another network
            continue
        theirs = accuracies(other)
        shared = [x for x in theirs if x in ours and theirs[x].examples == ours[x].examples]
        if shared:
            gap, level = max((_gap(ours[x], theirs[x], len(shared)), x) for x in shared)
            signs.append(
                sign(
                    kind="weaker-attack", found=gap > SLACK, level=level, accuracy=gap, weaker=other
                )
            )
    return signs


def _builtin_name(condition: Condition) -> str | None:
    ref = condition.perturbation
    return ref.use if ref and ref.is_builtin else None


def _routing_of(condition: Condition) -> object:
    return condition.routing and condition.routing.identity


def _gap(ours: Scores, theirs: Scores, tries: int) -> float:
    """Return how much more accuracy PGD leaves than a weaker attack, or 0 if it may be chance."""
    if len(ours.values) == len(theirs.values) and (found := ours.against(theirs, paired=True)):
        return found.estimate if found.p * tries < found.alpha else 0
    return float(np.nanmean(ours.values) - np.nanmean(theirs.values))

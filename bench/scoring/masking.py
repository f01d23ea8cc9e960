"""Whether an attack failed for the wrong reason: the signs of Athalye, Carlini and Wagner 2018."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bench.plan.trials import Arm
from bench.scoring.readings import Readings
from bench.scoring.scores import Scores
from bench.suite.suite import Condition
from bench.trial.measures.accuracy import NO_GRADIENT

HUGE = 0.5  # an ε at which any image can be made plain grey, or nearly any other
SLACK = 0.01  # of accuracy: less may be the luck of the random starts


@dataclass(frozen=True)
class Sign:
    condition: str  # the direct attack that it casts doubt on
    check: str  # what was looked at
    found: bool
    sentence: str


def signs_of_masking(readings: Readings, arm: Arm, seeds: int | None = None) -> Iterator[Sign]:
    """Every check that the suite's conditions allow, of each attack that sees the model itself."""
    conditions = readings.plan.suite.conditions
    floor = not arm.weights and not any(trial.training.history for trial in readings.trials(arm))

    def accuracy(name: str, level: float) -> Scores | None:
        """By the attack's strength, which the levels of `by` are not."""
        measured = (name, level, "accuracy") in arm.tests and not conditions[name].by
        return readings.scores(arm, name, (level,), "accuracy", seeds) if measured else None

    for name, direct in conditions.items():
        if not direct.view(0).sees_model or direct.transfer or floor:
            continue
        first = arm.regime == next(iter(readings.plan.suite.regimes))
        start = f"Masked gradients: under {name}, {arm.model}{f'@{arm.regime}' * (not first)}"
        if (name, direct.levels[-1], "accuracy") in arm.tests:
            found = readings.of(arm, name, direct.levels[-1], "accuracy", seeds)
            flat = any(reading.warning == NO_GRADIENT for reading in found)
            text = f"{start} {NO_GRADIENT}, so the attack has nothing to follow."
            yield Sign(name, "a missing gradient", flat, text)
        if _attack(direct) != "pgd":
            continue
        ours = {level: v for level in direct.levels if (v := accuracy(name, level)) is not None}
        if (top := max(ours, default=0)) >= HUGE:
            left = float(np.nanmean(ours[top].values))
            text = f"{start} keeps {left:.1%} at ε = {top:g}, where an attack should leave nothing."
            yield Sign(name, f"ε = {top:g}", left > SLACK, text)
        for other, rival in conditions.items():
            if not (rival.transfer or _attack(rival) in ("fgsm", "vote-attack")):
                continue
            theirs = {x: accuracy(other, x) for x in ours if x in rival.levels}
            alike = {x: v for x, v in theirs.items() if v and v.examples == ours[x].examples}
            gaps = {x: _gap(ours[x], v, len(theirs)) for x, v in alike.items()}
            if gaps:
                level = max(gaps, key=lambda level: gaps[level])
                text = (
                    f"{start} scores {100 * gaps[level]:.1f} points more at ε = {level:g} than "
                    f"under {other}, which should be no stronger. So {name} flatters it."
                )
                yield Sign(name, other, gaps[level] > SLACK, text)


def checks_for_masking(readings: Readings) -> list[str]:
    """For a report: each sign that was found, or else that there was none."""
    signs = [s for arm in readings.plan.arms.values() for s in signs_of_masking(readings, arm)]
    found = [sign.sentence for sign in signs if sign.found]
    for name in dict.fromkeys(sign.condition for sign in signs):
        own = [sign for sign in signs if sign.condition == name]
        checks = list(dict.fromkeys(sign.check for sign in own))
        if checks[1:] and not any(sign.found for sign in own):
            found.append(f"No sign of masked gradients under {name}. Checked: {', '.join(checks)}.")
    return found


def _attack(condition: Condition) -> str | None:
    ref = condition.perturbation
    return ref.use if ref and ref.is_builtin else None


def _gap(ours: Scores, theirs: Scores, tries: int) -> float:
    """How much more accuracy the direct attack leaves; 0 where that could be chance."""
    if len(ours.values) == len(theirs.values) and (found := ours.against(theirs, paired=True)):
        return found.estimate if found.p * tries < found.alpha else 0
    return float(np.nanmean(ours.values) - np.nanmean(theirs.values))

"""Reasons to doubt a trial, or a comparison."""

from collections import Counter

import numpy as np

from bench.plan.trials import Arm
from bench.scoring.evidence import Evidence, Look
from bench.scoring.masking import signs_of_masking
from bench.scoring.readings import Readings, Trial
from bench.suite.suite import CLEAN
from bench.trial.measures.accuracy import commonest

NEARLY_PERFECT = 0.002
ROUNDING = 1e-6  # readings are stored as float32


def warnings_of(readings: Readings, arm: Arm, trial: Trial) -> list[str]:
    clean = arm.tests.get((CLEAN, 0, "accuracy"))
    measured = clean and clean.identity not in trial.unmeasured
    said = readings.reading(clean, trial).warning if clean and measured else None
    return list(filter(None, [*trial.training.warnings, _unlearned(arm, trial), said]))


def _unlearned(arm: Arm, trial: Trial) -> str | None:
    """A sign that a trial has not learned its task. An untrained floor is not meant to."""
    accuracy, split = trial.training.validation_accuracy, arm.data.validation
    chance, target = commonest(split.targets(len(arm.data.info.classes))), arm.spec.recipe.stop_at
    if not trial.training.history:
        return None
    if accuracy <= chance + 2 * np.sqrt(chance * (1 - chance) / len(split)):
        return "ended at chance"
    return f"never reached {target:.1%} on validation" if target and accuracy < target else None


def caveats_of(look: Look, *sides: Evidence) -> list[str]:
    notes = []
    if all(_at_chance(look, side) for side in sides):
        notes.append("Neither side is shown to beat chance.")
    if all(_perfect(look, side) for side in sides):
        notes.append("Both sides are at or near a perfect score, so this test can't part them.")
    scores = [side.scores for side in sides if side.scores]
    if len({own.examples for own in scores}) == 1:
        counted = np.isfinite(np.concatenate([own.values for own in scores]))
        if (always := counted.all(axis=0).sum()) < (ever := counted.any(axis=0).sum()):
            notes.append(
                f"The difference is on the {always:,} examples that every trial counts, of "
                f"{ever:,} that some do. Each mean is on all of its own."
            )
    for side in sides:
        name, seeds = f"{side.arm.model}@{side.arm.regime}", side.seeds
        if len(side.trials) < seeds:
            notes.append(f"{seeds - len(side.trials)} of {seeds} trials of {name} failed.")
        elif side.scores is None:
            notes.append(f"{name} gives no {look.claim.metric_of(side.side)} under this condition.")
        faults = Counter(
            fault for trial in side.trials for fault in warnings_of(look.readings, side.arm, trial)
        )
        notes += [f"{n} of {seeds} trials of {name} {fault}." for fault, n in faults.items()]
    return list(dict.fromkeys(notes))


def on_its_network(look: Look, side: Evidence) -> list[str]:
    """What an answer must say of one of its sides, be that the deciding one or not."""
    condition, notes = side.side.condition, []
    view = look.readings.plan.suite.conditions[condition].view(0)
    if view.sees_model and not view.transfer:
        every = signs_of_masking(look.readings, side.arm, side.seeds)
        signs = [sign for sign in every if sign.condition == condition]
        notes = [sign.sentence for sign in signs if sign.found]
        if not notes and len(signs) < 2:
            notes.append(
                f"Gradients may be masked under {condition}. A `pgd` condition is checked for "
                "that against `fgsm`, a transferred attack, and a level of 0.5."
            )
    if side.arm.fixed:
        notes.append(
            f"The seed variance of {side.arm.model}, which was trained elsewhere, is taken as "
            "zero. So this is about that one network, and not about its method."
        )
    return notes


def _at_chance(look: Look, side: Evidence) -> bool:
    scores = side.scores
    if scores is None or scores.blind is None:
        return False
    lead = scores.times(look.sign).interval(look.sign * scores.blind)
    return lead is not None and lead.low <= ROUNDING


def _perfect(look: Look, side: Evidence) -> bool:
    best, mean = look.metric.perfect, side.mean
    return best is not None and mean is not None and abs(mean - best) <= NEARLY_PERFECT

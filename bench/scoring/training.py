"""Find the trials that did not learn their task."""

import numpy as np

from bench.plan.trials import Arm
from bench.scoring.readings import Readings, Trial
from bench.suite.suite import CLEAN
from bench.trial.measure import Reading
from bench.trial.measures.accuracy import commonest

AT_CHANCE = "ended at chance"


def is_trained(arm: Arm, trial: Trial) -> bool:
    """Tell whether a trial was trained, here or elsewhere. A floor such as raw pixels is not."""
    return bool(arm.weights or trial.training.history)


def is_at_chance(readings: Readings, arm: Arm, trial: Trial) -> bool:
    """Tell whether a trial is no better than always giving the commonest class.

    It must be so on both the validation images and the clean test images, since one of these
    sets may be too small to show anything.
    """
    results = []  # each is an accuracy, the commonest class's share and the number of images
    if trial.training.history:
        split = arm.data.validation
        share = commonest(split.targets(len(arm.data.info.classes)))
        results.append((trial.training.validation_accuracy, share, len(split)))
    if (clean := _clean_reading(readings, arm, trial)) and "accuracy" in clean.blind:
        right = clean.values["accuracy"][np.isfinite(clean.values["accuracy"])]
        results.append((float(right.mean()), clean.blind["accuracy"], len(right)))
    return bool(results) and all(
        accuracy < 1 and accuracy <= share + 2 * np.sqrt(share * (1 - share) / count)
        for accuracy, share, count in results
    )


def warnings_of(readings: Readings, arm: Arm, trial: Trial) -> list[str]:
    """Return a trial's warnings: its own, its clean reading's, and whether it learned its task."""
    found, target = list(trial.training.warnings), arm.spec.recipe.stop_at
    if is_trained(arm, trial) and is_at_chance(readings, arm, trial):
        found.append(AT_CHANCE)
    elif trial.training.history and target and trial.training.validation_accuracy < target:
        found.append(f"never reached {target:.1%} on validation")
    if (clean := _clean_reading(readings, arm, trial)) and clean.warning:
        found.append(clean.warning)
    return found


def _clean_reading(readings: Readings, arm: Arm, trial: Trial) -> Reading | None:
    test = arm.tests.get((CLEAN, 0, "accuracy"))
    if test is None or test.identity in trial.unmeasured:
        return None
    return readings.reading(test, trial)

"""The changes to the mathematics of built-ins. Each retrains, or measures again, what it reaches.

A built-in's revision is one more than the number of changes that reach it, so entries are only
ever added. CONTRIBUTING.md says when one is due.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

TRAINING = "training"  # the name of the training loop


@dataclass(frozen=True)
class Change:
    # The classes and functions as Python names them, and so as a plug-in would import them:
    # "CapsNet", "affine", "squash". Or TRAINING, or "measure/swap".
    names: tuple[str, ...]
    # It gets the options that differ from their defaults.
    options: Callable[[Mapping[str, Any]], bool] = lambda options: True
    classes: Callable[[int], bool] = lambda classes: True
    training_only: bool = False  # for a perturbation whose test images stay as they were


CHANGES = (
    # In training these drew their strength on top of the loop's own draw.
    Change(("affine", "blank", "distractor"), training_only=True),
)


def revisions(
    names: Collection[str], options: Mapping[str, Any] | None, classes: int, *, training: bool
) -> dict[str, int]:
    """Of those names that are past revision 1. `options` is None where they are not known."""
    changes = Counter(
        name
        for change in CHANGES
        if change.classes(classes) and (training or not change.training_only)
        for name in change.names
        if name in names and (options is None or change.options(options))
    )
    return {name: 1 + count for name, count in changes.items()}

"""The changes to the mathematics of built-ins. Each retrains, or measures again, what it reaches.

A built-in's revision is one more than the number of changes that reach it, so entries are only
ever added. CONTRIBUTING.md says when one is due.
"""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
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
    # Options that give the earlier mathematics, so that earlier weights still score as they did.
    undone_by: Mapping[str, Any] = field(default_factory=dict)
    # If given, it applies only where the model has one of these options, or imports one of these.
    beside: tuple[str, ...] = ()

    def reaches(
        self, options: Mapping[str, Any] | None, classes: int, beside: Collection[str] = ()
    ) -> bool:
        """Say whether the change affects this use. `options` is None if they are unknown."""
        if self.beside and not set(self.beside) & set(beside):
            return False
        if options is None:
            return self.classes(classes)
        undone = bool(self.undone_by) and all(
            options.get(k) == v for k, v in self.undone_by.items()
        )
        return self.classes(classes) and self.options(options) and not undone


CHANGES = (
    # In training these drew their strength on top of the loop's own draw.
    Change(("affine", "blank", "distractor"), training_only=True),
    # Votes for many classes grow by a fixed factor, and no longer through the matrices.
    Change(("CapsNet",), classes=lambda classes: classes > 10, undone_by={"vote_scale": 1}),
    # Past three iterations, the E-step is tempered.
    Change(
        ("EM",), lambda options: options.get("iterations", 3) > 3, undone_by={"tempered": False}
    ),
    # In a CapsNet on a backbone, a parent's cost is relative to that of the others.
    Change(("EM",), undone_by={"relative": False}, beside=("backbone", "CapsNet")),
    # Validation runs at the training's precision, which can move the step at which it stops.
    Change((TRAINING,), lambda recipe: "precision" in recipe and "stop_at" in recipe),
    # Each gives more metrics, which its earlier readings lack.
    Change(("measure/probes", "measure/presence", "measure/votes")),
    # The values of the examples now carry the metric's bias in their variance.
    Change(("measure/calibration",)),
    # It also measures each routed layer, which its earlier readings lack.
    Change(("measure/couplings",)),
    # It gives an inspection in place of one long strip of drawings.
    Change(("measure/nudges",)),
)


def revisions(
    names: Collection[str],
    options: Mapping[str, Any] | None,
    classes: int,
    *,
    training: bool,
    beside: Collection[str] = (),
) -> dict[str, int]:
    """Return the revision of each of these names, where it is above 1."""
    changes = Counter(
        name
        for change in CHANGES
        if training or not change.training_only
        for name in change.names
        if name in names and change.reaches(options, classes, beside)
    )
    return {name: 1 + count for name, count in changes.items()}


def undoing(
    name: str, options: Mapping[str, Any], classes: int, revision: int, beside: Collection[str] = ()
) -> dict[str, Any]:
    """Return the options that take a built-in back to that revision, as far as options can."""
    changes = [c for c in CHANGES if name in c.names and c.reaches(options, classes, beside)]
    since = changes[revision - 1 :]
    return {key: value for change in since for key, value in change.undone_by.items()}

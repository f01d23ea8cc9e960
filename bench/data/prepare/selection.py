"""Choose which examples are trained, validated and tested on."""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray

from bench.data.dataset import Split
from bench.data.options import LoadOptions, Rows
from bench.data.prepare.depth import UNIT, to_bytes
from bench.data.prepare.labels import Several
from bench.data.prepare.pixels import Images, Labels
from bench.data.prepare.text import some
from bench.data.where import Mask
from bench.errors import BadInput

TEST_SHARE, MOST_TEST = 1 / 5, 10_000


def balanced_order(labels: Labels) -> Rows:
    """Return a fixed shuffle in which every prefix has the class proportions of the whole."""
    # RandomState's stream is frozen across NumPy releases; Generator's is not.
    random = np.random.RandomState(0)
    position = np.empty(len(labels))
    by_class = np.argsort(labels, kind="stable")
    for rows in np.split(by_class, np.flatnonzero(np.diff(labels[by_class])) + 1):
        position[random.permutation(rows)] = (
            np.arange(len(rows)) + random.uniform(size=len(rows))
        ) / len(rows)
    return np.argsort(position, kind="stable")


def set_aside_for_test(
    labels: NDArray[np.generic], groups: NDArray[np.generic] | None = None
) -> Mask:
    """Mark a fixed, stratified fifth of data that has no test split. Groups stay whole."""
    count = min(max(int(len(labels) * TEST_SHARE), 2), MOST_TEST)
    numbers = np.unique(labels, return_inverse=True)[1]
    if groups is not None:
        targets = numbers[:, None] == np.arange(numbers.max() + 1)
        return _whole_groups(_groups(groups, numbers), targets, count)
    return np.isin(np.arange(len(labels)), balanced_order(numbers)[:count])


def copies_of(tested: Sequence[Images], images: Images) -> Mask:
    """Mark the images that have exactly the pixels of a test image."""
    found = np.zeros(len(images), bool)
    for test in (own for own in tested if own.shape[1:] == images.shape[1:]):
        as_bytes = test.dtype != images.dtype
        known = set(_fingerprints(test, as_bytes))
        found |= np.array([own in known for own in _fingerprints(images, as_bytes)], bool)
    return found


def _fingerprints(images: Images, as_bytes: bool) -> Iterator[bytes]:
    rounded = as_bytes and images.dtype != np.uint8
    return (sha256((to_bytes(x, UNIT) if rounded else x).tobytes()).digest() for x in images)


def choose_rows(
    whole: Mapping[str, Split],
    copies: Mapping[str, Mask],
    options: LoadOptions,
    classes: Sequence[str],
) -> dict[str, Rows]:
    """Choose the rows of each split, leaving out the `copies` of test images.

    Those of validation are rows of the training split, unless it has a split of its own.
    """

    def ordered(name: str, called: str) -> Rows:
        split = whole[name]
        rows = options.where.rows(split.attributes, len(split), called)
        rows = rows[~copies[name][rows]]
        return rows[balanced_order(split.labels[rows])]

    train = whole["train"]
    order = ordered("train", "training") if len(train) else np.arange(0)
    targets = train.targets(len(classes))
    held = _held_out(train, order, targets[order], options)
    chosen = {
        "validation": ordered("validation", "validation") if "validation" in whole else order[held],
        "train": order[~held][: options.train_size],
        "test": balanced_order(whole["test"].labels)[: options.test_size],
    }
    validation, training, test = map(len, chosen.values())
    cause = f"with {options.where}, " if options.where.rules else ""
    if removed := sum(int(mask.sum()) for mask in copies.values()):
        cause += f"{removed:,} copies of test images are left out (see `keep_test_copies`), so "
    if test < 2 or (options.trains and not (training and validation)):
        raise BadInput(
            f"{cause}{training} training and {test} test images are left beside {validation} for "
            "validation, which is too few."
        )
    rows = chosen["train"] if options.where.rules else order
    counted = targets[rows].sum(axis=0)
    lost = [classes[n] for n in sorted(train.class_numbers) if counted[n] == 0]
    if lost and options.trains:
        raise BadInput(f"{cause}class {some(lost)} has no training image.")
    return chosen


def _held_out(train: Split, order: Rows, targets: Several, options: LoadOptions) -> Mask:
    """Mark which of the rows in `order` validate. Every class keeps a training image."""
    count = options.held_out(len(order))
    held = np.arange(len(order)) < count
    if not held.any() or (names := train.groups) is None:
        for label in np.flatnonzero(targets.any(axis=0) & ~targets[~held].any(axis=0)):
            held[targets[:, label].argmax()] = False
        return held
    groups = _groups(names[order], train.labels[order])
    held = _whole_groups(groups, targets, count)
    return held if options.validation else _with_missing_classes(held, groups, targets)


def _groups(names: NDArray[np.generic], labels: Labels) -> list[Rows]:
    """List the groups' rows in a fixed order that takes them evenly from the classes."""
    members = np.unique(names, return_inverse=True)[1]
    by_group = np.split(members.argsort(kind="stable"), np.bincount(members).cumsum()[:-1])
    order = balanced_order(np.array([np.bincount(labels[rows]).argmax() for rows in by_group]))
    return [by_group[n] for n in order]


def _can_spare(own: NDArray[np.intp], left: NDArray[np.intp]) -> bool:
    """Say whether each of a group's classes has examples `left` beyond the group's `own`."""
    return bool((own < left)[own > 0].all())


def _whole_groups(groups: list[Rows], targets: Several, count: int) -> Mask:
    """Mark the first groups, with `count` examples or just more. Every class keeps an example."""
    left, taken = targets.sum(axis=0), np.zeros(len(targets), bool)
    for rows in groups:
        if count > 0 and _can_spare(own := targets[rows].sum(axis=0), left):
            taken[rows], left, count = True, left - own, count - len(rows)
    if not taken.any():
        raise BadInput(
            "splits keep groups whole, but setting any one group aside would leave a class with no "
            "training image. Add groups, or give the splits yourself (see `validation: val`)."
        )
    return taken


def _with_missing_classes(held: Mask, groups: list[Rows], targets: Several) -> Mask:
    """Add a group of each missing class that can spare one, if that at most doubles `held`."""
    wider, total, left = held.copy(), targets.sum(axis=0), targets[~held].sum(axis=0)
    for rows in groups:
        own = targets[rows].sum(axis=0)
        if (left == total)[own > 0].any() and _can_spare(own, left):
            wider[rows], left = True, left - own
    return wider if wider.sum() <= 2 * held.sum() else held

"""Which examples are trained, validated and tested on."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from bench.data.dataset import Split
from bench.data.options import LoadOptions, Rows, balanced_order
from bench.data.prepare.notes import some
from bench.errors import BadInput


def choose_rows(
    whole: Mapping[str, Split], cut: LoadOptions, classes: Sequence[str]
) -> dict[str, Rows]:
    """Those of validation are rows of the training split, unless it has a split of its own."""
    train, groups = whole["train"], whole["train"].groups
    order = _ordered(train, cut, "training")
    held = np.arange(len(order)) < cut.held_out(len(order))
    if groups is not None and held.any():
        held = _whole_groups(groups[order], train.labels[order], int(held.sum()))
    chosen = {
        "validation": order[held],
        "train": order[~held][: cut.train_size],
        "test": balanced_order(whole["test"].labels)[: cut.test_size],
    }
    if "validation" in whole:
        chosen["validation"] = _ordered(whole["validation"], cut, "validation")
    counts = {split: len(part) for split, part in chosen.items()}
    if counts["train"] == 0 or counts["test"] < 2:
        raise BadInput(
            f"{counts['train']} training and {counts['test']} test images are left beside "
            f"{counts['validation']} for validation, which is too few."
        )
    counted = train.targets(len(classes))[chosen["train"]].sum(axis=0)
    if cut.where.rules and (absent := [classes[n] for n in np.flatnonzero(counted == 0).tolist()]):
        raise BadInput(f"with {cut.where}, class {some(absent)} has no training image.")
    return chosen


def shared_groups(splits: Mapping[str, Split]) -> Iterator[str]:
    """A note for each split whose groups the training split has too."""
    train = splits["train"]
    for name, split in splits.items():
        if split is not train and train.groups is not None and split.groups is not None:
            shared = np.intersect1d(train.groups, split.groups).tolist()
            if shared:
                yield (
                    f"Warning: the group '{train.group}' has values in both the training and the "
                    f"{name} split ({some(shared)}). Results there are not about new ones."
                )


def _ordered(split: Split, cut: LoadOptions, name: str) -> Rows:
    rows = cut.where.rows(split.attributes, len(split), name)
    return rows[balanced_order(split.labels[rows])]


def _whole_groups(
    groups: NDArray[np.str_], labels: NDArray[np.int64], count: int
) -> NDArray[np.bool_]:
    """Groups with `count` examples or just more, evenly from the classes, and emptying none."""
    members = np.unique(groups, return_inverse=True)[1]
    by_group = np.split(labels[members.argsort(kind="stable")], np.bincount(members).cumsum()[:-1])
    left, taken = np.bincount(labels), []
    for group in balanced_order(np.array([np.bincount(own).argmax() for own in by_group])):
        own = np.bincount(by_group[group], minlength=len(left))
        if count > 0 and (own < left)[own > 0].all():
            left, count = left - own, count - len(by_group[group])
            taken.append(group)
    if not taken:
        raise BadInput(
            "validation keeps groups whole, but setting any one aside would leave a class with no "
            "training image. Add groups, or give a split of its own with `validation: val`."
        )
    return np.isin(members, taken)

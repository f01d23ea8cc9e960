"""Notes on a dataset that can be used, but perhaps not as its user meant."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from bench.data.dataset import Split
from bench.data.prepare.text import some

DIM = 1 / 8  # of white


def on_contents(splits: Mapping[str, Split], classes: Sequence[str]) -> Iterator[str]:
    """Mention very dark images, classes that are never tested, and images with no class."""
    if len(images := splits["train"].images):
        brightest = float(images.max()) / (255 if images.dtype == np.uint8 else 1)
        if brightest < DIM:
            yield (
                f"The brightest training pixel is {brightest:.1%} of white. If it is meant to be "
                "white, set `range`."
            )
    tested = splits["test"].class_numbers
    if absent := [name for label, name in enumerate(classes) if label not in tested]:
        yield f"No test image is of class {some(absent)}."
    for name, split in splits.items():
        if split.several is not None and (none := int((~split.several.any(axis=1)).sum())):
            yield f"No class is marked for {none:,} of the {name} images. Accuracy skips those."


def on_shared_groups(train: Split, others: Mapping[str, Split]) -> Iterator[str]:
    """Mention each split that has groups in common with the training split."""
    for name, split in others.items():
        if train.groups is not None and split.groups is not None:
            shared = np.intersect1d(train.groups, split.groups).tolist()
            if shared:
                yield (
                    f"Warning: the group '{train.group}' has values in both the training and the "
                    f"{name} split ({some(shared)}). Results there are not about new ones."
                )

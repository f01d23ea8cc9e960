"""Read the arrays and torch datasets of a suite that is a Python dict."""

import random
from collections.abc import Iterator, Mapping, Sized
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch.utils.data import DataLoader, IterableDataset, Subset

from bench.data.dataset import About
from bench.data.datasets.splits import SPLIT_NAMES, NoSuchSplit, part_for
from bench.data.datasets.torchvision_sets import class_names
from bench.data.options import DEFAULT_OPTIONS, LoadOptions
from bench.data.prepare.pixels import channels_first, resized
from bench.errors import BadInput

_READ_TWICE = 16  # images, to find a random transform
_RANDOM = (
    "The `{}` dataset draws its images at random, and each was drawn once. For augmentation, "
    "remove its random transforms and use a regime's `augment`."
)


def arrays(
    root: Path,
    split: str,
    options: LoadOptions = DEFAULT_OPTIONS,
    /,
    *,
    test: Any,
    train: Any = None,
    val: Any = None,
) -> tuple[Any, Any, About]:
    """Images from Python: each split is (images, labels) or a torch Dataset."""
    splits = {"train": train, "test": test, "val": val}
    given = {name: source for name, source in splits.items() if source is not None}
    part, notes = part_for(split, given, "arrays", options)
    if part is None:
        raise NoSuchSplit(f"arrays: `{SPLIT_NAMES[split]}` is missing. Give its images and labels.")
    source, where = given[part], f"arrays: `{part}`"
    if isinstance(source, tuple | list) and len(source) == 3 and isinstance(source[2], About):
        return _array(source[0]), _array(source[1]), source[2]
    if isinstance(source, tuple | list) and len(source) == 2:
        return _array(source[0]), _array(source[1]), About(notes=tuple(notes))
    _require_dataset(source, where)
    # Seeded, so that a random transform gives the same images, and so the same keys, in every run.
    for seed in (torch.manual_seed, np.random.seed, random.seed):
        seed(list(splits).index(part))
    images, labels = _read(source, where, split, options)
    again = (image for image, _ in islice(_items(source, where, options), _READ_TWICE))
    if not all(map(np.array_equal, images, again)):
        notes.append(_RANDOM.format(part))
    is_resized = _resizes(options)
    about = About(
        _classes(source, labels),
        channels="first" if is_resized else None,
        notes=tuple(notes),
        resized=is_resized,
    )
    return images, labels, about


def _require_dataset(source: Any, where: str) -> None:
    found = f"{where} is a {type(source).__name__}"
    if isinstance(source, DataLoader):
        raise BadInput(f"{found}. Pass its `.dataset`.")
    if isinstance(source, IterableDataset):
        if not isinstance(source, Sized):
            raise BadInput(f"{found} with no length, so it may never end. Pass a list of it.")
    elif isinstance(source, str | tuple | Mapping | np.ndarray | torch.Tensor) or not (
        isinstance(source, Sized) and hasattr(source, "__getitem__")
    ):
        raise BadInput(
            f"{found}, but it must be (images, labels) or a torch Dataset with a length. Only "
            "`bench.run` can pass those: in a file, use `npz`."
        )
    if not len(source):
        raise BadInput(f"{where} holds no images.")


def _read(source: Any, where: str, split: str, options: LoadOptions) -> tuple[Any, list[Any]]:
    """Read a whole dataset into one array, if it fits in memory."""
    first = next(_items(source, where, options))[0]
    shape = len(source), *first.shape
    arranged = shape if _resizes(options) else options.arranged(shape, where)
    options.check_memory(where, split, arranged, "Make them smaller with `resize`.", first.itemsize)
    images, labels = np.empty(shape, first.dtype), []
    for row, (image, label) in enumerate(_items(source, where, options)):
        if image.shape != first.shape:
            raise BadInput(
                f"{where}: image {row} has the shape {[*image.shape]}, but image 0 has "
                f"{[*first.shape]}. Give them the same channels, and one size with `resize`."
            )
        if image.dtype != first.dtype:
            raise BadInput(f"{where}: image {row} is {image.dtype}, but image 0 is {first.dtype}.")
        images[row] = image
        labels.append(label)
    return images[: len(labels)], labels


def _items(source: Any, where: str, options: LoadOptions) -> Iterator[tuple[NDArray[Any], Any]]:
    rows = range(len(source))
    items = source if isinstance(source, IterableDataset) else (source[row] for row in rows)
    for row, item in zip(rows, items, strict=False):
        if not isinstance(item, tuple | list) or len(item) != 2:
            size = f" of {len(item)}" if isinstance(item, Sized) else ""
            raise BadInput(
                f"{where}: item {row} is a {type(item).__name__}{size}, but each must be "
                "(image, label)."
            )
        image = np.asarray(_array(item[0]))
        if options.resize and _resizes(options):
            image = resized(channels_first(image[None], where, options)[0], options.resize)
        yield image, _array(item[1])


def _resizes(options: LoadOptions) -> bool:
    """Say whether each image is resized as it is read, so that large ones never fill the memory."""
    return bool(options.resize and not options.shape)


def _array(value: Any) -> Any:
    """Convert tensors and Pillow's images, alone or in a list, to NumPy's arrays."""
    if isinstance(value, torch.Tensor):
        return (value.float() if value.dtype == torch.bfloat16 else value).numpy(force=True)
    if isinstance(value, Image.Image):
        if value.mode == "P" or len(value.getbands()) > 1:
            value = value.convert("L" if value.mode == "LA" else "RGB")
        return np.asarray(value)
    return [_array(item) for item in value] if isinstance(value, list | tuple) else value


def _classes(source: Any, labels: list[Any]) -> tuple[str, ...]:
    """Return the names in a dataset's `classes`, as torchvision has them, if its labels fit."""
    while isinstance(source, Subset):
        source = source.dataset
    names = getattr(source, "classes", None)
    if not isinstance(names, list | tuple) or getattr(source, "target_transform", None):
        return ()
    fit = all(np.ndim(label) == 0 and label in range(len(names)) for label in labels)
    return class_names(source) if fit else ()

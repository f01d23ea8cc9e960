"""Read torchvision's classification sets, through its own loaders."""

import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from bench.data.dataset import About
from bench.data.datasets.missing import NotOnDisk
from bench.data.datasets.splits import SPLIT_NAMES
from bench.data.options import DEFAULT_OPTIONS, LoadOptions
from bench.data.prepare.pixels import Images, Labels, Size, resized
from bench.errors import BadInput, unknown
from bench.names import fold

Loader = Callable[..., tuple[Any, str]]  # a root -> the set, and the name of the split that it is

# What a download leaves in its root, and whom to credit for the set.
KNOWN = {
    "CIFAR10": ("cifar-10-batches-py/", "CIFAR-10, by Krizhevsky"),
    "CIFAR100": ("cifar-100-python/", "CIFAR-100, by Krizhevsky"),
    "SVHN": ("train_32x32.mat and test_32x32.mat", "SVHN, by Netzer and others"),
    "USPS": ("usps.bz2 and usps.t.bz2", "USPS, by Hull"),
    "MNIST": ("MNIST/raw/", "MNIST, by LeCun, Cortes and Burges"),
    "FashionMNIST": ("FashionMNIST/raw/", "Fashion-MNIST, by Xiao, Rasul and Vollgraf"),
    "KMNIST": ("KMNIST/raw/", "KMNIST, by Clanuwat and others"),
    "EMNIST": ("EMNIST/raw/", "EMNIST, by Cohen, Afshar, Tapson and van Schaik"),
}
# What sets call each split. The first name that a set accepts is used.
_ALIASES = {
    "train": ("train", "trainval", "train-standard"),
    "test": ("test", "val", "valid"),
    "val": ("val", "valid"),
}


def torchvision_set(
    root: Path,
    split: str,
    options: LoadOptions = DEFAULT_OPTIONS,
    /,
    *,
    name: str,
    subset: str | None = None,
    path: Path | None = None,
    resize: Size | None = None,
) -> tuple[Images, Labels, About]:
    """Any classification set of torchvision's, from `path` or --data-dir, or downloaded once.

    `subset` is the `split` of a set that has `train` too, such as EMNIST's `balanced`.
    """
    from torchvision import datasets

    known = {fold(own).replace("_", ""): own for own in datasets.__all__ if own[0].isupper()}
    if (found := known.get(fold(name).replace("_", ""))) is None:
        raise BadInput(unknown("torchvision set", name, [*known.values()]))
    name, cache = found, user_cache_path("capsbench") / "torchvision"
    loaders = {
        own: _loader(getattr(datasets, name), own, subset) for own in ("train", "test", split)
    }
    files, credit = KNOWN.get(name, (f"the files that torchvision.datasets.{name} lists", ""))
    where = f"Put {files} in {cache}, or in any folder that you pass as --data-dir or `path`."
    for folder in [path] if path else [root, cache]:
        try:
            items, part = loaders[split](str(folder))
        except (RuntimeError, OSError):
            continue
        except (ValueError, TypeError) as error:
            raise BadInput(f"torchvision's {name}: {error}") from None
        images, labels = _arrays(items, name, split, resize, options)
        notes = (
            [f"There is no test split, so '{part}' is the test set."]
            if split == "test" and part != split
            else []
        )
        about = About(class_names(items), "image", credit, "first", (*notes,), resize is not None)
        return images, labels, about
    problem = f"{name} is not in {path or root}, or is damaged there. {where}"
    if path:
        raise BadInput(problem)
    download = partial(_download, name, list(loaders.values()), cache, where)
    raise NotOnDisk(problem, name, cache, download)


def _loader(kind: type, split: str, subset: str | None) -> Loader:
    """Make a loader for one split. Some sets take `train`, some `split`, and EMNIST both."""
    takes = {
        option
        for ancestor in kind.__mro__
        for option in inspect.signature(ancestor.__init__).parameters  # type: ignore[misc]
    }
    if "train" not in takes and ("split" not in takes or subset):
        problem = "has no `subset`" if "split" in takes else "has no training and test split"
        raise BadInput(f"torchvision's {kind.__name__} {problem}.")
    if "train" not in takes:
        return partial(_first_accepted, kind, _ALIASES[SPLIT_NAMES[split]])
    if ("split" in takes) != bool(subset):
        choices = ", ".join(getattr(kind, "splits", ()))
        problem = f"needs a `subset`: {choices}" if "split" in takes else "has no `subset`"
        raise BadInput(f"torchvision's {kind.__name__} {problem}.")
    load = partial(kind, train=split == "train", **({"split": fold(subset)} if subset else {}))
    return lambda root, **options: (load(root, **options), split)


def _first_accepted(
    kind: type, names: tuple[str, ...], root: str, **options: Any
) -> tuple[Any, str]:
    try:
        return kind(root, split=names[0], **options), names[0]
    except ValueError as error:  # a set checks this argument before it touches a file
        if len(names) == 1 or "argument split" not in str(error):
            raise
    return _first_accepted(kind, names[1:], root, **options)


def _download(name: str, loaders: list[Loader], cache: Path, where: str) -> None:
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / ".lock"):
            for load in loaders:
                load(str(cache), download=True)
    except Exception as error:  # each set fails in its own way
        cause = " ".join(str(error).split())
        raise BadInput(f"{name} could not be downloaded ({cause}). {where}") from None


def _arrays(
    items: Any, name: str, split: str, size: Size | None, options: LoadOptions
) -> tuple[Images, Labels]:
    def pair(row: int) -> tuple[Images, int]:
        item = items[row]
        if len(item) != 2 or not hasattr(item[0], "mode") or not hasattr(item[1], "__int__"):
            raise BadInput(f"torchvision's {name} is no set of images with one class each.")
        # EMNIST's files, and so torchvision, have rows and columns swapped.
        image = np.atleast_3d(item[0]).transpose((2, 1, 0) if name == "EMNIST" else (2, 0, 1))
        return resized(image, size) if size else image, int(item[1])

    shape = len(items), *pair(0)[0].shape
    options.check_memory(name, split, shape, "Make them smaller with `resize`.")
    images, labels = np.empty(shape, np.uint8), np.empty(len(items), np.int64)
    for row in range(len(items)):
        image, labels[row] = pair(row)
        if image.shape != shape[1:]:
            raise BadInput(f"{name}: the images have mixed sizes. Give them one with `resize`.")
        images[row] = image
    return images, labels


def class_names(items: Any) -> tuple[str, ...]:
    """Shorten MNIST's `0 - zero`, and take the first of ImageNet's names for a class."""
    names = (own[0] if isinstance(own, tuple) else own for own in getattr(items, "classes", ()))
    return tuple(str(name).partition(" - ")[0] for name in names)

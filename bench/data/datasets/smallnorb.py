"""smallNORB, from its six files of binary matrices."""

import gzip
import zlib
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.data import options
from bench.data.dataset import About
from bench.data.prepare.pixels import Images, Labels, Size, resized
from bench.errors import BadInput
from bench.fields import Count

STEMS = {
    "train": "smallnorb-5x46789x9x18x6x2x96x96-training",
    "test": "smallnorb-5x01235x9x18x6x2x96x96-testing",
}
KINDS = {0x1E3D4C55: "u1", 0x1E3D4C54: "<i4"}  # by magic number
CLASSES = ("animal", "human", "airplane", "truck", "car")
CREDIT = "smallNORB, by LeCun, Huang and Bottou"
HOME = "https://cs.nyu.edu/~ylclab/data/norb-v1.0-small/"


def smallnorb(
    root: Path,
    split: str,
    *,
    path: Path | None = None,
    stereo: bool = False,
    resize: Size = (48, 48),
    centre: Count | None = None,
) -> tuple[Images, Labels, About]:
    """smallNORB's photographs of 50 toys, from `path` or --data-dir; 25 of the toys are tested.

    It gives the left camera's image, or with `stereo` both as channels. `centre` keeps a square of
    that side, after `resize`. The attributes are `object`, `azimuth`, `elevation` and `lighting`.
    """
    folders = [path] if path else [root, *sorted(root.glob("*[nN][oO][rR][bB]*"))]
    stem = STEMS["test" if split == "test" else "train"]
    pairs, labels, info = (_matrix(folders, f"{stem}-{x}.mat") for x in ("dat", "cat", "info"))
    fits = pairs.ndim == 4 and (labels.shape, info.shape) == ((len(pairs),), (len(pairs), 4))
    if not fits or not np.isin(labels, range(len(CLASSES))).all():
        raise BadInput(f"{stem}: its dat, cat and info files don't belong together. Replace them.")
    if centre and centre > min(resize):
        raise BadInput(f"smallnorb: `centre: {centre}` is larger than `resize`.")
    images = np.array([resized(pair if stereo else pair[:1], resize) for pair in pairs])
    images = options.centre(images, (centre, centre)) if centre else images
    instance, elevation, azimuth, lighting = info.T
    attributes = {
        "object": [f"{CLASSES[kind]}-{n}" for kind, n in zip(labels, instance, strict=True)],
        "azimuth": 10 * azimuth,
        "elevation": 30 + 5 * elevation,
        "lighting": lighting,
    }
    about = About(CLASSES, "photograph", CREDIT, "first", resized=True, attributes=attributes)
    return images, labels.astype(np.int64), about


def _matrix(folders: list[Path], name: str) -> NDArray[Any]:
    """Read one file: a magic number, the number of axes, three sizes or more, and the values."""
    paths = (folder / (name + end) for folder in folders for end in ("", ".gz"))
    if (path := next(filter(Path.is_file, paths), None)) is None:
        raise BadInput(
            f"{name} is not in {folders[0]}. smallNORB is not downloaded: put its six files from "
            f"{HOME} there, as they are or unpacked, or name their folder with `path`."
        )
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        magic, axes = np.frombuffer(content, "<i4", 2).tolist()
        shape = np.frombuffer(content, "<i4", max(axes, 3), 8)[:axes].tolist()
        values = np.frombuffer(content, KINDS[magic], prod(shape), 8 + 4 * max(axes, 3))
        return values.reshape(shape)
    except (OSError, EOFError, zlib.error, KeyError, ValueError, OverflowError):
        raise BadInput(f"{path} is damaged, or not a file of smallNORB. Replace it.") from None

"""MNIST and Fashion-MNIST, from their four IDX files."""

import gzip
import hashlib
import zlib
from dataclasses import dataclass
from functools import partial
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from bench.data.dataset import About
from bench.data.datasets.missing import NotOnDisk
from bench.data.prepare.pixels import Images, Labels
from bench.errors import BadInput

FILES = (
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
)


@dataclass(frozen=True)
class Source:
    name: str
    torchvision_name: str  # also the name of its folder there
    md5: tuple[str, str, str, str]  # of FILES unpacked, since mirrors pack them differently
    about: About

    @property
    def cache(self) -> Path:
        return user_cache_path("capsbench") / self.name


MNIST = Source(
    "mnist",
    "MNIST",
    (
        "6bbc9ace898e44ae57da46a324031adb",
        "a25bea736e30d166cdddb491f175f624",
        "2646ac647ad5339dbf082846283269ea",
        "27ae3e4e09519cfbb04c329615203637",
    ),
    About(tuple("0123456789"), "digit", "MNIST, by LeCun, Cortes and Burges"),
)
_GARMENTS = "T-shirt/top,Trouser,Pullover,Dress,Coat,Sandal,Shirt,Sneaker,Bag,Ankle boot"
FASHION = Source(
    "fashion-mnist",
    "FashionMNIST",
    (
        "f4a8712d7a061bf5bd6d2ca38dc4d50a",
        "9018921c3c673c538a1fc5bad174d6f9",
        "8181f5470baa50b63fa0f6fddb340f0a",
        "15d484375f8d13e6eb1aabb0c3f46965",
    ),
    About(tuple(_GARMENTS.split(",")), "image", "Fashion-MNIST, by Xiao, Rasul and Vollgraf"),
)


def mnist(root: Path, split: str) -> tuple[Images, Labels, About]:
    """All 70,000 MNIST digits, from --data-dir or downloaded once."""
    return _read(MNIST, root, split)


def fashion_mnist(root: Path, split: str) -> tuple[Images, Labels, About]:
    """All 70,000 Fashion-MNIST images, from --data-dir or downloaded once."""
    return _read(FASHION, root, split)


def _stand_in(source: Source, split: str) -> tuple[Images, Labels, About]:
    """Make up as many images as the real split has. Each split marks another row."""
    labels = np.arange(60_000 if split == "train" else 10_000) % 10
    images = np.zeros((len(labels), 28, 28), np.uint8)
    images[np.arange(len(labels)), len(split), 9 + labels] = 255
    return images, labels, source.about


def download(source: Source) -> None:
    """Fetch what the cache lacks, from torchvision's mirrors. Only verified files are kept."""
    source.cache.mkdir(parents=True, exist_ok=True)
    with FileLock(source.cache / ".lock"), TemporaryDirectory(dir=source.cache) as scratch:
        for name, md5 in zip(FILES, source.md5, strict=True):
            if not (source.cache / f"{name}.gz").exists():
                _fetch(source, Path(scratch) / f"{name}.gz", md5).replace(
                    source.cache / f"{name}.gz"
                )


def _fetch(source: Source, path: Path, md5: str) -> Path:
    from torchvision import datasets

    cause = "there is no mirror"
    for mirror in getattr(datasets, source.torchvision_name).mirrors:
        path.unlink(missing_ok=True)
        try:
            datasets.utils.download_url(mirror + path.name, path.parent, path.name)
        except (OSError, RuntimeError, HTTPException) as error:
            cause = str(error)
            continue
        if _verified(path, md5) is not None:
            return path
        cause = f"{path.name} arrived with the wrong checksum"
    raise BadInput(f"{source.name} could not be downloaded ({cause}). {_where_to_put(source)}")


def _where_to_put(source: Source) -> str:
    return (
        f"Put {', '.join(FILES)} (each as it is, or .gz) in {source.cache}, "
        "or in any folder that you pass as --data-dir."
    )


def _read(source: Source, root: Path, split: str) -> tuple[Images, Labels, About]:
    first = 0 if split == "train" else 2
    images, labels = (_content(source, root, first + offset) for offset in (0, 1))
    return (
        np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28),
        np.frombuffer(labels, np.uint8, offset=8).astype(np.int64),
        source.about,
    )


def _content(source: Source, root: Path, index: int) -> bytes:
    usual = root / source.torchvision_name
    folders = [usual / "raw", usual, root / source.name, root / "raw", root, source.cache]
    stems = [FILES[index], FILES[index].replace("-idx", ".idx")]
    paths = [folder / (stem + end) for folder in folders for stem in stems for end in ("", ".gz")]
    found = [path for path in paths if path.is_file()]
    if not found:
        problem = f"{source.name} is not in {root}. {_where_to_put(source)}"
        ways = partial(download, source), partial(_stand_in, source)
        raise NotOnDisk(problem, source.name, source.cache, *ways)
    for path in found:
        if (content := _verified(path, source.md5[index])) is not None:
            return content
    raise BadInput(
        f"{found[0]} is not {source.name}'s file: its checksum differs. It is damaged, or belongs "
        "to another dataset. Replace it, or pass another --data-dir."
    )


def _verified(path: Path, md5: str) -> bytes | None:
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return None
    return content if hashlib.md5(content, usedforsecurity=False).hexdigest() == md5 else None

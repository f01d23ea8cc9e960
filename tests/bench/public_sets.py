"""Small files in the formats of public datasets."""

import gzip
import struct
from itertools import product

import numpy as np
from PIL import Image

from bench.data.datasets.idx import FILES
from bench.data.datasets.smallnorb import STEMS
from tests.bench.toy import bars

VIEWS = [(22, 90), (90, 338), (66, 27)]  # from the pole, and azimuth


def write_eth_80(top):
    """An image's red is 20 times its object's number, and its green half its azimuth."""
    for (n, kind), number in product(enumerate(["pear", "apple"], 1), [1, 2, 3, 9, 10]):
        folder = top / str(n) / str(number)
        (folder / "maps").mkdir(parents=True)
        for pole, azimuth in VIEWS:
            name = f"{kind}{number}-{pole:03}-{azimuth:03}"
            Image.new("RGB", (40, 40), (20 * number, azimuth // 2, n)).save(folder / f"{name}.png")
            Image.new("L", (40, 40)).save(folder / "maps" / f"{name}-map.png")
    return top


def norb_arrays(split):
    """dat, cat and info. The left image is brighter than the right."""
    instances = [4, 6] if split == "train" else [0, 1]
    rows = np.array(list(product(range(5), instances, [0, 8], [34], [5])), "<i4")
    pairs = np.random.RandomState(instances[0]).randint(100, size=(len(rows), 2, 96, 96))
    pairs[:, 0] += 100
    return {"dat": pairs.astype("u1"), "cat": rows[:, 0], "info": rows[:, 1:]}


def write_smallnorb(folder, packed=True):
    folder.mkdir(parents=True, exist_ok=True)
    for split, stem in STEMS.items():
        for part, array in norb_arrays(split).items():
            sizes = [*array.shape, 1, 1][: max(array.ndim, 3)]
            magic = 0x1E3D4C55 if part == "dat" else 0x1E3D4C54
            content = np.array([magic, array.ndim, *sizes], "<i4").tobytes() + array.tobytes()
            name = f"{stem}-{part}.mat" + ".gz" * packed
            (folder / name).write_bytes(gzip.compress(content, 1) if packed else content)
    return folder


def idx_contents():
    contents = []
    for images, labels in (bars(40, 0, (28, 28)), bars(12, 1, (28, 28))):
        contents.append(struct.pack(">4i", 0x803, *images.shape) + images.tobytes())
        contents.append(struct.pack(">2i", 0x801, len(labels)) + labels.astype("u1").tobytes())
    return contents


def write_mnist(root):
    (root / "MNIST" / "raw").mkdir(parents=True)
    for name, content in zip(FILES, idx_contents(), strict=True):
        (root / "MNIST" / "raw" / name).write_bytes(content)
    return root

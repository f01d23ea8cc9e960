"""Peak memory of loading a dataset, against its bytes, at MNIST's size and ten times it.

python -m benchmarks.dataset_memory [npz npz-int64 npz-float64 csv folder]    # Linux only
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from bench.data.datasets.csv import csv
from bench.data.datasets.folder import folder
from bench.data.datasets.mnist_5k import mnist_5k
from bench.data.datasets.npz import npz
from bench.data.options import LoadOptions
from bench.data.prepare.assemble import assemble

SPLITS = {"train": 60, "test": 10}  # repeats of 1,000 digits
DIGITS, LABELS, _ = mnist_5k(Path(), "test")


def write_npz(place: Path, times: int, dtype: str = "uint8") -> Path:
    digits = (DIGITS / 255 if "float" in dtype else DIGITS).astype(dtype)
    arrays = {}
    for split, repeats in SPLITS.items():
        arrays[f"x_{split}"] = np.tile(digits, (repeats * times, 1, 1))
        arrays[f"y_{split}"] = np.tile(LABELS, repeats * times)
    np.savez(place / "d.npz", **arrays)
    return place / "d.npz"


def write_csv(place: Path, times: int) -> Path:
    rows = np.column_stack([LABELS, DIGITS.reshape(len(DIGITS), -1)])
    text = "".join(",".join(map(str, row)) + "\n" for row in rows.tolist())
    with (place / "d.csv").open("w") as file:
        print("label", *(f"pixel{n}" for n in range(784)), sep=",", file=file)
        file.writelines([text] * (sum(SPLITS.values()) * times))
    return place / "d.csv"


def write_folder(place: Path, times: int) -> Path:
    """Always 70,000 files, of `times` the area: ten times as many would take too long."""
    side = round(28 * times**0.5)
    for n, (digit, label) in enumerate(zip(DIGITS, LABELS, strict=True)):
        Image.fromarray(digit).resize((side, side)).save(original := place / f"{n}.png")
        for split, repeats in SPLITS.items():
            (own := place / split / str(label)).mkdir(parents=True, exist_ok=True)
            for repeat in range(repeats):
                (own / f"{n}-{repeat}.png").hardlink_to(original)
    return place


CASES = {
    "npz": (write_npz, npz),
    "npz-int64": (partial(write_npz, dtype="int64"), npz),
    "npz-float64": (partial(write_npz, dtype="float64"), npz),
    "csv": (write_csv, csv),
    "folder": (write_folder, folder),
}


def status(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def load(case: str, path: Path) -> tuple[int, int]:
    """The bytes of the loaded images, and how far loading raised this process's peak."""
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak of the imports
    before = status("VmRSS")
    data = assemble(case, partial(CASES[case][1], path, path=path), LoadOptions())
    held = sum(split.images.nbytes for split in (data.train, data.validation, data.test))
    return held, status("VmHWM") - before


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        for times in (1, 10):
            fresh = ProcessPoolExecutor(1, get_context("spawn"))
            with TemporaryDirectory() as scratch, fresh:
                held, peak = fresh.submit(load, case, CASES[case][0](Path(scratch), times)).result()
            print(
                f"{case:12} ×{times:<2} {held / 1e6:6,.0f} MB of images, "
                f"peak {peak / 1e6:6,.0f} MB: {peak / held:.2f} times",
                flush=True,
            )

"""ETH-80: photographs of ten objects in each of eight classes, from 41 views each."""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np

from bench.data.dataset import About
from bench.data.datasets.folder import read_files
from bench.data.datasets.image_files import header_of
from bench.data.prepare.labels import Given
from bench.data.prepare.pixels import Images, Size
from bench.errors import BadInput

NAME = re.compile(r"([a-z]+)(\d+)-(\d{3})-(\d{3})\.png")  # class, object, from the pole, azimuth
TESTED = 3  # objects of each class: those with the highest numbers
CREDIT = "ETH-80, by Leibe and Schiele"


def eth_80(
    root: Path, split: str, *, path: Path | None = None, resize: Size = (32, 32)
) -> tuple[Images, Given, About]:
    """ETH-80's photographs, from `path` or --data-dir. Three objects of each class are tested.

    Their attributes are `object`, `azimuth` and `elevation`.
    """
    files = _files(root, path)
    views = {file: found.groups() for file in files if (found := NAME.fullmatch(file.name.lower()))}
    numbers: dict[str, set[int]] = {}
    for kind, number, *_ in views.values():
        numbers.setdefault(kind, set()).add(int(number))
    if few := [kind for kind, own in numbers.items() if len(own) <= TESTED]:
        raise BadInput(
            f"ETH-80 has ten objects in each class, but '{few[0]}' has {TESTED} or fewer."
        )
    views = {
        file: view
        for file, view in views.items()
        if (int(view[1]) in sorted(numbers[view[0]])[-TESTED:]) == (split == "test")
    }
    kinds, objects, from_pole, azimuths = map(np.array, zip(*views.values(), strict=True))
    attributes = {
        "object": np.char.add(kinds, objects),
        "azimuth": azimuths.astype(int),
        "elevation": 90 - from_pole.astype(int),
    }
    stamped = tuple((file, file.stat().st_mtime_ns) for file in views)
    about = About((), "photograph", CREDIT, "first", resized=True, attributes=attributes)
    return _decoded(stamped, split, resize), kinds, about


def _files(root: Path, path: Path | None) -> list[Path]:
    """Find the images, in folders by class and object or by object alone."""
    for top in [path] if path else [*sorted(root.glob("[eE][tT][hH]*80*")), root]:
        found = (file for depth in ("*/*", "*/*/*") for file in top.glob(depth))
        if files := [file for file in found if NAME.fullmatch(file.name.lower())]:
            return sorted(files, key=lambda file: file.name.lower())
    raise BadInput(
        f"ETH-80 is not in {path or root}. It is not downloaded: put its folders, with files such "
        "as 1/1/apple1-022-090.png, in ETH-80 inside --data-dir, or name their place with `path`."
    )


@lru_cache(maxsize=2)  # each regime reads it
def _decoded(files: tuple[tuple[Path, int], ...], split: str, size: Size) -> Images:
    headers = [header for file, _ in files if (header := header_of(str(file)))]
    return read_files(headers, headers, split, size, None)[0]

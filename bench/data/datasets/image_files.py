"""Read image files as arrays of bytes. Pillow decides what is an image."""

import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps

from bench.data.prepare.depth import Range, Spread, to_bytes
from bench.data.prepare.pixels import Images
from bench.errors import BadInput

_ONLY_RECOGNISED = ("BUFR", "GRIB", "HDF5", "MPEG", "EPS", "WMF")  # Pillow can't decode them itself
_OTHER_BYTE = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}


@dataclass(frozen=True, slots=True)
class Header:
    """What is known of an image file without decoding it."""

    path: str
    area: int  # in pixels
    base: str  # "L", "RGB", or "P" for a palette
    depth: str  # "8", "16", "I" for other integers, or "F"
    frames: bool  # whether it has more than one


def header_of(path: str) -> Header | None:
    """Read a file's header. Return None if it is no image, unless its name says that it is."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe would block
            return None
        with _opened(path) as image:
            if image.format in _ONLY_RECOGNISED:
                return None
            frames = getattr(image, "is_animated", False) and image.format != "MPO"
            base = "P" if image.mode == "PA" else Image.getmodebase(image.mode)
            return Header(path, image.width * image.height, base, _depth(image), frames)
    except BadInput:
        named = Image.registered_extensions().get(Path(path).suffix.lower())
        if named in Image.OPEN and named not in _ONLY_RECOGNISED:
            raise
        return None


def is_grey(file: Header) -> bool:
    if file.base != "P":
        return file.base == "L"
    pixels = _values(file, grey=False)
    return bool((pixels == pixels[..., :1]).all())


def ranges(files: Sequence[Header], given: Range | None) -> dict[str, Range]:
    """Find black and white for each bit depth that needs scaling, from all its files together.

    `given` is for the files of more than 8 bits, or for all if there are none.
    """
    depths = {file.depth for file in files}
    found = {}
    for depth in sorted(depths - {"8"} or (depths if given else ())):
        spreads = {
            file.path: Spread.of(_values(file, grey=False), file.path)
            for file in files
            if file.depth == depth
        }
        whole = reduce(or_, spreads.values())
        below = whole.low < (given[0] if given else 0)
        worst = max(spreads, key=lambda p: -spreads[p].low if below else spreads[p].high)
        found[depth] = whole.settle(worst, given, bytes_too=depth == "I")
    return found


def pixels_of(file: Header, grey: bool, ends: Range | None) -> Images:
    """Decode a file to `[1, H, W]` or `[3, H, W]` bytes."""
    values = _values(file, grey)
    shown = np.atleast_3d(to_bytes(values, ends) if ends else values).transpose(2, 0, 1)
    return shown if grey else np.broadcast_to(shown, (3, *shown.shape[1:]))


@contextmanager
def _opened(path: str) -> Iterator[ImageFile.ImageFile]:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            yield image
    except Exception as error:  # damage comes as OSError, SyntaxError, ValueError and others
        raise BadInput(
            f"{path}: not a readable image ({error}). Replace the file, or remove it."
        ) from None


def _depth(image: ImageFile.ImageFile) -> str:
    sixteen = image.mode == "I" and image.format in ("PNG", "PPM")
    if sixteen or image.mode.startswith("I;16") or _wide_colour(image):
        return "16"
    return image.mode if image.mode in ("I", "F") else "8"


def _values(file: Header, grey: bool) -> NDArray[Any]:
    """Decode a file to `[H, W]` or `[H, W, 3]`, at the file's own depth."""
    with _opened(file.path) as opened:
        wide = _wide_colour(opened)
        image = ImageOps.exif_transpose(opened)
        if file.depth != "8" and not wide:
            return np.asarray(image)
        if image.has_transparency_data:  # as a viewer shows it; black ink on nothing would vanish
            white = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(white, image.convert("RGBA"))
        values = np.asarray(image.convert("L" if grey else "RGB"))
    return values.astype(np.uint16) << 8 | _low_bytes(file.path) if wide else values


def _raw_mode(tile: Any) -> str:
    return str(tile[3][0] if isinstance(tile[3], tuple) and tile[3] else tile[3])


def _wide_colour(image: ImageFile.ImageFile) -> bool:
    modes = [_raw_mode(tile) for tile in image.tile or ()]
    return bool(modes) and all(mode[:-1] in ("RGB;16", "RGBA;16") for mode in modes)


def _low_bytes(path: str) -> NDArray[np.uint8]:
    """Read the low bytes of 16-bit colour, which Pillow drops, by swapping the byte order."""

    def swapped(tile: Any) -> Any:
        mode = _raw_mode(tile)[:-1] + _OTHER_BYTE[_raw_mode(tile)[-1]]
        return tile._replace(args=(mode, *tile[3][1:]) if isinstance(tile[3], tuple) else mode)

    with _opened(path) as image:
        image.tile = [swapped(tile) for tile in image.tile]
        return np.asarray(ImageOps.exif_transpose(image))[..., :3]

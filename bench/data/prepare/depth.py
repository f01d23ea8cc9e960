"""Decide which pixel values are black and white. A doubtful range is refused, never guessed."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, prod
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

from bench.errors import BadInput

ROUNDING = 1e-3  # of the range: how far a float may stray beyond it. A byte's step is 4e-3
BLOCK = 2**18  # values that are converted at a time
UNIT, BYTE, WORD = (0, 1), (0, 255), (0, 65535)


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        raise ValueError("expected [black, white], with black the lower")
    return ends


_End = Annotated[float, Field(ge=-1e30, le=1e30)]
Range = Annotated[tuple[_End, _End], AfterValidator(_rising)]


def blocks(shape: tuple[int, ...]) -> Iterator[slice]:
    """Divide an array into runs of rows that are small enough to copy freely."""
    step = max(BLOCK // max(prod(shape[1:]), 1), 1)
    return (slice(start, start + step) for start in range(0, shape[0], step))


@dataclass(frozen=True)
class Spread:
    """The values that some pixels take."""

    low: float
    high: float
    whole: bool
    dtype: np.dtype[Any]

    @staticmethod
    def of(pixels: NDArray[Any], where: str) -> "Spread":
        low, high = float(pixels.min()), float(pixels.max())
        if not np.isfinite([low, high]).all():
            first = pixels.argmin() if low == -np.inf else pixels.argmax()  # either finds a NaN
            place = [int(n) for n in np.unravel_index(first, pixels.shape)]
            found = "NaN" if np.isnan(low) else "infinite"
            raise BadInput(f"{where}: the pixel at {place} is {found}. Give it a value.")
        parts = (pixels[rows] for rows in blocks(pixels.shape))
        whole = pixels.dtype.kind != "f" or all((part == part.round()).all() for part in parts)
        return Spread(low, high, whole, pixels.dtype)

    def __or__(self, other: "Spread") -> "Spread":
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Spread(low, high, self.whole and other.whole, self.dtype)

    def within(self, ends: Range) -> bool:
        slack = 0 if self.whole else ROUNDING * (ends[1] - ends[0])
        return ends[0] - slack <= self.low and self.high <= ends[1] + slack

    def fills(self, ends: Range) -> bool:
        """Whether these are whole numbers that need the top bit, so that no lesser depth fits."""
        return self.whole and self.within(ends) and self.high > ends[1] / 2

    def settle(self, where: str, given: Range | None, *, bytes_too: bool = True) -> Range:
        """Return black and white: as `given`, or from the values if they leave no doubt.

        `bytes_too` takes any integers up to 255 as bytes, whatever their type.
        """
        runs = f"the pixels run from {self.low:.8g} to {self.high:.8g}"
        if given is not None:
            if self.within(given):
                return given
            raise BadInput(f"{where}: {runs}, outside `range: [{given[0]:g}, {given[1]:g}]`.")
        floats = self.dtype.kind == "f"
        if (floats or bytes_too) and self.within(UNIT):
            return UNIT
        if self.fills(BYTE) if floats else bytes_too and self.within(BYTE):
            return BYTE
        if not floats and self.fills(WORD):
            return WORD
        rule = "floats must lie in [0, 1] or be bytes, but" if floats else "the depth is unclear:"
        raise BadInput(
            f"{where}: {rule} {runs}. Say which values are black and white with `range`, "
            f"such as `range: {self._likely()}`."
        )

    def _likely(self) -> str:
        if self.low >= 0:
            return f"[0, {2 ** max(ceil(self.high), 1).bit_length() - 1}]"
        return "[-1, 1]" if self.within((-1, 1)) else f"[{self.low:.8g}, {self.high:.8g}]"


def to_unit(pixels: NDArray[Any], ends: Range) -> NDArray[np.float32]:
    shares = (pixels.astype(np.float64) - ends[0]) / (ends[1] - ends[0])
    return shares.clip(0, 1).astype(np.float32)


def to_bytes(pixels: NDArray[Any], ends: Range) -> NDArray[np.uint8]:
    """Convert to bytes. Deeper integers keep their top bits, and other values are rounded."""
    above, span = pixels.astype(np.float64) - ends[0], ends[1] - ends[0]
    binned = pixels.dtype.kind != "f" and span > 255
    shades = above * 256 // (span + 1) if binned else (above * 255 / span).round()
    return np.asarray(shades.clip(0, 255), np.uint8)


def edge_shade(images: NDArray[Any]) -> float:
    """Return the mean shade, 0 to 1, of the top and bottom rows of some `[N, C, H, W]` images."""
    edges = images[:: max(len(images) // 100, 1)][:, :, [0, -1]]
    return round(float(edges.mean()) / (255 if images.dtype == np.uint8 else 1), 3)

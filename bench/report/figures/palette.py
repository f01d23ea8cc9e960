"""One colour, marker and dash for each model, so that no figure depends on colour alone."""

from collections.abc import Iterable
from colorsys import hls_to_rgb, rgb_to_hls
from dataclasses import dataclass
from itertools import chain, count

from matplotlib.colors import to_hex, to_rgb

INK, MUTED, GRID, SHADE, PAPER = "#1b1f24", "#69717c", "#e2e5e9", "#e9edf2", "#ffffff"
_DARK = {INK: "#e6e9ed", MUTED: "#9ca5b1", GRID: "#323943", SHADE: "#272e38", PAPER: "#14181d"}
_DIMMEST = 0.25  # luminance: a contrast of more than 4.5 to 1 with a dark page

# Okabe and Ito's colours less yellow and black, then more from Paul Tol's schemes.
_COLOURS = [
    *("#0072b2", "#56b4e9", "#d55e00", "#e69f00", "#cc79a7", "#009e73"),
    *("#332288", "#999933", "#882255", "#44aa99", "#aa4499", "#117733", "#661100", "#ee3377"),
]
_MARKERS = "osD^vPX<>hp"
_DASHES = [(), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2)]
# The models that most suites share look the same in all of them: capsules blue, CNNs warm.
_REGULARS = ["capsnet", "uniform", "cnn", "cnn-global", "cnn-margin"]
_REGULARS_DASHES = [0, 1, 0, 1, 2]


@dataclass(frozen=True)
class Pen:
    """How a line and its markers look."""

    colour: str
    marker: str = ""
    dash: tuple[float, ...] = ()
    width: float = 1.3  # of the line, in points; 0 for none
    hollow: bool = False
    opacity: float = 1


def pens(models: Iterable[str]) -> dict[str, Pen]:
    """Give each model its pen."""
    names = list(models)
    reserved = {name: place for place, name in enumerate(_REGULARS) if name in names}
    spare = [*range(len(_REGULARS), len(_COLOURS)), *range(len(_REGULARS))]
    free = (p for p in chain(spare, count(len(_COLOURS))) if p not in reserved.values())
    return {name: _pen(reserved[name] if name in reserved else next(free)) for name in names}


def dark_colours() -> dict[str, str]:
    """Map each colour of the figures to the one that replaces it on a dark page."""
    return _DARK | {colour: _lightened(colour) for colour in _COLOURS}


def _pen(place: int) -> Pen:
    dash = _REGULARS_DASHES[place] if place < len(_REGULARS) else place % len(_DASHES)
    return Pen(_COLOURS[place % len(_COLOURS)], _MARKERS[place % len(_MARKERS)], _DASHES[dash])


def _lightened(colour: str) -> str:
    hue, lightness, saturation = rgb_to_hls(*to_rgb(colour))
    lighter = (hls_to_rgb(hue, x / 100, 0.9 * saturation) for x in count(int(22 + 80 * lightness)))
    return to_hex(next(rgb for rgb in lighter if _luminance(rgb) > _DIMMEST))


def _luminance(rgb: tuple[float, float, float]) -> float:
    return sum(weight * x**2.2 for weight, x in zip((0.2126, 0.7152, 0.0722), rgb, strict=True))

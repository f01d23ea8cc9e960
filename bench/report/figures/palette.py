"""One colour, marker and dash for each model, so that no figure depends on colour alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, count

INK, MUTED, GRID, SHADE, PAPER = "#1b1f24", "#69717c", "#e2e5e9", "#e9edf2", "#ffffff"

# Okabe and Ito's colours less yellow and black, then more from Paul Tol's schemes. Each has a
# lighter one for a dark page, with a contrast of at least 4.5 to 1.
_COLOURS = {
    "#0072b2": "#0c9ded",
    "#56b4e9": "#86c5e9",
    "#d55e00": "#f48025",
    "#e69f00": "#f4b934",
    "#cc79a7": "#d49bbb",
    "#009e73": "#0cdfa5",
    "#332288": "#8d7dd8",
    "#999933": "#bebe55",
    "#882255": "#d1669c",
    "#44aa99": "#6ebfb1",
    "#aa4499": "#bf6eb1",
    "#117733": "#24b855",
    "#661100": "#f45434",
    "#ee3377": "#eb6b99",
}
ON_A_DARK_PAGE = _COLOURS | {
    INK: "#e6e9ed",
    MUTED: "#9ca5b1",
    GRID: "#323943",
    SHADE: "#272e38",
    PAPER: "#14181d",
}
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


def _pen(place: int) -> Pen:
    dash = _REGULARS_DASHES[place] if place < len(_REGULARS) else place % len(_DASHES)
    return Pen([*_COLOURS][place % len(_COLOURS)], _MARKERS[place % len(_MARKERS)], _DASHES[dash])

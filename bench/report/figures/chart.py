"""What a figure is before it is drawn: panels on a fixed grid, and a legend.

The grid is set in inches, not found by a layout engine. That is several times faster, and it lets
the page cut a figure into its panels and reflow them on a narrow screen.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from textwrap import wrap
from unicodedata import east_asian_width

from matplotlib.axes import Axes

from bench.report.escape import one_line
from bench.report.figures.palette import MUTED, SHADE, Pen

FONT_SIZE = 8
PAGE_WIDTH = 6.9  # inches: the text of a two-column paper
MOST_PANELS = 9

Panel = Callable[[Axes], None]
Key = tuple[str, Pen]

SEED_LINE: Key = ("one seed", Pen(MUTED, width=0.5))
SEED_DOT: Key = ("one seed", Pen(MUTED, ".", width=0))
BAND: Key = ("95% interval", Pen(MUTED, width=7, opacity=0.25))
BAR: Key = ("mean, 95% interval", Pen(MUTED, "o"))
SEEN: Key = ("seen in training", Pen(SHADE, width=9))
CHANCE: Key = ("chance", Pen(MUTED, dash=(1, 2), width=0.8))


@dataclass(frozen=True)
class Tile:
    """The size of one panel, and the margins inside it around the axes, in inches."""

    width: float
    height: float
    left: float = 0.64  # room for a tick such as 100.00, and the label
    right: float = 0.12
    top: float = 0.24
    bottom: float = 0.44


@dataclass(frozen=True, eq=False)
class Chart:
    name: str
    title: str
    caption: str
    tile: Tile
    panels: Sequence[Panel]
    keys: Sequence[Key] = ()
    footnote: str = ""  # what an exported figure must say, since it leaves its caption behind

    @property
    def columns(self) -> int:
        return max(1, min(len(self.panels), int(PAGE_WIDTH / self.tile.width + 0.01)))

    @property
    def rows(self) -> int:
        return -(-len(self.panels) // self.columns)

    def corner(self, place: int) -> tuple[float, float]:
        """Of a panel, in inches right and down from the first."""
        row, column = divmod(place, self.columns)
        return column * self.tile.width, row * self.tile.height


def plot_tile(panels: int) -> Tile:
    """For plots of y against x: one large, two across, or three across."""
    tiles = {1: Tile(4.2, 2.7), 2: Tile(PAGE_WIDTH / 2, 2.4), 4: Tile(2.7, 2.2)}
    return tiles.get(panels, Tile(PAGE_WIDTH / 3, 2.1))


def short(text: str, most: int = 30) -> str:
    """Names that differ often do so at the end, so a long one loses its middle."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2 - 1) :]}"


def inches(texts: Iterable[str]) -> float:
    """The width of the longest line, slightly overestimated, without loading a font."""
    lines = (line for text in texts for line in text.split("\n"))
    return max((sum(map(_ems, line)) for line in lines), default=0) * FONT_SIZE / 72


def wrapped(text: str, width: float, most_lines: int = 2) -> str:
    """`text` on lines of at most `width` inches, cut short if it needs more of them."""
    lines = ""
    for letters in range(int(width / inches(["i"])) + 4, 3, -1):
        lines = "\n".join(wrap(one_line(text), letters, max_lines=most_lines, placeholder="…"))
        if inches([lines]) <= width:
            break
    return lines


@cache
def _ems(character: str) -> float:
    if east_asian_width(character) in "WF":
        return 1.15  # of the box that stands in for it where no font has it
    if character in "mwMW@%…":
        return 1
    if character in " iljtfrI.,:;()[]-/|'":
        return 0.37
    return 0.62 if character.islower() or character.isdigit() else 0.78

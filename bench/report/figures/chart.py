"""What a figure is before it is drawn: panels on a fixed grid, and a legend.

The grid is set in inches, not found by a layout engine. That is several times faster, and it lets
the page cut a figure into its panels and reflow them on a narrow screen.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes

from bench.report.figures.palette import MUTED, SHADE, Pen
from bench.report.wording import meanings
from bench.store.metrics import MetricInfo

PAGE_WIDTH = 6.9  # inches: the text of a two-column paper
COLUMN = PAGE_WIDTH / 2  # a panel any wider has text too small for a phone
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
    tiles: Tile | Sequence[Tile]  # one for all the panels, or one each, of equal width
    panels: Sequence[Panel]
    keys: Sequence[Key] = ()
    footnote: str = ""  # what an exported figure must say, since it leaves its caption behind

    def tile(self, place: int = 0) -> Tile:
        return self.tiles if isinstance(self.tiles, Tile) else self.tiles[place]

    @property
    def columns(self) -> int:
        return max(1, min(len(self.panels), int(PAGE_WIDTH / self.tile().width + 0.01)))

    @property
    def row_heights(self) -> list[float]:
        heights = [self.tile(place).height for place in range(len(self.panels))]
        return [max(heights[at : at + self.columns]) for at in range(0, len(heights), self.columns)]

    def corner(self, place: int) -> tuple[float, float]:
        """Of a panel, in inches right and down from the first."""
        row, column = divmod(place, self.columns)
        return column * self.tile().width, sum(self.row_heights[:row])


def plot_tile(panels: int) -> Tile:
    """For plots of y against x: two across, or three."""
    tiles = {1: Tile(COLUMN, 2.4), 2: Tile(COLUMN, 2.4), 4: Tile(2.7, 2.2)}
    return tiles.get(panels, Tile(PAGE_WIDTH / 3, 2.1))


def footnote(metrics: Iterable[MetricInfo]) -> str:
    """What the metrics mean, but for the one that needs no explaining."""
    return meanings(metric for metric in metrics if not metric.primary)


def label_rows(label: str) -> float:
    """The height of a labelled row, where one with a single line has 1."""
    return 0.2 + 0.8 * max(len(label.splitlines()), 1)

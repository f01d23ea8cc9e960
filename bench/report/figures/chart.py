"""What a figure is before it is drawn: panels on a fixed grid, and a legend.

The grid is set in inches, not found by a layout engine. That is several times faster, and it lets
the page cut a figure into its panels and reflow them on a narrow screen.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from matplotlib.axes import Axes

from bench.report.figures.palette import Pen
from bench.report.wording import meanings
from bench.store.metrics import MetricInfo

PAGE_WIDTH = 6.9  # inches: the text of a two-column paper
COLUMN = PAGE_WIDTH / 2  # a panel any wider has text too small for a phone
LINE = 0.14  # inches for a line of text


@dataclass(frozen=True)
class Tile:
    """The size of one panel, and the margins inside it around the axes, in inches."""

    width: float
    height: float
    left: float = 0.64  # room for a tick such as 100.00, and the label
    right: float = 0.12
    top: float = 0.24
    bottom: float = 0.44


class Panel(Protocol):
    def draw(self, axes: Axes, tile: Tile) -> None: ...


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure. It is also a block of the report, and its files are called `name`."""

    name: str
    title: str
    caption: str
    panels: Sequence[Panel]
    tiles: Sequence[Tile]  # one for each panel, all of one width
    legend: Sequence[tuple[str, Pen]] = ()
    footnote: str = ""  # what an exported figure must say, since it leaves its caption behind
    colours: int = 48  # in its PNG. Small dots among grey images need more to keep their own


def footnote(metrics: Iterable[MetricInfo]) -> str:
    """Define the metrics, except the primary one, which needs no explaining."""
    return meanings(metric for metric in metrics if not metric.primary)

"""Draw a chart as a PDF, a PNG and an SVG, with the same bytes every time."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO, StringIO
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from bench.report.figures.chart import FONT_SIZE, Chart, inches, wrapped
from bench.report.figures.fonts import font_settings
from bench.report.figures.marks import style
from bench.report.figures.palette import GRID, INK, MUTED

DPI = 170
_LINE = 0.165  # inches for a line of the title or the legend
_SMALLEST = 3.3  # inches: one column of a paper

_STYLE: dict[str, Any] = {
    "font.size": FONT_SIZE,
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "text.color": INK,
    "axes.titlesize": FONT_SIZE,
    "axes.titlelocation": "left",
    "axes.titlepad": 4,
    "axes.labelcolor": INK,
    "axes.labelpad": 3,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    "xtick.labelcolor": INK,
    "xtick.color": MUTED,
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "xtick.major.pad": 2.5,
    "ytick.labelcolor": INK,
    "ytick.left": False,
    "ytick.major.pad": 0,
    "image.composite_image": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "capsbench",
    "pdf.compression": 9,
}


@dataclass(frozen=True)
class Drawn:
    pdf: bytes
    png: bytes
    svg: str  # the panels alone: the page sets the title and the legend itself
    origin: tuple[float, float]  # of the first panel, in inches from the top left


@contextmanager
def studio(text: str) -> Iterator[None]:
    """Our style, whatever the user's matplotlibrc says, with fonts for the scripts in `text`."""
    settings = _STYLE | font_settings(text)
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def draw(chart: Chart) -> Drawn:
    """Call inside `studio`."""
    tile = chart.tile
    width = max(chart.columns * tile.width, _SMALLEST)
    title = wrapped(chart.title, (width - 0.15) * FONT_SIZE / (FONT_SIZE + 1), 3)
    key_rows = _legend_rows([label for label, _ in chart.keys], width)
    left, top = (width - chart.columns * tile.width) / 2, 0.08 + _LINE * (title.count("\n") + 1)
    footnote = wrapped(chart.footnote, width - 0.2, 12)
    foot = len(footnote.splitlines()) * 0.135 + 0.05 * bool(footnote and chart.keys)
    height = top + chart.rows * tile.height + key_rows * _LINE + foot + 0.1

    figure = Figure((width, height), dpi=DPI)
    for place, panel in enumerate(chart.panels):
        x, y = chart.corner(place)
        corner = (left + x + tile.left, height - top - y - tile.height + tile.bottom)
        size = (tile.width - tile.left - tile.right, tile.height - tile.top - tile.bottom)
        box = np.divide([*corner, *size], [width, height] * 2)
        panel(figure.add_axes((box[0], box[1], box[2], box[3])))
    trimmings: list[Artist] = [
        figure.text(0.06 / width, 1 - 0.06 / height, title, va="top", size=FONT_SIZE + 1),
        figure.text(0.06 / width, 0.04 / height, footnote, va="bottom", color=MUTED),
    ]
    if chart.keys:
        trimmings.append(_legend(figure, chart, -(-len(chart.keys) // key_rows), foot / height))

    png, pdf, svg = _png(figure), BytesIO(), StringIO()
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    for trimming in trimmings:
        trimming.set_visible(False)
    figure.savefig(svg, format="svg", metadata={"Date": None}, transparent=True)
    return Drawn(pdf.getvalue(), png, svg.getvalue(), (left, top))


def _legend_rows(labels: list[str], width: float) -> int:
    """The fewest that fit, as matplotlib fills the columns in turn and as evenly as it can."""
    for columns in range(len(labels), 0, -1):
        parts = np.array_split(np.array(labels, dtype=object), columns)
        rows = len(parts[0])
        fewest_columns = columns == -(-len(labels) // rows)
        if fewest_columns and sum(inches(part) + 0.42 for part in parts) <= width:
            return rows
    return len(labels)


def _legend(figure: Figure, chart: Chart, columns: int, bottom: float) -> Artist:
    legend = figure.legend(
        [Line2D([], [], **style(pen)) for _, pen in chart.keys],
        ["key"] * len(chart.keys),
        loc="lower center",
        bbox_to_anchor=(0.5, bottom),
        ncols=columns,
        frameon=False,
        borderaxespad=0.1,
        columnspacing=1.1,
        handlelength=2.1,
        handletextpad=0.5,
        labelspacing=0.4,
    )
    # Set afterwards, as matplotlib drops a label that starts with an underscore.
    for text, (label, _) in zip(legend.get_texts(), chart.keys, strict=True):
        text.set_text(label)
    return legend


def _png(figure: Figure) -> bytes:
    """With a palette, which takes a third of the space of full colour."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    pixels = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
    image = Image.fromarray(pixels).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE)
    palette = np.array(image.getpalette()).reshape(-1, 3)
    palette[palette.min(axis=1) >= 252] = 255  # the octree averages white with its neighbours
    image.putpalette(palette.astype(np.uint8).tobytes())
    file = BytesIO()
    image.save(file, format="png", dpi=(DPI, DPI))
    return file.getvalue()

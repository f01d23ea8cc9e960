"""Draw a chart as a PDF, a PNG and an SVG, with the same bytes every time."""

import logging
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO, StringIO
from math import ceil
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from PIL import Image

from bench.report.figures.chart import PAGE_WIDTH, Chart
from bench.report.figures.fonts import FONT_SIZE, OTHER_CJK, families, inches, wrapped
from bench.report.figures.marks import style
from bench.report.figures.palette import GRID, INK, MUTED

DPI = 135
PICTURE_FORMATS = ("png", "pdf", "svg", "jpg", "jpeg")
_PICTURE_DPI = 200
_LINE = 0.165  # inches for a line of the title or the legend
_KEY = 0.42  # inches beside each label of the legend
_CJK_START = 0x2E80
_SMALLEST = 3.3  # inches: one column of a paper
# Ids that every figure repeats, the font, and digits finer than a screen shows.
_NOT_FOR_A_PAGE = re.compile(
    r'(?<=<g) id="[^"]*"|font-(family|size): [^;"]*;? ?| transform="rotate\(-0 [^"]*"'
    r"|(?<=\d\d\.\d)\d+|(?<=\.\d{3})\d+| \n"
)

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
    "pdf.compression": 9,
}


@dataclass(frozen=True)
class Drawn:
    """A drawn chart. A format that was not asked for is empty."""

    files: dict[str, bytes]  # by the text of their links
    svg: str  # the panels alone: the page sets the title and the legend itself
    windows: list[str]  # the view box of each panel in the SVG


class _ShownFigure(Figure):
    """A figure that a notebook can show, although pyplot does not know it."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := BytesIO(), format="png")
        return file.getvalue()


def draw(chart: Chart, formats: Collection[str]) -> Drawn:
    """Draw a chart for a report. HTML needs the SVG."""
    with _our_style(chart):
        figure, windows = _figure(chart)
        files = {
            "PDF": _pdf(figure) if "pdf" in formats else b"",
            "PNG": _png(figure, chart.colours),
        }
        return Drawn(files, _svg(figure) if "html" in formats else "", windows)


def as_figure(chart: Chart) -> Figure:
    """Draw a chart as a figure that the user can change and save."""
    with _our_style(chart):
        figure = _figure(chart)[0]
        figure.draw_without_rendering()  # its ticks are made now, and so in our style
    return figure


def as_picture(chart: Chart, kind: str) -> bytes:
    """Draw a chart as a file of its own, in full colour. `kind` is one of `PICTURE_FORMATS`."""
    with _our_style(chart), matplotlib.rc_context({"svg.fonttype": "path"}):
        figure, file = _figure(chart)[0], BytesIO()
        if kind == "pdf":
            return _pdf(figure)
        undated = {"Date": None} if kind == "svg" else None
        figure.savefig(file, format=kind, dpi=_PICTURE_DPI, metadata=undated)
        return file.getvalue()


@contextmanager
def _our_style(chart: Chart) -> Iterator[None]:
    """Draw in our style, whatever the user's matplotlibrc says."""
    for library in ("fontTools", "matplotlib.font_manager"):  # the fallback font has no bold
        logging.getLogger(library).setLevel(logging.ERROR)
    settings = _STYLE | {"font.family": families(), "svg.hashsalt": chart.name + chart.title}
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _figure(chart: Chart) -> tuple[Figure, list[str]]:
    """Lay out the title, the panels, the legend and the footnote, from top to bottom."""
    tiles = chart.tiles
    columns = max(1, min(len(tiles), int(PAGE_WIDTH / tiles[0].width + 0.01)))
    rows = [max(t.height for t in tiles[at : at + columns]) for at in range(0, len(tiles), columns)]
    width = max(columns * tiles[0].width, _SMALLEST)
    title = wrapped(chart.title, (width - 0.15) * FONT_SIZE / (FONT_SIZE + 1), 3)
    keys_across = max(1, int(width / (inches(label for label, _ in chart.legend) + _KEY)))
    legend_rows = ceil(len(chart.legend) / keys_across)
    left, top = (width - columns * tiles[0].width) / 2, 0.08 + _LINE * (title.count("\n") + 1)
    footnote = wrapped(chart.footnote, width - 0.2, 16)
    foot = len(footnote.splitlines()) * 0.135 + 0.05
    height = top + sum(rows) + legend_rows * _LINE + foot + 0.1

    figure, windows = _ShownFigure((width, height), dpi=DPI), []
    for place, (panel, tile) in enumerate(zip(chart.panels, tiles, strict=True)):
        x, y = left + place % columns * tile.width, top + sum(rows[: place // columns])
        box = (
            (x + tile.left) / width,
            (height - y - tile.height + tile.bottom) / height,
            (tile.width - tile.left - tile.right) / width,
            (tile.height - tile.top - tile.bottom) / height,
        )
        panel.draw(figure.add_axes(box), tile)
        windows.append(" ".join(f"{72 * side:.1f}" for side in (x, y, tile.width, tile.height)))
    figure.text(0.06 / width, 1 - 0.06 / height, title, va="top", size=FONT_SIZE + 1)
    figure.text(0.06 / width, 0.04 / height, footnote, va="bottom", color=MUTED)
    if chart.legend:
        _legend(figure, chart, ceil(len(chart.legend) / legend_rows), foot / height)
    return figure, windows


def _legend(figure: Figure, chart: Chart, columns: int, bottom: float) -> None:
    legend = figure.legend(
        [Line2D([], [], **style(pen)) for _, pen in chart.legend],
        ["key"] * len(chart.legend),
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
    for text, (label, _) in zip(legend.get_texts(), chart.legend, strict=True):
        text.set_text(label)


def _pdf(figure: Figure) -> bytes:
    file, fallback = BytesIO(), families()[-1]
    texts = (text.get_text() for text in figure.findobj(Text)) if fallback in OTHER_CJK else ()
    outlines = any(ord(character) >= _CJK_START for text in texts for character in text)
    with matplotlib.rc_context({"pdf.fonttype": 3 if outlines else 42}):
        figure.savefig(file, format="pdf", metadata={"CreationDate": None})
    return file.getvalue()


def _svg(figure: Figure) -> str:
    """Return what goes inside an `<svg>` of the page, which sets its font."""
    for trimming in (*figure.texts, *figure.legends):
        trimming.set_visible(False)
    file = StringIO()
    figure.savefig(file, format="svg", transparent=True)
    text = file.getvalue()
    text = text[text.index('<g id="figure_1">') : text.rindex("</svg>")]
    return re.sub(r"(<[^>]*>)(?:\n *)?", lambda tag: _NOT_FOR_A_PAGE.sub("", tag[1]), text)


def _png(figure: Figure, colours: int) -> bytes:
    """Save with a palette, which takes a third of the space of full colour."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    pixels = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
    image = Image.fromarray(pixels).convert("RGB").quantize(colours, Image.Quantize.FASTOCTREE)
    palette = np.array(image.getpalette()).reshape(-1, 3)
    palette[palette.min(axis=1) >= 252] = 255  # the octree averages white with its neighbours
    image.putpalette(palette.astype(np.uint8).tobytes())
    file = BytesIO()
    image.save(file, format="png", dpi=(DPI, DPI))
    return file.getvalue()

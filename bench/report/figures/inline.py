"""A figure as part of the page: a small SVG whose colours follow the page's theme."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
from markupsafe import Markup, escape
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from bench.report.figures.chart import Chart
from bench.report.figures.export import Drawn
from bench.report.figures.palette import PAPER, Pen, dark_colours
from bench.store.samples import Png, from_png, to_png

POINTS = 72  # in an inch; the unit of matplotlib's SVG
_PNG = "data:image/png;base64,"
_TO_ICON = Affine2D().scale(5.4, -5.4)
_COORDINATES = {"d", "x", "y", "width", "height"}


@dataclass(frozen=True)
class Inline:
    """One drawing, and a window on it for each panel."""

    id: str
    drawing: Markup
    windows: list[str]  # view boxes
    keys: list[tuple[str, Markup]]


def inline(chart: Chart, drawn: Drawn, prefix: str) -> Inline:
    """`prefix` keeps the drawing's ids and classes apart from those of the page's others."""
    windows = []
    for place in range(len(chart.panels)):
        box = [*np.add(drawn.origin, chart.corner(place)), chart.tile.width, chart.tile.height]
        windows.append(" ".join(f"{side * POINTS:.1f}" for side in box))
    keys = [(label, icon(pen)) for label, pen in chart.keys]
    return Inline(prefix, _compact(drawn.svg, prefix), windows, keys)


def theme(*, dark: bool) -> Markup:
    """The CSS variables behind `themed`."""
    pairs = dark_colours().items()
    return Markup(";".join(f"--c{light[1:]}:{other if dark else light}" for light, other in pairs))


def themed(css: str) -> str:
    known = dark_colours()
    return re.sub("#([0-9a-f]{6})", lambda m: f"var(--c{m[1]})" if m[0] in known else m[0], css)


def icon(pen: Pen, *, line: bool = True) -> Markup:
    """A legend's sample of a pen."""
    shapes = ""
    if line and pen.width:
        dash = " ".join(f"{length * pen.width:.1f}" for length in pen.dash) or "none"
        shapes += f'<path d="M-10 0H10" stroke-width="{pen.width}" stroke-dasharray="{dash}"/>'
    if pen.marker:
        marker = MarkerStyle(pen.marker)
        outline = marker.get_path().transformed(marker.get_transform() + _TO_ICON)
        corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in np.array(outline.to_polygons()[0]))
        shapes += f'<polygon points="{corners}" stroke-width="{0.9 * pen.hollow}"/>'
    fill = PAPER if pen.hollow else pen.colour
    css = themed(f"stroke:{pen.colour};fill:{fill};opacity:{pen.opacity}")
    box = "-10 -5 20 10" if line else "-4 -4 8 8"
    return Markup(
        f'<svg class="icon" viewBox="{box}" style="{css}" aria-hidden="true">{shapes}</svg>'
    )


def _without_alpha(png: Png) -> Png:
    """Matplotlib stores four channels, even for a grey image."""
    channels = from_png(png)[..., :3].transpose(2, 0, 1)
    return to_png(channels[:1] if (channels == channels[0]).all() else channels)


def _compact(svg: str, prefix: str) -> Markup:
    """Drop groups that do nothing, round coordinates, and turn repeated styles into classes."""
    ids: dict[str, str] = {}
    classes: dict[str, str] = {}

    def renamed(name: str) -> str:
        return ids.setdefault(name, f"{prefix}-{len(ids)}")

    def attribute(name: str, text: str) -> str:
        name = name.rpartition("}")[2]
        if name == "style":
            css = re.sub(r"font-family:[^;]*;?", "", text)
            name, text = "class", classes.setdefault(css, f"{prefix}s{len(classes)}")
        elif name == "id":
            text = renamed(text)
        elif name == "href" and text.startswith(_PNG):
            text = _PNG + _without_alpha(text.removeprefix(_PNG))
        elif name in ("href", "clip-path"):
            text = re.sub(r"#([\w-]+)", lambda m: "#" + renamed(m[1]), text)
        elif name in _COORDINATES or (name == "transform" and "matrix" not in text):
            text = re.sub(r"-?\d+\.\d+", lambda m: f"{float(m[0]):.1f}", text)
            text = re.sub(r"\s*([A-Za-z])\s*", r"\1", text) if name == "d" else text
        return f' {name}="{escape(" ".join(text.split()))}"'

    def element(node: ElementTree.Element) -> str:
        tag = node.tag.rpartition("}")[2]
        if tag in ("metadata", "style"):
            return ""
        inside = str(escape(node.text or "")) if tag == "text" else "".join(map(element, node))
        kept = {k: v for k, v in node.items() if (tag, k) != ("g", "id") and "rotate(-0 " not in v}
        if tag == "svg" or (tag == "g" and not kept):
            return inside
        start = tag + "".join(attribute(name, text) for name, text in kept.items())
        return f"<{start}>{inside}</{tag}>" if inside else f"<{start}/>"

    body = element(ElementTree.fromstring(svg))
    rules = "".join(f".{name}{{{themed(css)}}}" for css, name in classes.items())
    return Markup(f'<style>{rules}</style><g id="{prefix}">{body}</g>')

"""Render a page as one self-contained HTML file. The template has a macro for each block."""

from collections.abc import Mapping
from functools import cache
from itertools import groupby

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from bench.report.blocks import PAGE
from bench.report.figures.chart import Chart
from bench.report.figures.export import Drawn
from bench.report.figures.palette import ON_A_DARK_PAGE, PAPER, Pen
from bench.report.render.page import Page


def render(page: Page, drawings: Mapping[Chart, Drawn]) -> str:
    """Fill the template. Neighbouring blocks of one type are grouped, to stand side by side."""
    groups = [(kind.__name__, list(blocks)) for kind, blocks in groupby(page.blocks, type)]
    return (
        _templates()
        .get_template("page.html")
        .render(
            page=page, groups=groups, drawings=drawings, icon=_icon, dark_colours=ON_A_DARK_PAGE
        )
    )


def fragment(page: Page) -> str:
    """Render text and tables as a piece of HTML that can stand inside a notebook."""
    blocks = [(type(block).__name__, block) for block in page.blocks]
    return _templates().get_template("fragment.html").render(page=page, blocks=blocks)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("bench.report.render"),
        undefined=StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["href"] = lambda url: url.replace(PAGE, ".html")
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment


def _icon(pen: Pen) -> Markup:
    """Draw a sample of a pen, for a legend."""
    dash = " ".join(f"{length * pen.width:.1f}" for length in pen.dash) or "none"
    shapes = f'<path d="M-10 0H10" stroke-width="{pen.width}" stroke-dasharray="{dash}"/>'
    if pen.marker:
        marker = MarkerStyle(pen.marker)
        transform = marker.get_transform() + Affine2D().scale(5.4, -5.4)
        outline = np.array(marker.get_path().transformed(transform).to_polygons()[0])
        corners = " ".join(f"{x:.1f},{y:.1f}" for x, y in outline)
        shapes += f'<polygon points="{corners}" stroke-width="{0.9 if pen.hollow else 0}"/>'
    css = f"stroke: {pen.colour};fill: {PAPER if pen.hollow else pen.colour};opacity:{pen.opacity}"
    return Markup(
        f'<svg class="icon" viewBox="-10 -5 20 10" style="{css}" aria-hidden="true">{shapes}</svg>'
    )

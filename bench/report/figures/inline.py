"""A figure as part of the page, with colours that follow the page's theme."""

import numpy as np
from markupsafe import Markup
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from bench.report.figures.palette import PAPER, Pen, dark_colours

_TO_ICON = Affine2D().scale(5.4, -5.4)


def dark_theme() -> Markup:
    """CSS that finds each colour where matplotlib wrote it, and gives it its dark twin."""
    rules = (
        f'[style*="{paint}: {light}"]{{{paint}:{dark}!important}}'
        for light, dark in dark_colours().items()
        for paint in ("fill", "stroke", "background")
    )
    return Markup("".join(rules))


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
    css = f"stroke: {pen.colour};fill: {PAPER if pen.hollow else pen.colour};opacity:{pen.opacity}"
    box = "-10 -5 20 10" if line else "-4 -4 8 8"
    return Markup(
        f'<svg class="icon" viewBox="{box}" style="{css}" aria-hidden="true">{shapes}</svg>'
    )

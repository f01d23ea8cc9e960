"""The panel of a parse: a row of capsules for each routed layer, with the classes on top."""

from matplotlib.axes import Axes

from bench.report.figures import marks
from bench.report.figures.fonts import inches, short
from bench.report.figures.inside import WIDTH, Painter, percent
from bench.report.figures.palette import MUTED, PAPER, Pen
from bench.store.inspection import Parse

_TOP, _ROW = 0.24, 0.56  # the middle of the class row, and the step from one row to the next
_LEFT = 0.86  # room for the labels
_SOURCE = 0.57  # the side of a small map
_NODE = 0.128  # the diameter of a capsule whose activation is 1
_THICKEST = 3.0  # points, for a coupling of 1


def parse_height(painter: Painter, parse: Parse) -> float:
    below = painter.fitted(_SOURCE)[1] - 0.1 if parse.places else 0.07
    return _TOP + _ROW * len(parse.layers) + below


def draw_parse(axes: Axes, painter: Painter, parse: Parse) -> None:
    """Draw the layers from the top down, so that each capsule can take its parent's colour."""
    above: dict[int, tuple[float, float, str]] = {}  # each capsule's x, y and colour
    for depth, layer in enumerate(reversed(parse.layers)):
        y, step = _TOP + _ROW * depth, (WIDTH - _LEFT) / len(layer.nodes)
        row: dict[int, tuple[float, float, str]] = {}
        axes.text(0, y, f"layer {len(parse.layers) - depth}" if depth else "classes", va="center")
        strengths = f"largest {percent(layer.strongest)}\nuniform {percent(1 / layer.count)}"
        axes.text(0, y + _ROW / 2, strengths, va="center", color=MUTED)
        # The capsules are in the order of their parents, so that no lines cross.
        order: dict[int | None, int] = {number: place for place, number in enumerate(above)}
        nodes = sorted(layer.nodes, key=lambda node: order.get(node.parent, len(order)))
        for place, node in enumerate(nodes):
            x, colour = _LEFT + step * (place + 0.5), MUTED
            if not depth:
                colour = painter.colours.get(node.number, MUTED)
                name = short(painter.classes[node.number])
                if inches([name]) < step:  # otherwise its colour names it
                    axes.text(x, y - 0.11, name, ha="center")
            elif node.parent is not None and node.parent in above:
                *end, colour = above[node.parent]
                opacity = min(max(node.activation, 0.15), 1)
                pen = Pen(colour, width=max(_THICKEST * node.coupling, 0.3), opacity=opacity)
                marks.strokes(axes, [[(x, y), (end[0], end[1])]], pen)
            row[node.number] = x, y, colour
        xs, ys, colours = zip(*row.values(), strict=True)
        full = (72 * _NODE) ** 2
        areas = [full * min(max(node.activation, 0), 1) for node in nodes]
        axes.scatter(xs, ys, full, PAPER, edgecolors=MUTED, linewidths=0.4, zorder=3, snap=False)
        axes.scatter(xs, ys, areas, colours, linewidths=0, zorder=4, snap=False)
        above = row
    axes.text(0, _TOP + _ROW * len(parse.layers), "places", va="center")
    if parse.places:
        fed = [node for node in parse.layers[0].nodes if node.sources]
        fed.sort(key=lambda node: above[node.number])
        step, width = (WIDTH - _LEFT) / len(fed), painter.fitted(_SOURCE)[0]
        top = _TOP + _ROW * len(parse.layers) - 0.1
        for place, node in enumerate(fed):
            middle, (x, y, colour) = _LEFT + step * (place + 0.5), above[node.number]
            corner, shades = (middle - width / 2, top), [colour] * len(node.sources)
            painter.dots(axes, corner, _SOURCE, parse.places, node.sources, shades)
            marks.strokes(axes, [[(middle, top), (x, y)]], Pen(MUTED, width=0.5))

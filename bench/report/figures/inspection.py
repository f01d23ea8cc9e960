"""The picture of what one model does with one image, with the captions that explain it."""

from functools import partial

from bench.report.figures.chart import Chart
from bench.report.figures.fonts import short
from bench.report.figures.inside import Captioned, Painter, percent
from bench.report.figures.parse import draw_parse, parse_height
from bench.report.index import CLEAN, Index
from bench.report.wording import counted, listed
from bench.store.inspection import Couplings, Inspection, Nudges, Parse

_CAPSULES = (
    "A capsule is a vector that describes a part or an object, and is active if that is present. "
    "Each class has one, whose activation is its score."
)
_VOTE = (
    "The capsules at a place see the patch around it. They vote: each predicts the vector of "
    "every class. "
)
_EVIDENCE = {
    "votes": (
        _VOTE + "Votes that agree add up to a long vector, and so to a high score.",
        "A dot is a place whose votes lengthen the class's vector, and a ring is one whose votes "
        "shorten it. Larger means more.",
    ),
    "weights": (
        _VOTE + "Routing combines these votes.",
        "A dot is larger where the class gives the votes more weight: where the capsules are more "
        "active, and couple to it more.",
    ),
    "covering": (
        "The image is covered one patch at a time, with its median colour. A patch is a quarter of "
        "the image wide.",
        "A dot marks a patch that the class needs: covering it lowers the score. A ring marks one "
        "that speaks against the class. Larger means a larger change in the score's log-odds.",
    ),
}


def inspections(index: Index) -> list[Chart]:
    """Show the inspections that a run's measures took."""
    charts = []
    for one in (one for samples in index.run.samples for one in samples.inspections):
        under = setting(index, one.condition, one.level)
        title = f"Inside {index.label(one.arm)}: one test {index.noun}{under}"
        classes = index.regimes[one.regime].dataset.classes
        name = f"inspect {index.label(one.arm)} {one.condition}"
        note = "The picture is of the first seed. The command bench inspect draws any other."
        charts.append(inspection_chart(one.inspection, classes, title, name, note))
    return charts


def setting(index: Index, condition: str, level: float) -> str:
    """Return the words that a title adds for an image's condition."""
    shown = f" {index.level(condition, level)}" if index.graded(condition) else ""
    return "" if condition == CLEAN else f" ({condition}{shown})"


def inspection_chart(
    seen: Inspection, classes: list[str], title: str, name: str = "inspect", note: str = ""
) -> Chart:
    """Make a panel of each part that the inspection has, and say which parts it lacks."""
    painter = Painter(seen, classes)
    panels = [_scores(painter), _evidence(painter)]
    if seen.couplings:
        panels.append(_couplings(painter, seen.couplings))
    if seen.parse:
        panels.append(_parse(painter, seen.parse))
    if seen.nudges:
        panels.append(_nudges(painter, seen.nudges))
    caption = " ".join(filter(None, [*_lacking(seen), note]))
    return Chart(
        name,
        title,
        caption,
        panels,
        [panel.tile for panel in panels],
        footnote=caption,
        colours=256,
    )


def _lacking(seen: Inspection) -> list[str]:
    lacks = []
    if not seen.routed_layers:
        lacks.append("routes no capsules, so it has no votes, couplings or parse")
    elif not seen.couplings:
        lacks.append("reports no couplings to class capsules, so its routing is not shown")
    elif seen.routed_layers == 1:
        lacks.append("has no hidden layer of capsules, so there is no parse tree to draw")
    elif not seen.parse:
        lacks.append("has couplings that can't be followed through its layers, so it gets no parse")
    if seen.couplings and seen.evidence.kind == "covering":
        lacks.append("gives its capsules no positions, so their votes can't be drawn on the image")
    if not seen.nudges:
        lacks.append("has no decoder, so it draws nothing")
    return [f"{'It' if place else 'This model'} {lack}." for place, lack in enumerate(lacks)]


def _scores(painter: Painter) -> Captioned:
    seen, names = painter.seen, painter.classes
    truth = "" if seen.truth is None else "No class is right for this image. "
    if seen.original is not None:
        original = short(names[seen.original], 24)
        truth = f"The image showed “{original}”, but was changed so that no class is right. "
    if seen.truth:
        quoted = [f"“{short(names[label], 24)}”" for label in seen.truth]
        truth = f"The right answer is {listed(quoted, most=4)}. "
    which = "each class"
    if len(seen.scores) < len(names):
        which = f"{len(seen.scores)} of the {len(names):,} classes"
    caption = (
        f"{truth}The bars are the model's scores for {which}, from 0 to 1. The other panels follow "
        "the classes that have a colour here."
    )
    paragraphs = [caption, _CAPSULES if seen.couplings else ""]
    return Captioned("The image and its scores", paragraphs, painter.scores_height, painter.scores)


def _evidence(painter: Painter) -> Captioned:
    seen, votes = painter.seen, painter.seen.evidence.kind != "covering"
    method, key = _EVIDENCE[seen.evidence.kind]
    if votes and seen.couplings and not seen.couplings.places.on_image:
        key += " Votes pass through hidden layers here, and are traced back to their places."
    drawn = "Below, the decoder draws each class's vector." if seen.drawings else ""
    title = f"Which places {'vote' if votes else 'speak'} for which class"
    return Captioned(title, [method, key, drawn], painter.evidence_height, painter.evidence)


def _couplings(painter: Painter, found: Couplings) -> Captioned:
    steps, uniform = found.iterations, percent(1 / len(painter.classes))
    meaning = (
        "A coupling is the share of a capsule's output that routing sends to a class. Uniform "
        f"couplings are {uniform} each."
    )
    if len(steps) > 1:
        meaning += " Each iteration revises them."
    maps = "On this image, every coupling is uniform."
    if any(any(step.excess) for step in steps):
        dot = "place" if found.places.on_image else "capsule that feeds the classes"
        maps = (
            f"The maps magnify what is not uniform. Each dot is a {dot}, in the colour of the "
            "class that it favours, or grey for any other class. It is larger if it is more active "
            "and favours that class more."
        )
    bars = (
        "The bars show the true size, from 0 to 100%, with a tick at uniform. The solid bar and "
        "the number are the mean coupling to a class, weighted by activation. The faint bar is "
        "the largest one."
    )
    title = "How routing changes the couplings" if len(steps) > 1 else "The couplings"
    body = partial(painter.couplings, found=found)
    return Captioned(title, [meaning, maps, bars], painter.couplings_height, body)


def _parse(painter: Painter, parse: Parse) -> Captioned:
    hidden, circle = parse.layers[:-1], "capsule"
    if any(layer.convolutional for layer in hidden):
        circle = "type of capsule, averaged over its positions"
    tree = (
        f"Each circle is a {circle}. It is fuller if it is more active. A line joins it to the "
        "capsule above that it couples to most, and is thicker for a larger coupling. Colour shows "
        "the class at which the lines end."
    )
    if any(len(layer.nodes) < layer.count for layer in hidden):
        tree += " Only the most active capsules are drawn."
    if all(node.parent is None for layer in hidden for node in layer.nodes):
        tree += " Here every coupling is uniform, so no two capsules are joined."
    numbers = (
        "The numbers on the left compare a capsule's largest coupling, averaged over its layer, "
        "with a uniform one."
    )
    maps = "Each map shows the places that favour one of the most active capsules of layer 1."
    return Captioned(
        "The parse: which part joins which whole",
        [tree, numbers, maps if parse.places else ""],
        parse_height(painter, parse),
        partial(draw_parse, painter=painter, parse=parse),
    )


def _nudges(painter: Painter, found: Nudges) -> Captioned:
    best = short(painter.classes[painter.seen.compared[0]], 24)
    method = (
        f"The vector of “{best}” has {counted(found.size, 'dimension')}. Each row adds the amounts "
        "at the top to one of them, and the decoder draws the result."
    )
    if len(found.dimensions) < found.size:
        method += f" These {len(found.dimensions)} change the drawing most."
    reading = (
        "If a dimension holds a property of the object, such as its position or width, that "
        "property changes along the row."
    )
    height, body = painter.nudges_height(found), partial(painter.nudges, found=found)
    return Captioned("What each dimension does", [method, reading], height, body)

"""Rewrite the table of answers in README.md: `python results/readme_table.py`.

It leaves out the answers that docs/results.md lists as not to be relied on.
"""

import re
from functools import cache
from pathlib import Path

from bench.report.readme import END, START
from bench.store.answers import Comparison
from bench.store.files import write_whole
from bench.store.run_folder import read_run

REFERENCE = Path(__file__).resolve().parent / "reference"
README = REFERENCE.parents[1] / "README.md"

# The suite and the claim of each row, and its question.
ROWS = [
    ("faces", "spatial-relations", "Do capsules notice a scrambled face better than CNNs?"),
    ("faces", "spatial-relations-bag", "Better than a CNN that is only a bag of parts?"),
    ("robustness", "spatial-relations", "Do they notice swapped parts of a digit better?"),
    ("robustness", "rotation", "Are they more robust to rotation?"),
    ("robustness", "translation", "To shifts?"),
    ("affine", "affine", "To affine transformations?"),
    ("attacks", "attacks", "To adversarial attacks?"),
    ("attacks", "noise", "To noise?"),
    ("viewpoint", "viewpoint", "To new viewpoints of solid objects?"),
    ("pose", "equivariance", "Does a capsule hold the pose better than a CNN or the raw pixels?"),
    ("pose", "pooling", "Does a CNN without max pooling keep more of the position?"),
    ("pose", "pooling-global", "More than a CNN that pools over the whole image?"),
    ("routing", "agreement", "Do votes agree more when the parts are in the right places?"),
    ("routing", "routing-equal", "Is dynamic routing more accurate than uniform routing?"),
    ("routing", "length-presence", "Does a capsule's length tell better whether a digit is there?"),
    ("overlap", "multiple-objects", "Do capsules name two overlapping digits more often?"),
    ("augmentation", "augmentation", "Does augmentation make a CNN robust to rotation?"),
    ("photographs", "accuracy", "Are capsules more accurate on CIFAR-10?"),
]
HEAD = "| Question | Answer | Metric | Model | Rival | Difference |\n|:--|:--|:--|:--|:--|:--|"
run_of = cache(lambda suite: read_run(REFERENCE / suite / "full"))


def unequal_costs(comparison: Comparison) -> str:
    """Say where the model has more than twice the rival's parameters or FLOPs, or under half."""
    model, rival = comparison.sides
    pairs = {
        "parameters": (model.parameters, rival.parameters),
        "FLOPs": (model.flops, rival.flops),
    }
    ratios = {name: ours / theirs for name, (ours, theirs) in pairs.items() if ours and theirs}
    return "".join(f", {x:.2g}× the {name}" for name, x in ratios.items() if not 0.5 <= x <= 2)


def row(suite: str, claim: str, question: str) -> str:
    run = run_of(suite)
    answer = next(answer for answer in run.answers if answer.id == claim)
    link = f"[**{answer.answer.capitalize()}**](results/reference/{suite}/full/report.md)"
    if answer.answer == "invalid":
        return f"| {question} | {link} | | | | |"
    found = next(
        comparison for comparison in answer.comparisons if comparison.id == answer.deciding
    )
    metric = next(m for m in run.summary.metrics if m.name == found.metric.partition("/")[0])
    decimals = metric.decimals(side.mean for side in found.sides)
    model, rival = (metric.value(side.mean, decimals) for side in found.sides)
    places = metric.deciding_decimals([found.estimate, found.low, found.high], found.margin)
    difference = metric.number(found.estimate, places, signed=True)
    interval = metric.span(found.low, found.high, places, signed=True)
    cells = [
        question,
        link,
        metric.label if metric.higher_is_better else f"{metric.label} (lower is better)",
        f"{model} `{found.model}`{unequal_costs(found)}",
        f"{rival} `{found.baseline}`",
        f"{difference} ({interval})",
    ]
    return f"| {' | '.join(cells)} |"


def readme_text() -> str:
    """Return the README with the table that the reference results give."""
    table = "\n".join([START, "", HEAD, *(row(*entry) for entry in ROWS), "", END])
    return re.sub(f"{START}.*{END}", lambda _: table, README.read_text("utf-8"), flags=re.DOTALL)


if __name__ == "__main__":
    write_whole(README, readme_text().encode())

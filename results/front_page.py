"""Write the README's results and figure, and the index's opening: `python results/front_page.py`.

The scores come from the reference runs. The words around them don't, so read them after a new run.
Answers that docs/results.md lists as not to be relied on are left out.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean

from bench.report import comparisons, rankings
from bench.report.escape import markdown
from bench.report.figures import export, scores
from bench.report.figures.chart import Tile
from bench.report.figures.lines import line_chart
from bench.report.index import Index
from bench.report.render.markdown import table_lines
from bench.store.answers import Answer
from bench.store.files import write_whole
from bench.store.run_folder import read_run
from bench.store.stored import ArmKey

REFERENCE = Path(__file__).resolve().parent / "reference"
README = REFERENCE.parents[1] / "README.md"
FINDING = REFERENCE / "finding.txt"
FIGURE = REFERENCE / "rotation.png"

# The models of `robustness` that the figure and the finding show, all trained on upright digits.
MODELS = {
    "capsnet-equivariant": "Equivariant CapsNet",
    "cnn-equivariant": "Equivariant CNN",
    "capsnet": "CapsNet",
    "cnn": "CNN",
}
WIDE = Tile(5.6, 2.5, top=0.1)
COLUMNS = {
    "clean": "Clean, %",
    "rotated": "Rotated, %",
    "shifted": "Shifted, %",
    "swapped": "Part-swapped",
}

# A claim in short, and the suite and id of the answer that stands for it.
Row = tuple[str, str, str]
ARTICLE: list[Row] = [
    ("Capsules notice a scrambled face, and CNNs don't", "faces", "spatial-relations"),
    ("Capsules are more robust to rotation", "robustness", "rotation"),
    ("Capsules are more robust to shifts", "robustness", "translation"),
    ("A capsule holds the pose better than a CNN does", "pose", "equivariance"),
    ("Max pooling throws position away", "pose", "pooling"),
    ("Votes agree when the parts are in the right places", "routing", "agreement"),
    ("Routing by agreement is what brings the accuracy", "routing", "routing"),
    ("A capsule's length is a better probability", "routing", "length"),
    ("Capsules name overlapping digits more often", "overlap", "multiple-objects"),
    ("Capsules segment overlapping digits better", "overlap", "segmentation"),
    ("Augmentation makes a CNN robust to rotation", "augmentation", "augmentation"),
]
BEYOND: list[Row] = [
    ("Capsules are more accurate on CIFAR-10", "photographs", "accuracy"),
    ("Capsules are more robust to new viewpoints", "viewpoint", "viewpoint"),
    ("Capsules are more robust to adversarial attacks", "attacks", "attacks"),
]


@cache
def index_of(suite: str) -> Index:
    return Index(read_run(REFERENCE / suite / "full"))


def answer_of(suite: str, claim: str) -> Answer:
    return next(answer for answer in index_of(suite).answers if answer.id == claim)


def means(
    model: str,
    condition: str,
    metric: str = "accuracy",
    levels: Sequence[float] = (),
    regime: str = "plain",
) -> list[float]:
    """Return a model's mean in `robustness` at these levels, or else at each."""
    cells = index_of("robustness").cells(ArmKey(model, regime), condition, metric)
    return [cell.mean for cell in cells if not levels or cell.level in levels]


def finding() -> str:
    """State the finding as plain text."""
    at_45 = {model: means(model, "rotated", levels=[45])[0] for model in MODELS}
    worst = {model: min(means(model, "rotated")) for model in MODELS}
    swaps = {model: fmean(means(model, "swapped", "swap_auroc")) for model in MODELS}
    augmented = min(means("cnn-global", "rotated", regime="any-angle"))
    return (
        "Capsules are no more robust to rotation than CNNs: trained on upright digits, the CapsNet "
        f"scores {at_45['capsnet']:.0%} at 45°, and an ordinary CNN {at_45['cnn']:.0%}. What works "
        "is a built-in symmetry, with or without capsules: at their worst tested angle, "
        f"equivariant capsules keep {worst['capsnet-equivariant']:.1%} and an equivariant CNN "
        f"{worst['cnn-equivariant']:.1%}. Training a CNN with every rotation works as well, and "
        f"keeps {augmented:.1%}. The CapsNet also notices swapped parts of a digit less well than "
        f"the ordinary CNN: an AUROC of {swaps['capsnet']:.2f} against {swaps['cnn']:.2f}."
    )


def leaderboard() -> str:
    """Return the leaderboard of `variants` without its intervals, and with each model described."""
    index, rows = index_of("variants"), []
    ((_, entries),) = rankings.leader_table(index).groups
    for place, name, *figures in entries:
        model = f"{markdown(index.models[name.text].about)} (`{name.text}`)"
        cells = [f"**{cell.text}**" if cell.bold else cell.text for cell in figures]
        rows.append([place.text, model, *cells])
    tests = [COLUMNS[ranking.condition] for ranking in index.summary.rankings]
    return table_lines(["Place", "Model", *tests, "Parameters", "FLOPs"], "rlrrrrrr", rows)


def claim_table(claims: list[Row]) -> str:
    rows = []
    for says, suite, claim in claims:
        index, answer = index_of(suite), answer_of(suite, claim)
        url = f"results/reference/{suite}/full/report.md#{index.anchors[claim]}"
        evidence = markdown(comparisons.evidence(index, answer))
        rows.append([says, f"[**{answer.answer.capitalize()}**]({url})", evidence])
    return table_lines(["Claim", "Answer", "Evidence"], "lll", rows)


def readme_text() -> str:
    """Return the README, with each generated block between its two markers."""
    text = README.read_text("utf-8")
    blocks = {
        "finding": finding(),
        "leaderboard": leaderboard(),
        "claims": claim_table(ARTICLE),
        "beyond": claim_table(BEYOND),
    }
    for name, block in blocks.items():
        before, _, after = re.split(f"<!-- /?{name} -->", text)
        text = f"{before}<!-- {name} -->\n\n{block}\n\n<!-- /{name} -->{after}"
    return text


def figure() -> bytes:
    """Draw accuracy by angle as a PNG."""
    index = index_of("robustness")
    measured = next(m for m in index.measurements["rotated"] if m.metric.primary)
    plot = scores.level_plot(index, measured, [ArmKey(model, "plain") for model in MODELS])
    series = [line._replace(label=MODELS[line.label]) for line in plot.series]
    title = "Trained on upright digits, tested on rotated ones"
    (chart,) = line_chart("rotation", title, "", [replace(plot, series=series)])
    return export.as_picture(replace(chart, tiles=[WIDE]), "png")


if __name__ == "__main__":
    write_whole(README, readme_text().encode())
    write_whole(FINDING, f"{finding()}\n".encode())
    write_whole(FIGURE, figure())

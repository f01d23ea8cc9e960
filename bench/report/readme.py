"""The scoreboard of the article's eleven claims, kept between two markers in a README."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

from bench.errors import BadInput
from bench.report.rendering import render
from bench.report.scoreboard import ListedRun, listed_runs
from bench.report.wording import listed
from bench.store.run_folder import Run
from bench.store.summary import Answer, Ruling

START, END = "<!-- scoreboard -->", "<!-- /scoreboard -->"
CLAIMS = {
    "spatial-relations": "Capsules notice misplaced parts",
    "rotation": "Capsules cope with large turns",
    "translation": "Capsules find an object anywhere",
    "equivariance": "A capsule's direction holds the pose",
    "pooling": "Pooling discards position",
    "agreement": "Well-placed parts agree on the whole",
    "routing": "The gain comes from routing",
    "length": "A capsule's length is a probability",
    "multiple-objects": "Capsules see several objects at once",
    "segmentation": "Capsules can segment",
    "augmentation": "CNNs pay for robustness in data and compute",
}


def readme_with_scoreboard(readme: Path, runs: Mapping[Path, Run]) -> str:
    """The text of `readme` with its scoreboard made anew. The order of `runs` does not matter."""
    try:
        text = readme.read_bytes().decode()
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"{readme}: can't be read as UTF-8 text ({error}).") from None
    block = re.search(f"{START}(.*?){END}", text, re.DOTALL)
    if block is None:
        raise BadInput(f"{readme}: no scoreboard to rewrite. Add the lines {START} and {END}.")
    ordered = listed_runs(dict(sorted(runs.items(), key=_most_data_first)), readme.parent)
    rows = [(name, words, *_evidence(name, ordered)) for name, words in CLAIMS.items()]
    table = "\n" + render("readme.md", rows=rows)
    table = table.replace("\n", "\r\n") if "\r\n" in text else table
    return text[: block.start(1)] + table + text[block.end(1) :]


def _most_data_first(item: tuple[Path, Run]) -> tuple[int, str, str, Path]:
    folder, summary = item[0], item[1].summary
    train = max((regime.dataset.train for regime in summary.regimes), default=0)
    return -train, summary.suite, summary.profile, folder.resolve()


def _evidence(name: str, runs: list[ListedRun]) -> tuple[Answer | None, str, list[ListedRun]]:
    """The first answer with this id, or else a tally of the verdicts under it; and their runs."""
    for run in runs:
        if answer := next((a for a in run.index.run.answers if a.id == name), None):
            return answer, "", [run]
    found = [
        (run, verdict.verdict)
        for run in runs
        for verdict in run.index.run.verdicts
        if f"{verdict.id}-".startswith(f"{name}-") and verdict.role == "rival"
    ]
    counts = Counter(ruling for _, ruling in found)
    tally = listed([f"{counts[ruling]} {ruling}" for ruling in get_args(Ruling) if counts[ruling]])
    return None, tally, list({run.name: run for run, _ in found}.values())

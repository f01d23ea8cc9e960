"""The table of answers, a row for each claim and a column for each setting, kept in a README."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from bench.errors import BadInput
from bench.report.comparisons import Contrast
from bench.report.rendering import render
from bench.report.scoreboard import ListedRun, listed_runs
from bench.report.wording import capitalised, distinct
from bench.store.run_folder import Run

START, END = "<!-- scoreboard -->", "<!-- /scoreboard -->"
CLAIMS = {
    "spatial-relations": "Capsules notice misplaced parts better",
    "rotation": "Capsules cope better with turns",
    "translation": "Capsules cope better with shifts",
    "equivariance": "A capsule holds the pose better",
    "pooling": "Pooling discards position",
    "agreement": "Well-placed parts agree on the whole",
    "routing": "The gain comes from routing",
    "length": "A capsule's length is a better probability",
    "multiple-objects": "Capsules see two objects better",
    "segmentation": "Capsules segment better",
    "augmentation": "CNNs buy robustness with augmentation",
}
# Beyond the article. These get a row only where they are answered.
FURTHER = {
    "viewpoint": "Capsules cope better with new viewpoints",
    "accuracy": "Capsules are more accurate",
    "affine": "Capsules cope better with affine maps",
    "attacks": "Capsules resist attacks better",
    "noise": "Capsules cope better with noise",
}


@dataclass(frozen=True)
class Finding:
    claim: str
    column: str
    note: str
    word: str
    size: str
    link: str


def readme_with_scoreboard(readme: Path, runs: Mapping[Path, Run]) -> str:
    """The text of `readme` with its scoreboard made anew. The order of `runs` does not matter."""
    try:
        text = readme.read_bytes().decode()
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"{readme}: can't be read as UTF-8 text ({error}).") from None
    block = re.search(f"{START}(.*?){END}", text, re.DOTALL)
    if block is None:
        raise BadInput(f"{readme}: no scoreboard to rewrite. Add the lines {START} and {END}.")
    found = entries(listed_runs(dict(sorted(runs.items(), key=_most_data_first)), readme.parent))
    columns = distinct(entry.column for entry in found) or ["Answer"]
    columns.sort(key=lambda column: -len({e.claim for e in found if e.column == column}))
    rows = [
        (name, words, [[e for e in found if (e.claim, e.column) == (name, c)] for c in columns])
        for name, words in (CLAIMS | FURTHER).items()
        if name in CLAIMS or any(entry.claim == name for entry in found)
    ]
    links = sorted({entry.link for entry in found})
    table = "\n" + render("readme.md", columns=columns, rows=rows, links=links)
    table = table.replace("\n", "\r\n") if "\r\n" in text else table
    return text[: block.start(1)] + table + text[block.end(1) :]


def entries(runs: list[ListedRun]) -> list[Finding]:
    """A claim's own answers, and those whose id starts with its own and which name a `setting`.

    Of two for the same place, the first run's is kept.
    """
    found: dict[tuple[str, str, str], Finding] = {}
    for run in runs:
        for contrast in (c for claim in run.claims for c in claim.contrasts if c.deciding):
            answer = contrast.answer
            assert answer is not None
            column, _, note = (answer.setting or capitalised(run.index.nouns)).partition(":")
            for claim in CLAIMS | FURTHER:
                if answer.id == claim or (answer.setting and answer.id.startswith(f"{claim}-")):
                    place = claim, column.strip(), note.strip()
                    word = answer.answer.capitalize()
                    found.setdefault(place, Finding(*place, word, _lead(contrast), run.link))
    return sorted(found.values(), key=lambda entry: bool(entry.note))


def _lead(contrast: Contrast) -> str:
    """Over the rival that decides, so that a plus always speaks for the claim."""
    verdict, metric = contrast.verdict, contrast.metric
    if verdict.estimate is None:
        return ""
    lead = verdict.estimate if verdict.higher_is_better else -verdict.estimate
    places = 2 if metric.percent and abs(lead) < 0.01 else metric.decimals([])
    return metric.number(lead, places, signed=True) + " pt" * metric.percent


def _most_data_first(item: tuple[Path, Run]) -> tuple[int, str, str, Path]:
    folder, summary = item[0], item[1].summary
    train = max((regime.dataset.train for regime in summary.regimes), default=0)
    return -train, summary.suite, summary.profile, folder.resolve()

"""The scoreboard of the article's eleven claims, kept between two markers in a README."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from bench.errors import BadInput
from bench.report.comparisons import ClaimResult, tally
from bench.report.rendering import render
from bench.report.scoreboard import ListedRun, listed_runs
from bench.store.run_folder import Run
from bench.store.summary import Ruling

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


class _Test(NamedTuple):
    run: ListedRun
    claim: ClaimResult


@dataclass(frozen=True)
class _ClaimRow:
    name: str
    words: str
    tests: list[_Test]

    @property
    def tally(self) -> dict[Ruling, int]:
        return tally(contrast.verdict for test in self.tests for contrast in test.claim.contrasts)

    @property
    def runs(self) -> list[ListedRun]:
        return list({test.run.name: test.run for test in self.tests}.values())


def readme_with_scoreboard(readme: Path, runs: Mapping[Path, Run]) -> str:
    """The text of `readme` with its scoreboard made anew. The order of `runs` does not matter."""
    try:
        text = readme.read_bytes().decode()
    except (OSError, UnicodeDecodeError) as error:
        raise BadInput(f"{readme}: can't be read as UTF-8 text ({error}).") from None
    block = re.search(f"{START}(.*?){END}", text, re.DOTALL)
    if block is None:
        raise BadInput(f"{readme}: no scoreboard to rewrite. Add the lines {START} and {END}.")
    field = listed_runs(dict(sorted(runs.items(), key=_most_data_first)), readme.parent)
    rows = [_ClaimRow(name, words, _tests(name, field)) for name, words in CLAIMS.items()]
    table = "\n" + render("readme.md", rows=rows)
    table = table.replace("\n", "\r\n") if "\r\n" in text else table
    return text[: block.start(1)] + table + text[block.end(1) :]


def _most_data_first(item: tuple[Path, Run]) -> tuple[int, str, str, Path]:
    folder, summary = item[0], item[1].summary
    train = max((regime.dataset.train for regime in summary.regimes), default=0)
    return -train, summary.suite, summary.profile, folder.resolve()


def _tests(name: str, field: list[ListedRun]) -> list[_Test]:
    """Each suite's claim that bears on `name`, cut to the verdicts that do."""
    return [
        _Test(run, replace(claim, contrasts=kept))
        for run in field
        for claim in run.claims
        if (kept := [f for f in claim.contrasts if f"{f.verdict.id}-".startswith(f"{name}-")])
    ]

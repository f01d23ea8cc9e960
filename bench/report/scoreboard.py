"""Several runs on one page, with the reasons why they can't be compared, if there are any."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from bench.report import caveats, comparisons, method, overview
from bench.report.blocks import (
    AnswerLine,
    AnswerList,
    Heading,
    Items,
    Links,
    Paragraph,
    Table,
    page_url,
)
from bench.report.index import Index
from bench.report.render.files import write_page
from bench.report.render.page import ALL_FORMATS, Block, Page
from bench.report.tables import answers
from bench.report.wording import listed
from bench.store.records import digest
from bench.store.run_folder import Run

NOT_COMPARABLE = "These runs are not directly comparable"


def folder_url(folder: Path, base: Path) -> str:
    """Return the URL of a folder from the folder `base`."""
    return quote(Path(os.path.relpath(folder.resolve(), base.resolve())).as_posix()) + "/"


def run_links(runs: Mapping[Path, Run], base: Path) -> list[tuple[str, str]]:
    """Give each run a name of its own, and the URL of its folder from the folder `base`."""
    names = [f"{run.summary.suite} ({run.summary.profile})" for run in runs.values()]
    links = []
    for place, (name, folder) in enumerate(zip(names, runs, strict=True), 1):
        own = f"{name}, run {place}" if names.count(name) > 1 else name
        links.append((own, folder_url(folder, base)))
    return links


def write_scoreboard(
    folder: Path, runs: Mapping[Path, Run], formats: frozenset[str] = ALL_FORMATS, about: str = ""
) -> Path:
    """Write the scoreboard and its tables, and return the page's path.

    It opens with the plain text `about`, in which an empty line ends a paragraph.
    """
    links, unlike = run_links(runs, folder), differences(runs)
    named = {name: Index(run) for (name, _), run in zip(links, runs.values(), strict=True)}
    opening = f"{NOT_COMPARABLE}. The last section says why." if unlike else ""
    blocks: list[Block] = [
        Paragraph(" ".join(text.split())) for text in re.split(r"\n\s*\n", about)
    ]
    blocks.append(Paragraph(opening, "warning"))
    for name, url in links:
        index = named[name]
        blocks += [
            Heading(name, 2),
            Paragraph(index.summary.about, "note"),
            *([_answer_list(index, url)] if index.answers else overview.answer_blocks(index)),
            Paragraph(caveats.smoke_warning(index.summary), "warning"),
            Links([("The report", page_url(url))]),
        ]
    listing, compared = _runs_table(named), answers.verdict_table(named)
    tables = {
        "scoreboard-runs": listing,
        "scoreboard-answers": answers.answer_table(named),
        # With no claim in any run, the list of runs is all that there is to export.
        "scoreboard": replace(compared if compared.records else listing, folded=True),
    }
    blocks += [Heading("The runs", 2), Items(NOT_COMPARABLE, unlike)]
    warning = f" {NOT_COMPARABLE}: the scoreboard's page says why." if unlike else ""
    blocks += [
        replace(t, name=n, caption=t.caption + warning) for n, t in tables.items() if t.records
    ]
    return write_page(folder, Page("scoreboard", "Scoreboard", blocks, formats, table_folder=""))


def _answer_list(index: Index, url: str) -> AnswerList:
    lines = []
    for answer in index.answers:
        scope = comparisons.scope(index, answer)
        says = f"“{comparisons.title(answer)}”" + (f" ({scope})" if scope else "")
        link = page_url(url, anchor=index.anchors[answer.id])
        lines.append(AnswerLine(answer.answer, says, comparisons.evidence(index, answer), link))
    return AnswerList(lines)


def differences(runs: Mapping[Path, Run]) -> list[str]:
    """Write a sentence for each way in which the runs differ."""
    holders: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for (name, _), run in zip(run_links(runs, Path()), runs.values(), strict=True):
        for aspect, value in _aspects(Index(run)).items():
            holders[aspect][value].append(name)
    return [
        f"{aspect} differ: {'; '.join(f'{x} in {listed(own)}' for x, own in values.items())}."
        for aspect, values in holders.items()
        if len(values) > 1
    ]


def _aspects(index: Index) -> dict[str, str]:
    """Return all that two runs must share to be comparable, by its name."""
    summary = index.summary
    aspects = {
        "Datasets": method.data_sizes(index, as_called=False),
        "Profiles": summary.profile,
        "Numbers of seeds": method.seeds(index),
        **{f"Versions of {package}": version for package, version in summary.versions.items()},
    }
    for regime in reversed(summary.regimes):
        data, sums = regime.dataset, {"test set": regime.labels}  # all that release 0.2 has
        if summary.provenance:
            own = summary.provenance.data[regime.name]
            sums = {"training set": own.train, "test set": digest("labels", own.test)}
        what = f"{data.name}{f' with {data.where}' if data.where else ''}"
        size = f"{data.train:,} and {data.test:,} images of {'×'.join(map(str, data.image_shape))}"
        for part in filter(sums.get, sums):
            aspects[f"The contents of the {part} of {what} ({size})"] = (
                f"checksum {sums[part][:12]}"
            )
    return aspects


def _runs_table(named: answers.Runs) -> Table:
    records = [
        {
            "run": name,
            "data": method.data_sizes(index),
            "seeds": method.seeds(index),
            "failed trials": len(index.summary.failures),
        }
        for name, index in named.items()
    ]
    rows = [("", [*map(str, record.values())]) for record in records]
    header = ["Run", "Data", "Seeds", "Failed trials"]
    caption = "Nothing is corrected for multiple comparisons across runs."
    return Table("runs", "The runs", caption, header, "llrr", rows, records)

"""Several runs on one page, with the reasons why they can't be compared, if there are any."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from urllib.parse import quote

from bench.report import caveats, comparisons, method
from bench.report.blocks import Heading, Items, Links, Paragraph, RowGroup, Table, TableCell
from bench.report.index import Index
from bench.report.render.files import write_page
from bench.report.render.page import ALL_FORMATS, Block, Page
from bench.report.tables import answers
from bench.report.wording import listed
from bench.store.run_folder import Run

NOT_COMPARABLE = "These runs are not directly comparable"


def run_links(runs: Mapping[Path, Run], base: Path) -> list[tuple[str, str]]:
    """Give each run a name of its own, and the URL of its folder from the folder `base`."""
    names = [f"{run.summary.suite} ({run.summary.profile})" for run in runs.values()]
    links = []
    for place, (name, folder) in enumerate(zip(names, runs, strict=True), 1):
        path = Path(os.path.relpath(folder.resolve(), base.resolve())).as_posix()
        links.append((f"{name}, run {place}" if names.count(name) > 1 else name, f"{quote(path)}/"))
    return links


def write_scoreboard(
    folder: Path, runs: Mapping[Path, Run], formats: frozenset[str] = ALL_FORMATS
) -> Path:
    """Write the scoreboard and its tables, and return the page's path."""
    links, unlike = run_links(runs, folder), differences(runs)
    named = [(name, Index(run)) for (name, _), run in zip(links, runs.values(), strict=True)]
    blocks: list[Block] = []
    if unlike:
        blocks.append(Paragraph(f"{NOT_COMPARABLE}. The last section says why.", "warning"))
    for (name, index), (_, url) in zip(named, links, strict=True):
        blocks += [
            Heading(name, 2),
            Links([("The report", url)]),
            *comparisons.answer_blocks(index),
        ]
        blocks.append(Paragraph(caveats.smoke_warning(index.summary), "warning"))
    overview, compared = _overview(named), answers.verdict_table(named)
    tables = {
        "scoreboard-runs": overview,
        "scoreboard-answers": replace(answers.answer_table(named), folded=True),
        # With no claim in any run, the overview is all that there is to export.
        "scoreboard": replace(compared if compared.records else overview, folded=True),
    }
    blocks += [Heading("The runs", 2), Items(NOT_COMPARABLE, unlike)]
    warning = f" {NOT_COMPARABLE}: the scoreboard's page says why." if unlike else ""
    blocks += [
        replace(t, name=n, caption=t.caption + warning) for n, t in tables.items() if t.records
    ]
    return write_page(folder, Page("scoreboard", "Scoreboard", blocks, formats, table_folder=""))


def differences(runs: Mapping[Path, Run]) -> list[str]:
    """Write a sentence for each way in which the runs differ."""
    names = [name for name, _ in run_links(runs, Path())]
    indexes = dict(zip(names, map(Index, runs.values()), strict=True))
    holders: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, index in indexes.items():
        aspects = {
            "Datasets": method.data_sizes(index),
            "Profiles": index.summary.profile,
            "Numbers of seeds": method.seeds(index),
        }
        aspects |= {f"Versions of {package}": v for package, v in index.summary.versions.items()}
        for aspect, value in aspects.items():
            holders[aspect][value].append(name)
    found = [
        f"{aspect} differ: {'; '.join(f'{x} in {listed(own)}' for x, own in values.items())}."
        for aspect, values in holders.items()
        if len(values) > 1
    ]
    checksums = {name: _checksums(index) for name, index in indexes.items()}
    return found + [
        f"The data of {a} and {b} differ in content, although their names and sizes are the same."
        for (a, ours), (b, theirs) in combinations(checksums.items(), 2)
        if any(ours[key].isdisjoint(theirs[key]) for key in ours.keys() & theirs.keys())
    ]


def _checksums(index: Index) -> dict[tuple[object, ...], set[str]]:
    """Return a run's checksums by the data that they are of. Release 0.2 kept only the labels'."""
    found: dict[tuple[object, ...], set[str]] = defaultdict(set)
    for regime in index.summary.regimes:
        data = regime.dataset
        sums = {"labels": regime.labels}
        if provenance := index.summary.provenance:
            sums |= provenance.data[regime.name].model_dump(include={"train", "test"})
        for kind in filter(sums.get, sums):
            found[kind, data.name, data.where, data.image_shape, data.train, data.test].add(
                sums[kind]
            )
    return found


def _overview(named: list[tuple[str, Index]]) -> Table:
    records: list[dict[str, object]] = [
        {
            "run": name,
            "data": method.data_sizes(index),
            "seeds": method.seeds(index),
            "failed trials": len(index.summary.failures),
        }
        for name, index in named
    ]
    rows = [[TableCell(str(value)) for value in record.values()] for record in records]
    header = ["Run", "Data", "Seeds", "Failed trials"]
    caption = "Nothing is corrected for multiple comparisons across runs."
    return Table("runs", "The runs", caption, header, "llrr", [RowGroup("", rows)], records)

"""Several runs side by side, with the reasons that they can't be compared where there are any."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import get_args
from urllib.parse import quote

from bench.report import answer_tables, caveats, comparisons, method
from bench.report.glossary import phrase
from bench.report.index import Index
from bench.report.model_tables import model_table
from bench.report.rendering import render, write_table, write_text
from bench.report.table import RowGroup, Table, TableCell
from bench.report.wording import distinct, listed
from bench.store.answers import Ruling
from bench.store.run_folder import Run

# What the templates of a report and of a scoreboard share.
WORDS: dict[str, object] = {
    "caveats": caveats,
    "in_place_of_answers": comparisons.in_place_of_answers,
    "terms": comparisons.terms,
    "claim_table": answer_tables.claim_table,
}


@dataclass(frozen=True)
class ListedRun:
    name: str  # distinct among the runs
    link: str  # to its folder, as a relative URL
    run: Run

    @cached_property
    def index(self) -> Index:
        return Index(self.run)

    @property
    def claims(self) -> list[comparisons.ClaimResult]:
        return comparisons.claim_results(self.index)

    @property
    def models(self) -> Table:
        return model_table(self.index)


def listed_runs(runs: Mapping[Path, Run], base: Path) -> list[ListedRun]:
    """The runs in the order given, with links from the folder `base`."""
    names = [f"{run.summary.suite} ({run.summary.profile})" for run in runs.values()]
    found = []
    for place, (name, (folder, run)) in enumerate(zip(names, runs.items(), strict=True), 1):
        path = Path(os.path.relpath(folder.resolve(), base.resolve())).as_posix()
        name += f", run {place}" if names.count(name) > 1 else ""
        found.append(ListedRun(name, quote(path), run))
    return found


def write_scoreboard(folder: Path, runs: Mapping[Path, Run]) -> Path:
    """Write the scoreboard as HTML, Markdown, LaTeX and CSV, and return the page's path."""
    field = listed_runs(runs, folder)
    claims = [(run.name, claim) for run in field for claim in run.claims]
    overview, unlike = _overview(field), differences(field)
    # With no claim in any run, the overview is all that there is to export.
    tables = {"scoreboard": answer_tables.verdict_table(claims) if claims else overview}
    if any(claim.answer for _, claim in claims):
        tables = {"scoreboard-answers": answer_tables.answer_table(claims)} | tables
    tables["scoreboard-runs"] = overview
    warning = f" The runs are not directly comparable. {' '.join(unlike)}" if unlike else ""
    for stem, table in tables.items():
        write_table(folder, stem, replace(table, caption=table.caption + warning), stem)
    for name in ("scoreboard.md", "scoreboard.html"):
        write_text(folder / name, render(name, **WORDS, field=field, tables=tables, unlike=unlike))
    return folder / "scoreboard.html"


def differences(field: list[ListedRun]) -> list[str]:
    """A sentence for each way in which the runs differ; none when they are comparable."""
    aspects: dict[str, Callable[[Index], str]] = {
        "Datasets": _data,
        "Profiles": lambda index: index.summary.profile,
        "Numbers of seeds": method.seeds,
    }
    found = [
        _differs(title, [(e.name, read(e.index)) for e in field]) for title, read in aspects.items()
    ]
    for package in distinct(name for run in field for name in run.index.summary.versions):
        versions = [(e.name, e.index.summary.versions.get(package, "")) for e in field]
        found.append(_differs(f"Versions of {package}", versions))
    return list(filter(None, found))


def _differs(title: str, values: list[tuple[str, str]]) -> str:
    holders: dict[str, list[str]] = defaultdict(list)
    for name, value in values:
        if value:
            holders[value].append(name)
    parts = [f"{value} in {listed(names)}" for value, names in holders.items()]
    return f"{title} differ: {'; '.join(parts)}." if parts[1:] else ""


def _data(index: Index) -> str:
    sets = method.datasets(index)
    return listed(
        distinct(f"{phrase(d.name)} ({d.train:,} training, {d.test:,} test)" for d in sets)
    )


def _overview(field: list[ListedRun]) -> Table:
    """The CSV counts the verdicts too."""
    rows, records = [], []
    for run in field:
        summary, counts = run.index.summary, Counter(v.verdict for v in run.index.run.verdicts)
        record: dict[str, object] = {"run": run.name, "data": _data(run.index)}
        record |= {"seeds": summary.seeds, "failed trials": len(summary.failures)}
        rows.append(
            [TableCell(str(x)) for x in (record | {"seeds": method.seeds(run.index)}).values()]
        )
        records.append(record | {ruling: counts[ruling] for ruling in get_args(Ruling)})
    header = ["Run", "Data", "Seeds", "Failed trials"]
    caption = "Nothing is corrected for multiple comparisons across runs."
    return Table("runs", "The runs", caption, header, "llrr", [RowGroup("", rows)], records)

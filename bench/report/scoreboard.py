"""Several runs side by side, with the reasons that they can't be compared where there are any."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from bench.report import caveats, comparisons, method
from bench.report.answer_tables import verdict_table
from bench.report.comparisons import ClaimResult
from bench.report.index import Index
from bench.report.model_tables import model_table
from bench.report.rendering import render, write_table, write_text
from bench.report.table import RowGroup, Table, TableCell
from bench.report.wording import distinct, listed
from bench.store.run_folder import Run


@dataclass(frozen=True)
class ListedRun:
    name: str  # distinct among the runs
    link: str  # to its folder, as a relative URL
    index: Index
    claims: list[ClaimResult]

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
        index = Index(run)
        found.append(ListedRun(name, quote(path), index, comparisons.claim_results(index)))
    return found


def write_scoreboard(folder: Path, runs: Mapping[Path, Run]) -> Path:
    """Write the scoreboard as HTML, Markdown, LaTeX and CSV, and return the page's path."""
    field = listed_runs(runs, folder)
    claims = [(claim, run.name) for run in field for claim in run.claims]
    overview = _overview(field)
    verdicts = verdict_table([claim for claim, _ in claims], [name for _, name in claims])
    if differences(field):
        verdicts = replace(verdicts, caption=f"{verdicts.caption} {overview.caption}")
    # With no claim in any run, the overview is all that there is to export.
    write_table(folder, "scoreboard", verdicts if claims else overview, "scoreboard")
    write_table(folder, "scoreboard-runs", overview, "scoreboard-runs")
    values = {"field": field, "overview": overview, "differences": differences(field)}
    for name in ("scoreboard.md", "scoreboard.html"):
        write_text(folder / name, render(name, **values, comparisons=comparisons, caveats=caveats))
    return folder / "scoreboard.html"


def differences(field: list[ListedRun]) -> list[str]:
    """A sentence for each way in which the runs differ; none when they are comparable."""
    aspects: dict[str, Callable[[Index], str]] = {
        "Datasets": _data,
        "Profiles": lambda index: index.summary.profile,
        "Numbers of seeds": lambda index: str(index.summary.seeds),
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
    return listed(distinct(f"{d.name} ({d.train:,} training, {d.test:,} test)" for d in sets))


def _overview(field: list[ListedRun]) -> Table:
    rulings = list(comparisons.tally(v for run in field for v in run.index.run.verdicts))
    records: list[dict[str, object]] = [
        {
            "run": run.name,
            "data": _data(run.index),
            "seeds": run.index.summary.seeds,
            "failed trials": len(run.index.summary.failures),
            **dict.fromkeys(rulings, 0),
            **{str(k): count for k, count in comparisons.tally(run.index.run.verdicts).items()},
        }
        for run in field
    ]
    rows = [[TableCell(str(cell)) for cell in record.values()] for record in records]
    caption = "Each run is corrected for multiple comparisons on its own."
    if unlike := differences(field):
        caption += f" The runs are not directly comparable. {' '.join(unlike)}"
    header = [key.capitalize() for key in records[0]]
    return Table(
        "runs",
        "The runs",
        caption,
        header,
        "ll" + "r" * (len(header) - 2),
        [RowGroup("", rows)],
        records,
    )

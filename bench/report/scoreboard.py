"""Several runs side by side, with the reasons that they can't be compared where there are any."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from bench.report import caveats, findings, method
from bench.report.answer_tables import verdict_table
from bench.report.findings import Claim
from bench.report.index import Index
from bench.report.model_tables import model_table
from bench.report.rendering import render, write_table, write_text
from bench.report.table import Entry, Group, Table
from bench.report.wording import distinct, listed
from bench.store.run_folder import Run


@dataclass(frozen=True)
class Entrant:
    name: str  # distinct among the runs
    link: str  # to its folder, as a relative URL
    index: Index
    claims: list[Claim]

    @property
    def models(self) -> Table:
        return model_table(self.index)


def entrants(runs: Mapping[Path, Run], base: Path) -> list[Entrant]:
    """The runs in the order given, with links from the folder `base`."""
    names = [f"{run.summary.suite} ({run.summary.profile})" for run in runs.values()]
    found = []
    for place, (name, (folder, run)) in enumerate(zip(names, runs.items(), strict=True), 1):
        path = Path(os.path.relpath(folder.resolve(), base.resolve())).as_posix()
        name += f", run {place}" if names.count(name) > 1 else ""
        index = Index(run)
        found.append(Entrant(name, quote(path), index, findings.claims(index)))
    return found


def write_scoreboard(folder: Path, runs: Mapping[Path, Run]) -> Path:
    """Write the scoreboard as HTML, Markdown, LaTeX and CSV, and return the page's path."""
    field = entrants(runs, folder)
    claims = [(claim, entrant.name) for entrant in field for claim in entrant.claims]
    overview = _overview(field)
    verdicts = verdict_table([claim for claim, _ in claims], [name for _, name in claims])
    if differences(field):
        verdicts = replace(verdicts, caption=f"{verdicts.caption} {overview.caption}")
    # With no claim in any run, the overview is all that there is to export.
    write_table(folder, "scoreboard", verdicts if claims else overview, "scoreboard")
    write_table(folder, "scoreboard-runs", overview, "scoreboard-runs")
    values = {"field": field, "overview": overview, "differences": differences(field)}
    for name in ("scoreboard.md", "scoreboard.html"):
        write_text(folder / name, render(name, **values, findings=findings, caveats=caveats))
    return folder / "scoreboard.html"


def differences(field: list[Entrant]) -> list[str]:
    """A sentence for each way in which the runs differ; none when they are comparable."""
    aspects: dict[str, Callable[[Index], str]] = {
        "Datasets": _data,
        "Profiles": lambda index: index.summary.profile,
        "Numbers of seeds": lambda index: str(index.summary.seeds),
    }
    found = [
        _differs(title, [(e.name, read(e.index)) for e in field]) for title, read in aspects.items()
    ]
    for package in distinct(name for entrant in field for name in entrant.index.summary.versions):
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


def _overview(field: list[Entrant]) -> Table:
    rulings = list(findings.tally(v for entrant in field for v in entrant.index.run.verdicts))
    records: list[dict[str, object]] = [
        {
            "run": entrant.name,
            "data": _data(entrant.index),
            "seeds": entrant.index.summary.seeds,
            "failed trials": len(entrant.index.summary.failures),
            **dict.fromkeys(rulings, 0),
            **{str(k): count for k, count in findings.tally(entrant.index.run.verdicts).items()},
        }
        for entrant in field
    ]
    rows = [[Entry(str(cell)) for cell in record.values()] for record in records]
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
        [Group("", rows)],
        records,
    )

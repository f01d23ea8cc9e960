"""Say which model is first in each ranking, and how the others of its family compare with it."""

from collections import defaultdict
from typing import NamedTuple

from bench.report.blocks import Table, TableCell, TableRow
from bench.report.index import Index
from bench.report.sentences import shown
from bench.report.wording import axis_label, distinct, listed
from bench.store.answers import RANKING_MARGIN, Rank, Ranking
from bench.store.metrics import MISSING
from bench.store.stored import ArmKey

FIRST = "first"
CAPTION = (
    "The word beside a model compares it with the first of its family. It allows for all the "
    f"pairs in the ranking, and uses a margin of {RANKING_MARGIN:g} ({100 * RANKING_MARGIN:g} "
    "point of a percentage)."
)


class Standing(NamedTuple):
    """An arm's place in its family, in one ranking."""

    rank: Rank
    place: int
    mark: str  # "first", or its verdict against the first; empty in a family of one


Row = dict[tuple[str, str], Standing]  # an arm's standings, by condition and metric


def standings(index: Index, ranking: Ranking) -> dict[str, list[Standing]]:
    """Split a ranking by family and regime. The best of each comes first."""
    ranks = {rank.arm: rank for rank in ranking.ranks}
    groups: dict[str, list[Rank]] = defaultdict(list)
    for arm in (arm for arm in index.arms if arm in ranks):
        heading = "; ".join(filter(None, [index.families[arm.model], index.heading(arm)]))
        groups[heading].append(ranks[arm])
    found = {}
    for heading, members in groups.items():
        first, *rest = sorted(members, key=lambda rank: rank.rank)
        found[heading] = [Standing(first, 1, FIRST if rest else "")] + [
            Standing(rank, place, shown(rank.verdicts[first.rank - 1]))
            for place, rank in enumerate(rest, 2)
        ]
    return found


def leaders(index: Index) -> list[tuple[str, str]]:
    """Return each family of several models, with a summary of its rankings."""
    return [(family, _summary(rows)) for family, rows in _by_family(index).items() if len(rows) > 1]


def leader_table(index: Index) -> Table:
    """Return all the rankings side by side."""
    columns = distinct((r.condition, r.metric) for r in index.summary.rankings if r.ranks)
    ranked = [
        (r.condition, r.metric, rank.mean) for r in index.summary.rankings for rank in r.ranks
    ]
    rows, records = list[TableRow](), []
    for family, arms in _by_family(index).items():
        for arm, row in arms.items():
            cells = dict.fromkeys(columns, TableCell(MISSING))
            for (under, name), (rank, _, mark) in row.items():
                places = index.metric(name).decimals(
                    x for c, m, x in ranked if (c, m) == (under, name)
                )
                cells[under, name] = TableCell(
                    index.metric(name).number(rank.mean, places), mark, mark == FIRST
                )
                record = {"condition": under, "metric": name} | rank.model_dump(
                    exclude={"verdicts"}
                )
                records.append(record | {"family": family, "standing": mark})
            rows.append((family, [arm.model, *cells.values()]))
    header = ["Model", *(f"{axis_label(index.metric(m))}, {under}" for under, m in columns)]
    caption = f"Means over seeds and levels, in the order of each model's mean place. {CAPTION}"
    return Table("leaders", "Leaders", caption, header, "l" + "r" * len(columns), rows, records)


def _by_family(index: Index) -> dict[str, dict[ArmKey, Row]]:
    """Return each family's arms, in the order of their mean place."""
    found: dict[str, dict[ArmKey, Row]] = defaultdict(lambda: defaultdict(dict))
    for ranking in index.summary.rankings:
        for heading, family in standings(index, ranking).items():
            for standing in family:
                found[heading][standing.rank.arm][ranking.condition, ranking.metric] = standing
    return {heading: _by_mean_place(rows) for heading, rows in found.items()}


def _by_mean_place(rows: dict[ArmKey, Row]) -> dict[ArmKey, Row]:
    """Sort a family's arms. One that a ranking leaves out counts as the last in it."""
    columns = {column for row in rows.values() for column in row}

    def total(arm: ArmKey) -> int:
        return sum(rows[arm][c].place if c in rows[arm] else len(rows) for c in columns)

    return {arm: rows[arm] for arm in sorted(rows, key=total)}


def _summary(rows: dict[ArmKey, Row]) -> str:
    """Name a family's best arm, and say how the others compare with it."""
    (best, row), *others = rows.items()
    if (count := len({column for own in rows.values() for column in own})) > 1:
        firsts = sum(standing.mark == FIRST for standing in row.values())
        return (
            f"{best.model} has the best mean place in {count} rankings, and is first in {firsts}."
        )
    by_mark = defaultdict(list)
    for arm, own in others:
        by_mark[next(iter(own.values())).mark].append(arm.model)
    parts = (f"{mark.capitalize()}: {listed(models)}." for mark, models in by_mark.items())
    return " ".join([f"{best.model} is first.", *parts])

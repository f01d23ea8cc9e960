"""Say which model is first in each ranking, and how the others of its family compare with it."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from bench.report.blocks import RowGroup, Table, TableCell
from bench.report.index import ArmKey, Index, arm_of
from bench.report.sentences import shown
from bench.report.wording import axis_label, distinct, listed, mid_sentence
from bench.store.answers import RANKING_MARGIN, Rank, Ranking
from bench.store.metrics import MISSING

FIRST = "first"
CAPTION = (
    "The word beside a model compares it with the first of its family. It allows for all the "
    f"pairs in the ranking, and uses a margin of {RANKING_MARGIN:g} ({100 * RANKING_MARGIN:g} "
    "point of a percentage)."
)


@dataclass(frozen=True)
class Standing:
    """An arm's place in its family, in one ranking."""

    rank: Rank
    place: int
    mark: str  # "first", or its verdict against the first; empty in a family of one


Row = dict[tuple[str, str], Standing]  # an arm's standings, by condition and metric


def standings(index: Index, ranking: Ranking) -> dict[str, list[Standing]]:
    """Split a ranking by family and regime. The best of each comes first."""
    family, groups = index.families, defaultdict(list)
    ranks = {arm_of(rank): rank for rank in ranking.ranks}
    for training, arms in index.by_regime(arm for arm in index.arms if arm in ranks):
        for arm in arms:
            groups["; ".join(filter(None, [family[arm.model], training]))].append(ranks[arm])
    found = {}
    for heading, members in groups.items():
        first, *rest = sorted(members, key=lambda rank: rank.rank)
        found[heading] = [Standing(first, 1, FIRST if rest else "")] + [
            Standing(rank, place, shown(rank.verdicts[first.rank - 1]))
            for place, rank in enumerate(rest, 2)
        ]
    return found


def title(index: Index, ranking: Ranking) -> str:
    where = index.under(ranking.condition, index.condition(ranking.condition).levels)
    return f"Ranking by {mid_sentence(index.metric_name(ranking.metric))} {where}"


def leaders(index: Index) -> list[tuple[str, str]]:
    """Return each family of several models, with a summary of its rankings."""
    found = []
    for heading, rows in _by_family(index).items():
        (best, row), *others = rows.items()
        if len(row) > 1:
            text = f"{best.model} has the best mean place in {len(row)} rankings."
            unbeaten = [arm.model for arm, own in rows.items() if not _times_worse(own)]
            if unbeaten:
                text += f" Never shown to be worse than the first: {listed(unbeaten)}."
        else:
            by_mark = defaultdict(list)
            for arm, own in others:
                by_mark[next(iter(own.values())).mark].append(arm.model)
            parts = (f"{mark.capitalize()}: {listed(models)}." for mark, models in by_mark.items())
            text = " ".join([f"{best.model} is first.", *parts])
        found += [(heading, text)] if others else []
    return found


def leader_table(index: Index) -> Table:
    """Return all the rankings side by side."""
    columns = distinct((r.condition, r.metric) for r in index.summary.rankings if r.ranks)
    groups, records = [], []
    for heading, rows in _by_family(index).items():
        groups.append(RowGroup(heading, []))
        for arm, row in rows.items():
            cells = [TableCell(arm.model)]
            for column in columns:
                if (standing := row.get(column)) is None:
                    cells.append(TableCell(MISSING))
                    continue
                metric, rank = index.metric(column[1]), standing.rank
                places = metric.decimals(r[column].rank.mean for r in rows.values() if column in r)
                number = metric.number(rank.mean, places)
                cells.append(TableCell(number, standing.mark, standing.mark == FIRST))
                record: dict[str, object] = {"condition": column[0], "metric": column[1]}
                record |= rank.model_dump(exclude={"verdicts"})
                records.append(record | {"family": heading, "standing": standing.mark})
            groups[-1].rows.append(cells)
    header = ["Model", *(f"{axis_label(index.metric(m))}, {under}" for under, m in columns)]
    caption = f"Means over seeds and levels, in the order of each model's mean place. {CAPTION}"
    return Table("leaders", "Leaders", caption, header, "l" + "r" * len(columns), groups, records)


def _by_family(index: Index) -> dict[str, dict[ArmKey, Row]]:
    """Return each family's arms, in the order of their mean place."""
    found: dict[str, dict[ArmKey, Row]] = defaultdict(lambda: defaultdict(dict))
    for ranking in index.summary.rankings:
        for heading, family in standings(index, ranking).items():
            for standing in family:
                found[heading][arm_of(standing.rank)][ranking.condition, ranking.metric] = standing

    def mean_place(item: tuple[ArmKey, Row]) -> float:
        return fmean(standing.place for standing in item[1].values())

    return {heading: dict(sorted(rows.items(), key=mean_place)) for heading, rows in found.items()}


def _times_worse(row: Row) -> int:
    return sum(standing.mark == shown("refuted") for standing in row.values())

"""Who leads each ranking and who ties with it, within each family of models."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from bench.report.glossary import families
from bench.report.index import ArmKey, Index, arm_of
from bench.report.table import RowGroup, Table, TableCell
from bench.report.wording import axis_label, distinct, listed, mid_sentence
from bench.store.answers import Rank, Ranking
from bench.store.metrics import MISSING

LEADS, TIES, BEHIND, UNTESTED = "leads", "ties", "behind", "untested"
_TIES = (
    "A model ties with its family's leader when their difference is not significant after Holm's "
    "correction over all pairs, which does not show that they are equal."
)


@dataclass(frozen=True)
class Standing:
    rank: Rank
    place: int  # in its family
    word: str  # empty for a family of one

    @property
    def mark(self) -> str:
        """The word beside a name or a number, where being behind goes without saying."""
        return "" if self.word == BEHIND else self.word


def standings(index: Index, ranking: Ranking) -> dict[str, list[Standing]]:
    """By family and regime, best first."""
    family, groups = families(index.summary.models), defaultdict(list)
    ranks = {arm_of(rank): rank for rank in ranking.ranks}
    for training, arms in index.by_regime(arm for arm in index.arms if arm in ranks):
        for arm in arms:
            groups["; ".join(filter(None, [family[arm.model], training]))].append(ranks[arm])
    found = {}
    for heading, members in groups.items():
        first, *rest = sorted(members, key=lambda rank: rank.rank)
        found[heading] = [Standing(first, 1, LEADS * bool(rest))] + [
            Standing(rank, place, _against(rank, first)) for place, rank in enumerate(rest, 2)
        ]
    return found


def _against(rank: Rank, leader: Rank) -> str:
    if rank.low is None or leader.low is None:
        return UNTESTED
    return TIES if rank.rank in leader.tied_with else BEHIND


def title(index: Index, ranking: Ranking) -> str:
    where = index.under(ranking.condition, index.condition(ranking.condition).levels)
    return f"Ranking by {mid_sentence(index.metric_name(ranking.metric))} {where}"


def leaders(index: Index) -> list[tuple[str, str]]:
    """For each family, a sentence on whom to choose over all the rankings."""
    found = []
    for heading, rows in _by_family(index).items():
        (best, row), *others = rows.items()
        if not others:
            continue
        score = _at_the_top(row)
        tied = [arm.model for arm, other in others if _at_the_top(other) == score]
        untested = [
            arm.model for arm, other in others if any(s.word == UNTESTED for s in other.values())
        ]
        text = f"{best.model} leads"
        text += f", tied with {listed(tied)}" if tied else ", with no tie" * (not untested)
        if len(row) > 1:
            who = "each" if tied else "it"
            text += f": {who} is first or tied for first in {score} of {len(row)} rankings"
        text += "."
        if untested:
            text += f" It is untested against {listed(untested)}: a test needs two seeds."
        found.append((heading, text))
    return found


def leader_table(index: Index) -> Table:
    """All the rankings side by side."""
    columns = distinct((r.condition, r.metric) for r in index.summary.rankings if r.ranks)
    groups, records = [], []
    for heading, rows in _by_family(index).items():
        groups.append(RowGroup(heading, []))
        for arm, row in rows.items():
            cells = [TableCell(arm.model)]
            for under, name in columns:
                metric, standing = index.metric(name), row.get((under, name))
                places = metric.decimals(
                    r[under, name].rank.mean for r in rows.values() if (under, name) in r
                )
                text = metric.number(standing.rank.mean, places) if standing else MISSING
                mark = standing.mark if standing else ""
                cells.append(TableCell(text, mark, mark == LEADS))
                if standing:
                    records.append(
                        {"condition": under, "metric": name} | _record(heading, standing)
                    )
            groups[-1].rows.append(cells)
    header = ["Model", *(f"{axis_label(index.metric(m))}, {under}" for under, m in columns)]
    caption = (
        f"Means over seeds and over each condition's levels. {_TIES} Those most often first or "
        "tied for first come first, in the order of their mean place."
    )
    return Table("leaders", "Leaders", caption, header, "l" + "r" * len(columns), groups, records)


def ranking_table(index: Index, ranking: Ranking) -> Table:
    metric, found = index.metric(ranking.metric), standings(index, ranking)
    places = metric.decimals(rank.mean for rank in ranking.ranks)

    def row(standing: Standing) -> list[TableCell]:
        rank = standing.rank
        texts = [rank.model, metric.value(rank.mean, places)]
        texts += [metric.span(rank.low, rank.high, places) or MISSING, standing.word]
        return [TableCell(text, bold=standing.word == LEADS) for text in texts]

    return Table(
        f"ranking {ranking.condition} {ranking.metric}",
        title(index, ranking),
        f"Intervals cover both seeds and test images. {_TIES}",
        ["Model", "Mean", "95% interval", "Standing"],
        "lrrl",
        [RowGroup(heading, list(map(row, family))) for heading, family in found.items()],
        [_record(heading, standing) for heading, family in found.items() for standing in family],
    )


Row = dict[tuple[str, str], Standing]  # by condition and metric


def _by_family(index: Index) -> dict[str, dict[ArmKey, Row]]:
    """Each family's arms: those most often at the top first, and then by mean place."""
    found: dict[str, dict[ArmKey, Row]] = defaultdict(lambda: defaultdict(dict))
    for ranking in index.summary.rankings:
        for heading, family in standings(index, ranking).items():
            for standing in family:
                found[heading][arm_of(standing.rank)][ranking.condition, ranking.metric] = standing

    def merit(item: tuple[ArmKey, Row]) -> tuple[int, float]:
        return -_at_the_top(item[1]), fmean(standing.place for standing in item[1].values())

    return {heading: dict(sorted(rows.items(), key=merit)) for heading, rows in found.items()}


def _at_the_top(row: Row) -> int:
    return sum(standing.word not in (BEHIND, UNTESTED) for standing in row.values())


def _record(family: str, standing: Standing) -> dict[str, object]:
    tied = " ".join(map(str, standing.rank.tied_with))
    return standing.rank.model_dump() | {
        "tied_with": tied,
        "family": family,
        "standing": standing.word,
    }

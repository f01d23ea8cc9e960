"""The leaderboard: one table of every ranked model, with its scores and its cost."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from bench.report.blocks import Table, TableCell, TableRow
from bench.report.index import Index
from bench.report.sentences import shown
from bench.report.wording import axis_label, distinct, large, listed
from bench.store.answers import RANKING_MARGIN, Rank, Ranking
from bench.store.metrics import MISSING
from bench.store.stored import ArmKey

FIRST, NEW = "first", "new"
CAPTION = (
    "The word beside a model compares it with the first. It allows for all the pairs in the "
    f"ranking, and uses a margin of {RANKING_MARGIN:g} ({100 * RANKING_MARGIN:g} point of a "
    "percentage)."
)
Column = tuple[str, str]  # a condition and a metric


class Entry(NamedTuple):
    """One row of the leaderboard."""

    place: int  # by its mean place in the rankings; rows that tie share one
    arm: ArmKey
    ranks: dict[Column, Rank]


def standing(rank: Rank) -> str:
    """Return "first", or an arm's verdict against the first."""
    return shown(rank.verdicts[0]) if rank.verdicts else FIRST


def leaders(index: Index) -> list[tuple[str, str]]:
    """Say which model leads, and where each newcomer stands."""
    found, new = [], newcomers(index)
    for heading, entries in _fields(index).items():
        if len(entries) > 1:
            found.append((heading or "Leaderboard", _summary(index, entries)))
            found += [
                (
                    index.label(entry.arm),
                    f"It is new, and has place {entry.place} of {len(entries)}.",
                )
                for entry in entries
                if entry.arm.model in new
            ]
    return found


def newcomers(index: Index) -> set[str]:
    """Return the models that the run's references lack or, without any, the plug-ins.

    If that is every model, none is new.
    """
    built_in = {name for name, model in index.models.items() if not model.source}
    field = index.referenced_models or built_in
    return index.models.keys() - field if field else set()


def leader_table(index: Index) -> Table:
    """Return the leaderboard, which has all the rankings side by side."""
    means: dict[Column, list[float]] = defaultdict(list)
    for ranking in index.summary.rankings:
        for rank in ranking.ranks:
            means[ranking.condition, ranking.metric].append(rank.mean)
    places = {column: index.metric(column[1]).decimals(own) for column, own in means.items()}
    rows, records, new = list[TableRow](), [], newcomers(index)
    for heading, entries in _fields(index).items():
        for place, arm, ranks in entries:
            cost, is_new = _cost(index, arm), arm.model in new
            name = TableCell(index.label(arm), NEW if is_new else "", bold=is_new)
            scores = [_score(index, column, ranks.get(column), places[column]) for column in means]
            sizes = [MISSING if count is None else large(count) for count in cost.values()]
            rows.append((heading, [str(place), name, *scores, *sizes]))
            records += [
                {"condition": condition, "metric": metric}
                | rank.model_dump(exclude={"verdicts"})
                | {"standing": standing(rank), "place": place, "new": is_new, **cost}
                for (condition, metric), rank in ranks.items()
            ]
    titles = [f"{axis_label(index.metric(metric))}, {condition}" for condition, metric in means]
    caption = (
        "Means over seeds and levels, with 95% intervals, in the order of each model's mean place. "
        f"A bold score is the best of its column. FLOPs are for one {index.noun}."
    )
    header = ["Place", "Model", *titles, "Parameters", "FLOPs"]
    align = "rl" + "r" * (len(header) - 2)
    return Table("leaders", "Leaderboard", caption, header, align, rows, records)


def _score(index: Index, column: Column, rank: Rank | None, places: int) -> TableCell:
    if rank is None:
        return TableCell(MISSING)
    metric = index.metric(column[1])
    interval = metric.span(rank.low, rank.high, places)
    return TableCell(metric.number(rank.mean, places), interval, bold=rank.rank == 1)


def _cost(index: Index, arm: ArmKey) -> dict[str, int | None]:
    """Return an arm's parameters and FLOPs. A model with parameters and no FLOPs has no count."""
    if not (trainings := [trial.training for trial in index.trials[arm]]):
        return {"parameters": None, "flops": None}
    parameters = round(fmean(training.parameters for training in trainings))
    flops = round(fmean(training.flops for training in trainings))
    return {"parameters": parameters, "flops": None if parameters and not flops else flops}


def _fields(index: Index) -> dict[str, list[Entry]]:
    """Return the rows in order. Only regimes with other test images stand apart, under headings."""
    groups: list[list[Ranking]] = []
    for ranking in (ranking for ranking in index.summary.rankings if ranking.ranks):
        own = {*_regimes([ranking])}
        joined = [one for group in groups if own & {*_regimes(group)} for one in group]
        groups = [group for group in groups if not own & {*_regimes(group)}] + [[*joined, ranking]]
    return {
        f"Test images of {listed(_regimes(group))}" if len(groups) > 1 else "": _entries(group)
        for group in groups
    }


def _regimes(rankings: list[Ranking]) -> list[str]:
    return distinct(rank.regime for ranking in rankings for rank in ranking.ranks)


def _entries(rankings: list[Ranking]) -> list[Entry]:
    """Sort the arms by their mean place. One that a ranking leaves out counts as the last in it."""
    rows: dict[ArmKey, dict[Column, Rank]] = defaultdict(dict)
    for ranking in rankings:
        places: dict[float, int] = {}  # equal means share the better one
        for rank in ranking.ranks:
            place = places.setdefault(float(f"{rank.mean:.9g}"), rank.rank)
            rows[rank.arm][ranking.condition, ranking.metric] = rank.updated(rank=place)
    columns = {column for row in rows.values() for column in row}
    totals = {
        arm: sum(row[column].rank if column in row else len(rows) for column in columns)
        for arm, row in rows.items()
    }
    ordered = sorted(totals.values())
    entries = [Entry(ordered.index(totals[arm]) + 1, arm, row) for arm, row in rows.items()]
    return sorted(entries, key=lambda entry: entry.place)


def _summary(index: Index, entries: list[Entry]) -> str:
    """Name the best arm and, in a single ranking, say how the others compare with it."""
    best, *others = entries
    count = len({column for entry in entries for column in entry.ranks})
    if tied := [index.label(entry.arm) for entry in others if entry.place == 1]:
        place = f"the best mean place in {count} rankings" if count > 1 else "the first place"
        return f"{listed([index.label(best.arm), *tied])} share {place}."
    if count > 1:
        firsts = sum(rank.rank == 1 for rank in best.ranks.values())
        return (
            f"{index.label(best.arm)} has the best mean place in {count} rankings, and is first "
            f"in {firsts}."
        )
    by_word = defaultdict(list)
    for entry in others:
        by_word[standing(next(iter(entry.ranks.values())))].append(index.label(entry.arm))
    parts = (f"{word.capitalize()}: {listed(models)}." for word, models in by_word.items())
    return " ".join([f"{index.label(best.arm)} is first.", *parts])

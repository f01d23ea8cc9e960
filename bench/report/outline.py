"""Which figures and tables a run's report has, and in what order. The data's shape decides."""

from dataclasses import dataclass

from bench.report import ablations, answer_tables, gallery, model_tables, published, rankings
from bench.report.comparisons import ClaimResult, claim_results
from bench.report.figures import cost, curves, dots, forest, images, learning, trends
from bench.report.figures.chart import Chart
from bench.report.index import Index
from bench.report.result_tables import result_tables
from bench.report.table import Table

_MOST_DISPUTED = 6
_SCORES = "Under each image are the answers of each model's first seed, with their scores."


@dataclass(frozen=True)
class Cards:
    """The page shows the cards themselves, and the exports their chart."""

    chart: Chart
    cards: list[gallery.Card]


@dataclass(frozen=True)
class Outline:
    claims: list[ClaimResult]
    answer_tables: list[Table]
    leader_tables: list[Table]
    showcases: list[Cards]
    forest: list[Chart]
    ranking_charts: list[Chart]
    ranking_tables: list[Table]
    published_tables: list[Table]
    verdict_tables: list[Table]
    model_table: Table
    evidence: dict[str, list[Chart]]  # by heading
    result_tables: list[Table]
    strips: list[Chart]
    disputes: list[Cards]
    pictures: list[Chart]
    setup_table: Table

    def page_charts(self) -> list[Chart]:
        evidence = [chart for charts in self.evidence.values() for chart in charts]
        return [*self.forest, *self.ranking_charts, *evidence, *self.strips, *self.pictures]

    def charts(self) -> list[Chart]:
        return self.page_charts() + [cards.chart for cards in self.showcases + self.disputes]

    def tables(self) -> list[Table]:
        shown = [*self.leader_tables, *self.published_tables, self.model_table, self.setup_table]
        return shown + self.folded_tables()

    def folded_tables(self) -> list[Table]:
        return self.answer_tables + self.verdict_tables + self.ranking_tables + self.result_tables


def outline(index: Index) -> Outline:
    summary, samples = index.summary, index.run.samples
    ranked = [ranking for ranking in summary.rankings if ranking.ranks]
    claims = claim_results(index)
    named = [("", claim) for claim in claims]
    return Outline(
        claims=claims,
        answer_tables=[answer_tables.answer_table(named)] if index.run.answers else [],
        leader_tables=ablations.grid_tables(index)
        + ([rankings.leader_table(index)] if ranked else []),
        showcases=_cards(index, "showcase"),
        forest=trends.trend_charts(index, claims) + forest.forest(index, claims),
        ranking_charts=ablations.grid_charts(index)
        + [dots.ranking_chart(index, r) for r in ranked],
        ranking_tables=[],
        published_tables=[published.published_table(index)] if summary.published else [],
        verdict_tables=[answer_tables.verdict_table(named)] if claims else [],
        model_table=model_tables.model_table(index),
        evidence={heading: charts for heading, charts in _evidence(index).items() if charts},
        result_tables=result_tables(index),
        strips=[chart for sample_set in samples for chart in images.strip_chart(index, sample_set)],
        disputes=_cards(index, "disputed"),
        pictures=images.picture_charts(index),
        setup_table=model_tables.setup_table(index),
    )


def _evidence(index: Index) -> dict[str, list[Chart]]:
    by_level, by_layer = [], []
    for measured in index.by_condition():
        flat = [m for m in measured if not m.layered and not m.single]
        by_level += curves.level_charts(index, flat)
        by_layer += curves.layer_charts(index, [m for m in measured if m.layered])
    # A ranking's figure already shows its measurement, though not beside published figures.
    ranked = {(r.condition, r.metric) for r in index.summary.rankings}
    ranked -= {(p.under, p.metric) for p in index.summary.published}
    single = [m for m in index.measurements if m.single]
    single = [m for m in single if (m.condition.name, m.metric.name) not in ranked]
    return {
        "Level by level": by_level,
        "Inside the models": by_layer + learning.coupling_charts(index),
        "Model by model": dots.single_level_charts(index, single) + dots.drop_charts(index),
        "Classes and training": learning.class_charts(index) + learning.training_charts(index),
        "What it cost": cost.cost_charts(index),
    }


def _cards(index: Index, kind: str) -> list[Cards]:
    found = []
    for sample_set in index.run.samples:
        disputed = kind == "disputed"
        frames = sample_set.disputed[:_MOST_DISPUTED] if disputed else sample_set.showcase
        cards = [gallery.card(index, sample_set, frame, first_regime=disputed) for frame in frames]
        title = "Where the models disagree most" if disputed else "What each model answers"
        title += gallery.scope(index, sample_set.regimes[:1] if disputed else sample_set.regimes)
        caption = _SCORES
        if disputed:
            caption = (
                f"These {index.nouns} are picked for disagreement and are not typical. {caption}"
            )
        if cards:
            found.append(Cards(images.answers_chart(kind, title, caption, cards), cards))
    return found

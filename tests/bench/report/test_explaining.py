"""What a report shows beside its answers, and says under its figures."""

from dataclasses import replace

import pytest

from bench.report.blocks import AnswerCard
from bench.report.captions import extremes
from bench.report.figures import costs, scores
from bench.report.figures.answers import main_figures
from bench.report.figures.lines import LinePlot, Point, Series, line_chart
from bench.report.figures.palette import Pen
from bench.report.index import Index
from bench.report.sections import report_page
from bench.report.tables.answers import answer_table
from bench.report.tables.published import published_table
from bench.store.facts import Component
from bench.store.summary import Published
from tests.bench.report.synthetic import (
    METRICS,
    answer,
    synthetic_run,
    verdict,
    with_claims,
    with_summary,
)


def cards(*verdicts, word="yes", **shape):
    run = with_claims(list(verdicts), [answer(one, word) for one in verdicts], **shape)
    return [block for block in report_page(run).blocks if isinstance(block, AnswerCard)]


def test_the_first_answer_about_a_test_has_a_figure_of_just_its_models():
    later = verdict(id="later", claim="later", baseline="other")
    first, second = cards(verdict(), later, models=["capsnet", "other", "cnn"])
    (panel,) = first.figure.panels
    assert [line.label for line in panel.series] == ["capsnet", "cnn"]
    assert [point.x for point in panel.series[0].points] == [0, 30, 90]
    assert second.figure is None


def test_an_answer_without_levels_shows_the_means_that_decided_it():
    (card,) = cards(verdict(under={"condition": "clean", "levels": [0]}))
    rows = card.figure.panels[0].rows
    assert [(row.label, row.value) for row in rows] == [("capsnet", 0.75), ("cnn", 0.7)]


def test_one_model_at_two_levels_keeps_two_rows_beside_another_condition():
    itself = verdict(baseline="capsnet", under={"levels": [90]})
    itself = itself.updated(sides=(itself.sides[0], itself.sides[1].updated(levels=[30])))
    clean = itself.sides[1].updated(model="cnn", condition="clean", levels=[0])
    both = [itself, itself.updated(id="clean", sides=(itself.sides[0], clean))]
    (chart,) = main_figures(Index(with_claims(both, [answer(itself)]))).values()
    labels = [row.label for row in chart.panels[0].rows]
    assert labels == ["capsnet (rotated, level 90)", "capsnet (rotated, level 30)", "cnn (clean)"]


def test_every_line_of_a_figure_across_regimes_has_its_own_pen():
    index = Index(synthetic_run(regimes=dict.fromkeys(["plain", "a", "b"], "")))
    lines = scores.level_plot(index, index.measurements["rotated"][0], index.arms).series
    assert len({line.pen for line in lines}) == 6
    assert [line.pen for line in lines[:2]] == [index.pens["capsnet"], index.pens["cnn"]]


def test_a_caption_names_all_the_models_that_share_the_highest_score():
    text = extremes(METRICS[0], {"a": 1, "b": 0.5, "c": 1})
    assert text == "The accuracy is highest for a and c (100.0%), and lowest for b (50.0%)."


def test_an_invalid_answer_gets_no_figure():
    assert cards(verdict(), word="invalid")[0].figure is None


def test_claims_in_the_same_words_are_told_apart_by_their_models():
    large = verdict(id="large", claim="large", model="big")
    other = verdict(id="other", claim="other", says="Something else.")
    found = cards(verdict(), large, other, models=["capsnet", "big", "cnn"])
    assert [card.scope for card in found] == ["capsnet", "big", ""]


def test_a_caption_says_what_was_done_defines_its_terms_and_names_the_best_model():
    run = synthetic_run(regimes={"plain": "", "turned": "rotate"})
    attack = {"perturbation": Component(use="vote-attack"), "attack": True, "transfer": True}
    clean, rotated = run.summary.conditions
    index = Index(with_summary(run, conditions=[clean, rotated.updated(**attack)]))
    (chart,) = scores.curve(index, index.measurements["rotated"][0])
    for words in ["ε is the most", "A vote is", "another seed", "“turned”: rotations of up to 45°"]:
        assert words in chart.caption
    means = run.metrics.query("condition == 'rotated'").groupby(["model", "regime"]).value.mean()
    best = "@".join(means.idxmax()).removesuffix("@plain")
    assert f"highest for {best} ({means.max():.1%})" in chart.caption


def test_the_answers_csv_has_the_figures_of_the_deciding_comparison():
    run = with_claims([verdict(confidence=0.975)], [answer(verdict())])
    (record,) = answer_table({"": Index(run)}).records
    figures = [record[name] for name in ("estimate", "low", "high", "confidence")]
    assert figures == pytest.approx([0.05, 0.03, 0.07, 0.975])


def test_beside_published_scores_stand_only_the_regimes_that_the_claims_test_there():
    run = synthetic_run(regimes={"plain": "", "every-angle": "rotate"})
    theirs = Published(label="Theirs", value=0.8, source="A paper", under="rotated")

    def labels(run):
        table = published_table(Index(with_summary(run, published=[theirs])))
        return [record["label"] for record in table.records]

    assert labels(run) == ["capsnet", "cnn", "Theirs"]
    assert "cnn@every-angle" in labels(replace(run, verdicts=[], answers=[]))


def test_models_with_one_cost_each_get_a_labelled_row_in_order_of_cost():
    (chart,) = costs.against_cost(Index(synthetic_run(models=["a", "b", "c"])))
    rows = chart.panels[0].rows
    assert [(row.label, row.word) for row in rows] == [("a", "100G"), ("b", "200G"), ("c", "300G")]


def test_names_of_layers_that_do_not_fit_side_by_side_get_room_below():
    def bottom(count):
        line = Series("a", Pen("#000000"), [Point(x, 0.5) for x in range(count)])
        ticks = dict.fromkeys(range(count), "capsule")
        plot = LinePlot("", "Layer", "R²", METRICS[2], [line], ticks, discrete=True)
        return line_chart("name", "Title", "", [plot])[0].tiles[0].bottom

    assert bottom(9) > bottom(4) + 0.3

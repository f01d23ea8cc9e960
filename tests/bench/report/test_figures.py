"""Figures are plain data until they are drawn, so most of these tests draw nothing."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

from bench.report.figures import export, fonts, marks
from bench.report.figures.palette import ON_A_DARK_PAGE, PAPER, pens
from bench.report.sections import report_page
from bench.store.summary import Epoch
from tests.bench.report.synthetic import (
    METRICS,
    answer,
    synthetic_run,
    verdict,
    with_claims,
    with_summary,
)

TWO_REGIMES = {"plain": "", "augmented": "rotate"}


def charts(run):
    return {stem: chart for chart, stem in report_page(run).charts.items()}


def with_training(run, change):
    trials = [
        t.model_copy(update={"training": t.training.model_copy(update=change(t))})
        for t in run.summary.trials
    ]
    return with_summary(run, trials=trials)


def test_a_curve_starts_from_clean_and_draws_every_seed():
    run = synthetic_run()
    chart, axes = charts(run)["curve-rotated-accuracy"], Figure().add_subplot()
    chart.panels[0].draw(axes, chart.tiles[0])
    drawn = {(round(x, 6), round(y, 6)) for line in axes.lines for x, y in line.get_xydata()}
    assert set(zip(run.metrics.level, (100 * run.metrics.value).round(6), strict=True)) <= drawn


def test_a_training_curve_goes_on_until_its_last_seed_stops():
    def history(trial):
        early = {0.5: 0.8} if trial.seed == 0 else {0.5: 0.2, 1: 0.4, 2: 0.1}
        epochs = [Epoch(epoch=x, loss=1, validation_accuracy=y) for x, y in early.items()]
        return {"history": epochs}

    chart = charts(with_training(synthetic_run(), history))["training"]
    points = chart.panels[0].series[0].points
    assert [(p.x, p.seeds[0], p.seeds[1]) for p in points] == [
        (0.5, 0.8, 0.2), (1, 0.8, 0.4), (2, 0.8, 0.1)
    ]  # fmt: skip
    assert "keep their last values" in chart.caption


def test_levels_seen_in_training_are_shaded_only_in_the_regime_that_saw_them():
    plain, augmented = charts(synthetic_run(regimes=TWO_REGIMES))["curve-rotated-accuracy"].panels
    assert (plain.seen, augmented.seen) == ([], [(-45, 45)])
    assert plain.limits == augmented.limits


def test_the_forest_puts_a_lead_on_the_right_even_when_lower_is_better():
    lower = verdict(means=(0.2, 0.5), higher_is_better=False)
    (row,) = charts(with_claims([lower], [answer(lower)]))["forest"].panels[0].rows
    assert [row.value, *sorted(row.ends)] == pytest.approx([0.3, 0.28, 0.32])


def test_the_forest_marks_the_deciding_rival_and_draws_a_control_hollow():
    rival, control = verdict("not-better", (0.69, 0.7)), verdict(id="c", role="control")
    rows = charts(with_claims([control, rival], [answer(rival)]))["forest"].panels[0].rows
    assert [(row.word, row.bold, row.pen.hollow, row.margin) for row in rows] == [
        ("not better", True, False, 0.01),
        ("better", False, True, 0),
    ]


def test_nothing_counts_in_the_forest_of_an_invalid_answer():
    void = verdict("invalid")
    (plot,) = charts(with_claims([void], [answer(void, "invalid")]))["forest"].panels
    assert [(row.word, row.bold, row.pen.hollow) for row in plot.rows] == [("invalid", False, True)]
    assert "Invalid" in plot.title


def test_each_of_many_models_gets_a_panel_with_the_first_for_reference():
    run = synthetic_run(models=[f"m{n}" for n in range(10)], seeds=1)
    panels = charts(run)["curve-rotated-accuracy"].panels
    means = {cell.model: cell.mean for cell in run.summary.cells if cell.level == 90}
    assert [panel.title for panel in panels] == [*means]
    assert [series.points[-1].y for series in panels[4].series] == [means["m4"], means["m0"]]


def test_the_cost_figures_have_a_mark_for_each_regime_and_a_panel_for_each_augmentation():
    # In this order the regimes take 1 to 4 × 10¹¹ FLOPs, and the last two half of the data.
    regimes = {"short": "", "long": "", "scarce": "", "scarce and rotated": "rotate"}
    found = charts(synthetic_run(models=["capsnet"], regimes=regimes))

    def costs(name):
        return [[point.x for point in panel.series[0].points] for panel in found[name].panels]

    assert costs("cost-flops") == [[1e11, 2e11, 3e11]]  # one cost alone gets no panel
    assert costs("cost-data") == [[4000, 2000]]
    assert "cost-data" not in charts(synthetic_run())


@pytest.mark.parametrize("flops", [2.1e11, 4.4e11, 9.9e11])
def test_costs_that_are_close_get_a_few_round_ticks(flops):
    run = synthetic_run(models=["capsnet"], regimes={"short": "", "long": ""})
    run = with_training(
        run, lambda t: {"training_flops": int(flops * (1.05 if t.regime == "long" else 1))}
    )
    chart, axes = charts(run)["cost-flops"], Figure().add_subplot()
    chart.panels[0].draw(axes, chart.tiles[0])
    low, high = axes.get_xlim()
    ticks = [f"{tick:.0f}".rstrip("0") for tick in axes.get_xticks() if low <= tick <= high]
    assert len(ticks) in (2, 3)
    assert set(ticks) <= {"1", "2", "5"}


def test_a_cost_figure_holds_the_other_cost_equal_where_it_can():
    costs = {"short": (1, 4000), "usual": (3, 4000), "long": (6, 4000), "scarce": (3, 400)}

    def spent(trial):
        flops, examples = costs[trial.regime]
        return {"training_flops": flops * 10**11, "examples": examples}

    run = synthetic_run(models=["capsnet"], regimes=dict.fromkeys(costs, ""))
    found = charts(with_training(run, spent))
    by_flops, by_data = (found[f"cost-{x}"].panels[0].series[0].points for x in ("flops", "data"))
    assert [point.x for point in by_flops] == [1e11, 3e11, 6e11]
    assert [point.x for point in by_data] == [4000, 400]
    assert by_flops[1].seeds == by_data[0].seeds  # both are `usual`


def test_a_training_of_one_epoch_is_drawn_as_a_row_for_each_model():
    run = synthetic_run(models=["a", "b"])
    run = with_training(run, lambda trial: {"history": trial.training.history[:1]})
    rows = charts(run)["training"].panels[0].rows
    assert [(row.label, row.word) for row in rows] == [("a", "epoch 1"), ("b", "epoch 1")]


def test_regimes_that_train_on_different_subsets_are_not_compared_by_their_amount_of_data():
    run = synthetic_run(models=["capsnet", "cnn"], regimes={"front": "", "side": "", "low": ""})
    assert "cost-data" in charts(run)
    regimes = [
        own.model_copy(update={"dataset": own.dataset.model_copy(update={"where": own.name})})
        for own in run.summary.regimes
    ]
    found = charts(with_summary(run, regimes=regimes))
    assert "cost-data" not in found
    assert [len(panel.rows) for panel in found["cost-flops"].panels] == [2, 2, 2]


def test_layers_keep_their_order_when_the_first_model_lacks_one():
    run = synthetic_run(conditions={"posed": ([1], ["probe/in", "probe/mid", "probe/end"])})
    cells = [c for c in run.summary.cells if (c.model, c.metric) != ("capsnet", "probe/mid")]
    (plot,) = charts(with_summary(run, cells=cells))["by-layer-posed"].panels
    assert list(plot.ticks.values()) == ["in", "mid", "end"]
    assert [[point.x for point in series.points] for series in plot.series] == [[0, 2], [0, 1, 2]]


def test_an_untrained_model_does_not_squash_the_plot_of_accuracy():
    run = synthetic_run(models=["capsnet", "pixels"], seeds=1)
    run = with_training(run, lambda trial: {"history": []} if trial.model == "pixels" else {})
    assert [row.label for row in charts(run)["clean"].panels[0].rows] == ["capsnet"]


def test_a_trend_has_a_line_for_each_number_of_images_seen_even_at_equal_epochs():
    sizes, leads = {"small": 10_000, "large": 90_000}, {"short": (0.01, 0.02), "long": (0.03, 0.04)}
    verdicts = [
        verdict(means=(0.7 + lead, 0.7), model=m, id=m + r, claim=m + r, under={"regime": r})
        for r in leads
        for m, lead in zip(sizes, leads[r], strict=True)
    ]
    shape = {"models": [*sizes, "cnn"], "regimes": dict.fromkeys(leads, "")}
    run = with_training(
        with_claims(verdicts, map(answer, verdicts), **shape),
        lambda t: {
            "parameters": sizes.get(t.model, 1),
            "examples": 10 if t.regime == "short" else 90,
        },
    )
    (plot,) = charts(run)["trend"].panels
    drawn = [tuple(round(point.y, 6) for point in series.points) for series in plot.series]
    assert drawn == list(leads.values())
    invalid = [answer(v, "invalid") for v in verdicts]
    assert "trend" not in charts(replace(run, answers=invalid))


def test_one_mistake_in_a_near_perfect_run_does_not_fill_the_axis():
    assert marks.value_range(METRICS[0], [0.9999, 1]) == pytest.approx((99.685, 100.015))
    assert marks.value_range(METRICS[0], [0, 0]) == pytest.approx((-0.015, 0.315))


def test_every_model_has_a_contrast_of_four_and_a_half_with_a_dark_page():
    def luminance(colour):  # WCAG 2
        rgb = np.array(to_rgb(ON_A_DARK_PAGE[colour]))
        linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    dimmest = min(luminance(pen.colour) for pen in pens(map(str, range(14))).values())
    assert dimmest / luminance(PAPER) >= 4.5


def test_the_shared_models_look_the_same_in_every_suite_and_no_two_models_alike():
    many = pens([*(f"model {n}" for n in range(12)), "cnn", "capsnet"])
    assert {name: many[name] for name in ("capsnet", "cnn")} == pens(["capsnet", "cnn"])
    assert len({pen.colour for pen in many.values()}) == 14
    assert len(set(pens(map(str, range(60))).values())) == 60


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_long_names_and_a_script_with_no_font_stay_inside_the_figure(monkeypatch, caplog):
    monkeypatch.setattr(fonts, "TRUETYPE_CJK", [])
    monkeypatch.setattr(fonts, "OTHER_CJK", [])
    for name, model in [("forest", "W" * 200), ("training", "a-long-name-" * 9)]:
        chart = charts(synthetic_run(models=["capsnet", model, "胶" * 12]))[name]
        image = np.asarray(
            Image.open(BytesIO(export.draw(chart, ["png"]).files["PNG"])).convert("L")
        )
        assert image.min() < 100
        assert min(image[[0, -1]].min(), image[:, [0, -1]].min()) == 255
    assert not caplog.records

"""What the figures plot, read back from matplotlib's own objects."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from bench.report import comparisons
from bench.report.figures import export, fonts, marks
from bench.report.figures.palette import pens
from bench.report.index import Index
from bench.report.outline import outline
from tests.bench.report.synthetic import synthetic_run, verdict, with_summary


def charts(run):
    index = Index(run)
    return {
        chart.name: chart for chart in outline(index, comparisons.claim_results(index)).charts()
    }


def plotted(panel):
    axes = Figure().add_subplot()
    panel(axes)
    return axes


def spots(axes):
    return {(round(x, 6), round(y, 6)) for line in axes.lines for x, y in line.get_xydata()}


def test_a_curve_starts_from_clean_and_shows_every_seed():
    run = synthetic_run()
    axes = plotted(charts(run)["curve rotated accuracy"].panels[0])
    every_seed = zip(run.metrics.level, (100 * run.metrics.value).round(6), strict=True)
    assert set(every_seed) <= spots(axes)


def test_levels_seen_in_training_are_shaded_only_in_the_regime_that_saw_them():
    run = synthetic_run(regimes={"plain": "", "turned": "rotate up to 45"})
    plain, turned = map(plotted, charts(run)["curve rotated accuracy"].panels)
    assert not plain.patches
    (shade,) = turned.patches
    assert shade.get_patch_transform().transform(shade.get_path().vertices)[:, 0].max() == 45
    assert plain.get_ylim() == turned.get_ylim()


def test_the_forest_puts_a_supported_claim_on_the_right_even_when_lower_is_better():
    lower = verdict(means=(0.2, 0.5), higher_is_better=False)
    axes = plotted(charts(replace(synthetic_run(), verdicts=[lower]))["forest"].panels[0])
    assert {28, 30, 32} <= {x for x, _ in spots(axes)}


def test_an_exported_figure_explains_the_regime_in_a_label():
    several = charts(synthetic_run(regimes={"plain": "", "turned": "rotate up to 45"}))
    assert "as in model@turned" in several["clean"].footnote
    assert charts(synthetic_run())["clean"].footnote == ""


@pytest.mark.parametrize(("low", "explained"), [(0.001, True), (-0.001, False)])
def test_the_forest_says_why_an_interval_clear_of_zero_is_inconclusive(low, explained):
    run = synthetic_run()
    changes = {"verdict": "inconclusive", "estimate": 0.01, "low": low, "high": 0.02}
    run = replace(run, verdicts=[run.verdicts[0].model_copy(update=changes)])
    assert ("multiple comparisons" in charts(run)["forest"].footnote) == explained


def test_one_mistake_in_a_near_perfect_run_does_not_fill_the_axis():
    axes = Figure().add_subplot()
    axes.plot([99.99, 100])
    marks.accuracy_axis(axes)
    assert axes.get_ylim() == pytest.approx((99.685, 100.015))


def test_a_figure_warns_that_published_figures_may_not_compare():
    assert "other test sets" in charts(synthetic_run(extras=True))["clean"].footnote


def test_the_drop_is_clean_minus_the_mean_over_levels():
    run = synthetic_run(models=["capsnet"])
    clean, *turned = (cell.mean for cell in run.summary.cells)
    axes = plotted(charts(run)["drop from clean"].panels[0])
    assert (round(100 * (clean - np.mean(turned)), 6), 0) in spots(axes)


def test_each_cost_figure_joins_only_the_arms_that_differ_in_that_cost():
    # In this order the regimes take 1 to 4 × 10¹¹ FLOPs, and the last two half of the data.
    regimes = {"short": "", "long": "", "scarce": "", "scarce and turned": "rotate"}
    run = synthetic_run(models=["capsnet"], regimes=regimes)
    accuracy = {c.regime: 100 * c.mean for c in run.summary.cells if c.condition == "clean"}
    found = charts(run)

    def joined(name):
        lines = plotted(found[name].panels[0]).lines
        (line,) = (line for line in lines if line.get_linestyle() != "None")
        return line.get_xydata().tolist()

    assert joined("cost flops") == [[1e11, accuracy["short"]], [2e11, accuracy["long"]]]
    assert joined("cost data") == [[2000, accuracy["scarce"]], [4000, accuracy["long"]]]
    assert "cost data" not in charts(synthetic_run())


def test_layers_keep_their_order_when_the_first_model_lacks_one():
    run = synthetic_run(conditions={"posed": ([1], ["probe/in", "probe/mid", "probe/end"])})
    cells = [c for c in run.summary.cells if (c.model, c.metric) != ("capsnet", "probe/mid")]
    axes = plotted(charts(with_summary(run, cells=cells))["by layer posed"].panels[0])
    assert [label.get_text() for label in axes.get_xticklabels()] == ["in", "mid", "end"]


@pytest.mark.filterwarnings("error")
def test_a_script_with_no_installed_font_is_drawn_without_a_warning(monkeypatch, caplog):
    monkeypatch.setattr(fonts, "_TRUETYPE_CJK", [])
    monkeypatch.setattr(fonts, "_OTHER_CJK", [])
    with export.studio("胶囊"):
        assert "胶囊" in export.draw(charts(synthetic_run(models=["胶囊"]))["clean"]).svg
    assert not caplog.records


def test_a_floor_does_not_squash_the_plot_of_accuracy():
    run = synthetic_run(models=["capsnet", "pixels"], seeds=1)
    capsnet, pixels = run.summary.trials
    untrained = pixels.training.model_copy(update={"history": []})
    run = with_summary(run, trials=[capsnet, pixels.model_copy(update={"training": untrained})])
    assert [text.get_text() for text in plotted(charts(run)["clean"].panels[0]).texts] == [
        "capsnet"
    ]


def test_the_shared_models_look_the_same_in_every_suite_and_no_two_models_alike():
    many = pens([*(f"model {n}" for n in range(12)), "cnn", "capsnet"])
    assert {name: many[name] for name in ("capsnet", "cnn")} == pens(["capsnet", "cnn"])
    assert len({pen.colour for pen in many.values()}) == 14
    assert len(set(pens(map(str, range(60))).values())) == 60


@pytest.mark.parametrize(
    ("shape", "name"),
    [
        ({"classes": [f"class number {n}" for n in range(100)]}, "accuracy by class"),
        ({"seeds": 1000}, "curve rotated accuracy"),
        ({"models": ["W" * 200, "胶" * 50, "cnn"]}, "forest"),
        ({"models": [f"model-with-a-long-name-{n}" for n in range(14)]}, "training"),
        ({"image_shape": (1, 90, 12)}, "conditions"),
    ],
)
def test_no_label_is_cut_off_at_the_edge_of_a_figure(shape, name):
    with export.studio(str(shape)):
        png = export.draw(charts(synthetic_run(**shape))[name]).png
    pixels = np.asarray(Image.open(BytesIO(png)).convert("L"))
    assert pixels.min() < 100
    assert min(pixels[[0, -1]].min(), pixels[:, [0, -1]].min()) == 255

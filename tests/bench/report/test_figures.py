"""What the figures plot, read back from matplotlib's own objects."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from PIL import Image

from bench.report.figures import export, fonts, marks
from bench.report.figures.palette import PAPER, dark_colours, pens
from bench.report.index import Index
from bench.report.outline import outline
from bench.store.summary import Published, TrialInfo
from tests.bench.report.synthetic import answer, synthetic_run, verdict, with_claims, with_summary


def charts(run):
    return {chart.name: chart for chart in outline(Index(run)).charts()}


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


@pytest.mark.parametrize("answered", [True, False])
def test_only_the_forest_of_an_old_run_says_that_intervals_are_uncorrected(answered):
    footnote = charts(synthetic_run(answered=answered))["forest"].footnote
    assert ("multiple comparisons" in footnote) != answered


def test_the_forest_marks_the_deciding_rival_and_draws_a_control_hollow():
    rival, control = verdict("refuted", (0.6, 0.7)), verdict(id="c", role="control")
    axes = plotted(charts(with_claims([control, rival], [answer(rival)]))["forest"].panels[0])
    assert [t.get_text() for t in axes.texts if t.get_weight() == "bold"] == ["refuted"]
    assert "supported" not in [text.get_text() for text in axes.texts]
    (hollow,) = (x for x in axes.lines if x.get_marker() == "o" and x.get_mfc() == PAPER)
    assert hollow.get_xdata() == pytest.approx([5])


def test_each_of_many_models_gets_a_panel_with_the_first_for_reference():
    run = synthetic_run(models=[f"m{n}" for n in range(13)])
    found = charts(run)
    shown = ("curve rotated accuracy", "training", "accuracy by class")
    assert [len(found[name].panels) for name in shown] == [13, 13, 13]
    axes = plotted(found["curve rotated accuracy"].panels[4])
    cells = {c.model: (90, round(100 * c.mean, 6)) for c in run.summary.cells if c.level == 90}
    assert axes.get_title() == "m4"
    assert [model for model, spot in cells.items() if spot in spots(axes)] == ["m0", "m4"]
    assert len(plotted(found["cost flops"].panels[0]).texts) == 13


def test_every_model_has_a_contrast_of_four_and_a_half_with_a_dark_page():
    def luminance(colour):  # WCAG 2
        rgb = np.array(to_rgb(dark_colours()[colour]))
        linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    dimmest = min(luminance(pen.colour) for pen in pens(map(str, range(14))).values())
    assert dimmest / luminance(PAPER) >= 4.5


def test_one_mistake_in_a_near_perfect_run_does_not_fill_the_axis():
    axes = Figure().add_subplot()
    axes.plot([99.99, 100])
    marks.accuracy_axis(axes)
    assert axes.get_ylim() == pytest.approx((99.685, 100.015))


def test_a_figure_sets_published_figures_apart_under_their_whole_labels():
    label = "Two 9×9 convolutions with global pooling, on affNIST at full size"
    theirs = Published(label=label, value=0.94, source="A paper")
    chart = charts(with_summary(synthetic_run(), published=[theirs]))["clean"]
    texts = [" ".join(text.get_text().split()) for text in plotted(chart.panels[0]).texts]
    assert {label, "Ours, from this run", "Published: other data, sizes or training"} < set(texts)
    assert "Ours are on bugs" in chart.footnote


def test_the_drop_is_clean_minus_the_mean_over_levels():
    run = synthetic_run(models=["capsnet"])
    clean, *turned = (cell.mean for cell in run.summary.cells)
    axes = plotted(charts(run)["drop from clean"].panels[0])
    assert (round(100 * (clean - np.mean(turned)), 6), 0.5) in spots(axes)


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
    monkeypatch.setattr(fonts, "TRUETYPE_CJK", [])
    monkeypatch.setattr(fonts, "OTHER_CJK", [])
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
    png = export.draw(charts(synthetic_run(**shape))[name], with_svg=False).png
    pixels = np.asarray(Image.open(BytesIO(png)).convert("L"))
    assert pixels.min() < 100
    assert min(pixels[[0, -1]].min(), pixels[:, [0, -1]].min()) == 255


def test_a_trend_has_a_line_for_each_number_of_images_seen_even_at_equal_epochs():
    sizes, leads = {"small": 10_000, "large": 90_000}, {"long": (0.01, 0.02), "short": (0.03, 0.04)}
    verdicts = [
        verdict(
            means=(0.7 + lead, 0.7), model=m, id=m + r, claim=m + r, under={"regime": r}
        )
        for r in leads
        for m, lead in zip(sizes, leads[r], strict=True)
    ]  # fmt: skip
    shape = {"models": [*sizes, "cnn"], "regimes": dict.fromkeys(leads, "")}
    run = with_claims(verdicts, map(answer, verdicts), **shape)
    trials = [trial.model_dump() for trial in run.summary.trials]
    for trial in trials:
        trial["training"]["parameters"] = sizes.get(trial["model"], 1)
        trial["training"]["examples"] = {"long": 4000, "short": 400}[trial["regime"]]
    (panel,) = charts(with_summary(run, trials=[TrialInfo(**t) for t in trials]))["trend"].panels
    lines = [line.get_ydata() for line in plotted(panel).lines]
    assert {(1, 2), (3, 4)} <= {tuple(np.round(line, 6)) for line in lines}

"""The tables, and the facts that the method and the limits must name."""

import inspect
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.refs import labels
from bench.refs.builtins import BUILTINS
from bench.report import caveats, definitions, method, wording
from bench.report.index import Index
from bench.report.render import csv, markdown
from bench.report.sections import report_page
from bench.report.tables.models import model_table
from bench.report.tables.published import published_table
from bench.report.tables.results import result_tables
from bench.store.facts import Component, Objective, Placement
from bench.store.metrics_file import metrics_frame
from tests.bench.report.synthetic import synthetic_run, with_summary


def method_of(run):
    return " ".join(method.paragraphs(Index(run)))


def changed(run, part, **changes):
    """The run with the same change to each of its models, regimes, conditions or trials."""
    return with_summary(
        run, **{part: [item.model_copy(update=changes) for item in getattr(run.summary, part)]}
    )


def with_data(run, **changes):
    return changed(
        run, "regimes", dataset=run.summary.regimes[0].dataset.model_copy(update=changes)
    )


def with_training(run, **changes):
    training = run.summary.trials[0].training.model_copy(update=changes)
    return changed(run, "trials", training=training)


def test_a_result_has_its_deviation_and_its_change_from_clean_with_the_best_in_bold():
    seeds = {
        "capsnet": {0: [1, 1, 1], 30: [0.74, 0.75, 0.76], 90: [0.2, 0.2, 0.2001]},
        "cnn": {0: [0.96, 0.98, 1], 30: [0.8] * 3, 90: [0.1] * 3},
    }
    run = synthetic_run()
    cells = [c.model_copy(update={"mean": seeds[c.model][c.level][1]}) for c in run.summary.cells]
    rows = [
        (c.model, c.regime, seed, c.condition, c.level, c.metric, value)
        for c in cells
        for seed, value in enumerate(seeds[c.model][c.level])
    ]
    run = replace(with_summary(run, cells=cells), metrics=metrics_frame(rows))
    (table,) = result_tables(Index(run))
    assert table.header == ["Model", "Clean", "30", "90"]
    assert [row[1:] for row in table.groups[0][1]] == [
        [("100.0", "", True), ("75.0 ± 1.0", "−25.0", False), ("20.0 ± <0.1", "−80.0", True)],
        [("98.0 ± 2.0", "", False), ("80.0", "−18.0", True), ("10.0", "−88.0", False)],
    ]


def test_published_scores_are_in_a_group_of_their_own():
    (_, ours), (_, theirs) = published_table(Index(synthetic_run(extras=True))).groups
    assert [row[0].text for row in ours] == ["capsnet", "cnn"]
    assert [cell.text for cell in theirs[0]] == ["Theirs", "99.75%", "0.25%", "A paper"]


@pytest.mark.parametrize("names", [[], ["north", "2.10"]])
def test_levels_are_printed_in_full_or_by_name_everywhere(names):
    levels, shown = ([0, 1], names) if names else ([202401011200, 202401011201], None)
    shown = shown or list(map(str, levels))
    run = synthetic_run(conditions={"site": (levels, ["accuracy"])})
    clean, site = run.summary.conditions
    site = site.model_copy(update={"names": names, "own_examples": True, "by": "site"})
    run = with_summary(run, conditions=[clean, site])
    page, (table,) = report_page(run), result_tables(Index(run))
    curve = next(chart for chart in page.charts if chart.name.startswith("curve"))
    assert table.header[1:] == list(curve.panels[0].ticks.values()) == shown
    assert len({point.seeds[0] for point in curve.panels[0].series[0].points}) == 2
    assert all(f",{text}" in csv.render(table) for text in shown)
    assert all(text in Index(run).levels("site", levels) for text in shown)
    assert not re.search(r"\de\+", markdown.render(page))


@settings(derandomize=True, database=None, max_examples=60)
@given(st.decimals(-(10**9), 10**9, places=4) | st.integers(-(2**53), 2**53))
def test_a_printed_level_is_the_number_that_was_typed(typed):
    assert float(wording.level(float(typed)).replace("−", "-")) == float(typed)


@pytest.mark.parametrize(("x", "text"), [(8 / 255, "8/255"), (0.2, "0.2"), (0.1 + 0.2, "0.3")])
def test_a_level_has_no_rounding_noise(x, text):
    assert wording.level(x) == text


@pytest.mark.parametrize(("x", "text"), [(0, "0"), (8_215_568, "8.22M"), (999_999, "1M")])
def test_large_numbers_take_a_prefix(x, text):
    assert wording.large(x) == text


@pytest.mark.parametrize(
    ("placement", "fill"),
    [
        ({"background": (0, 0, 0)}, "black"),
        ({"background": (1,)}, "white"),
        ({"background": (0, 0.5, 1)}, "(0, 0.5, 1)"),
        ({"background": (0,), "reflected": True}, "reflection"),
    ],
)
def test_the_method_names_the_fill_only_where_images_are_moved(placement, fill):
    preparation = Placement(size=(20, 20), resized=False, edge=0, **placement)
    run = with_data(synthetic_run(), preparation=preparation)
    assert fill not in method_of(run)
    assert fill in method_of(changed(run, "conditions", perturbation=Component(use="rotate")))


@pytest.mark.parametrize(
    ("change", "fact"),
    [
        (lambda run: with_training(run, pretrained=True), "pretrained"),
        (lambda run: with_training(run, decoder_parameters=118_464), "118k"),
        (lambda run: with_data(run, test_copies=37), "37 images"),
        (lambda run: with_data(run, component=Component(use="mnist")), "MNIST"),
        (lambda run: changed(run, "trials", recipe={"lr": 1, "precision": "bf16"}), "bfloat16"),
        (lambda run: changed(run, "models", reference={"use": "capsnet"}), "margin loss"),
        (lambda run: changed(run, "models", weights="w.pt"), "w.pt"),
        (
            lambda run: changed(
                run, "models", tuned_for=[Objective(metric="swap_auroc", condition="swapped")]
            ),
            "swap AUROC under swapped",
        ),
    ],
)
def test_the_method_names_a_fact_only_when_it_holds(change, fact):
    assert fact not in method_of(synthetic_run())
    assert fact in method_of(change(synthetic_run()))


def test_the_table_of_models_marks_a_pretrained_backbone():
    table = model_table(Index(with_training(synthetic_run(), pretrained=True)))
    assert [row[0].note for row in table.groups[0][1]] == ["pretrained"] * 2


def test_a_regime_is_described_by_the_data_that_its_trials_really_saw():
    index = Index(synthetic_run(regimes={"a": "", "b": "mine.py:warp", "half": "rotate"}))
    assert definitions.augmentation(index.regimes["b"]) == "mine.py:warp up to 45"
    text = definitions.regime(index, index.regimes["half"])
    assert text == "3 epochs on 2,000 photos; rotations of up to 45°"


@pytest.mark.parametrize(("parameters", "warned"), [(215_000, False), (36_000, True)])
def test_a_rival_of_another_size_is_listed_as_a_limit(parameters, warned):
    run = synthetic_run()
    *others, cnn = run.summary.trials
    training = cnn.training.model_copy(update={"parameters": parameters})
    run = with_summary(run, trials=[*others, cnn.model_copy(update={"training": training})])
    assert any("not matched in size" in line for line in caveats.limits(Index(run))) == warned


def test_every_built_in_has_a_label():
    assert labels.MODELS.keys() == BUILTINS["model"].keys()
    assert labels.DATASETS.keys() == BUILTINS["dataset"].keys()
    assert labels.PERTURBATIONS.keys() == BUILTINS["perturbation"].keys()


def test_the_labels_have_the_models_own_weight_of_the_reconstruction():
    from bench_models.baselines.cnn import CNN
    from bench_models.capsnet import CapsNet

    weights = {inspect.signature(m).parameters["reconstruction"].default for m in (CapsNet, CNN)}
    assert weights == {labels.RECONSTRUCTION_WEIGHT}


def test_the_method_tells_of_subsets_and_of_tuning_with_a_stop():
    run = synthetic_run(models=["a"], regimes={"front": "", "low": ""})
    regimes = [
        own.model_copy(update={"dataset": own.dataset.updated(where=own.name, train=size)})
        for own, size in zip(run.summary.regimes, (528, 768), strict=True)
    ]
    trials = [t.updated(recipe=t.recipe | {"stop_at": 0.8}) for t in run.summary.trials]
    models = [model.updated(tuned=True) for model in run.summary.models]
    index = Index(with_summary(run, regimes=regimes, trials=trials, models=models))
    text = " ".join(method.paragraphs(index))
    assert "528 to 768 training" in text
    assert "the learning rate that reached 80% on validation data soonest" in text

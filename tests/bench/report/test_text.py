import inspect
from dataclasses import replace

import pytest

from bench.report import caveats, comparisons, glossary, method, wording
from bench.report.index import Index
from bench.report.result_tables import result_tables
from bench.store.metrics_file import metrics_frame
from tests.bench.report.synthetic import synthetic_run, verdict, with_summary


def built_in(run, **references):
    models = [m.model_copy(update={"reference": references[m.name]}) for m in run.summary.models]
    return with_summary(run, models=models)


def method_of(run):
    return " ".join(method.paragraphs(Index(run)))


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
    assert [row[1:] for row in table.groups[0].rows] == [
        [("100.0", "", True), ("75.0 ± 1.0", "−25.0", False), ("20.0 ± <0.1", "−80.0", True)],
        [("98.0 ± 2.0", "", False), ("80.0", "−18.0", True), ("10.0", "−88.0", False)],
    ]


@pytest.mark.parametrize(
    ("called", "words"), [("noisy photos", "on noisy photos"), ("such photos", "under noisy")]
)
def test_a_condition_is_an_adjective_where_its_suite_uses_it_as_one(called, words):
    run = synthetic_run()
    conditions = run.summary.conditions
    noisy = conditions[0].model_copy(update={"name": "noisy", "called": called})
    assert Index(with_summary(run, conditions=[*conditions, noisy])).under("noisy") == words


def test_the_method_gives_the_decoder_the_losses_and_each_arms_seeds():
    run = built_in(synthetic_run(), capsnet={"use": "capsnet"}, cnn={"use": "cnn"})
    capsnet, *_, cnn, other = run.summary.trials
    training = capsnet.training.model_copy(update={"decoder_parameters": 118_464})
    trials = [capsnet.model_copy(update={"training": training}), cnn, other]
    text = method_of(with_summary(run, trials=trials, first_seed=100))
    assert "capsnet (200k parameters and a decoder of 118k)" in text
    assert "the margin loss plus 0.0005 times" in text
    assert "cross-entropy for cnn" in text
    assert "with 1 to 2 seeds, numbered from 100" in text
    assert "looks were planned at 5 and 10 seeds" in text
    assert "Holm" not in text


def test_the_glossary_has_the_models_own_weight_of_the_reconstruction():
    from bench_models.baselines.cnn import CNN
    from bench_models.capsnet import CapsNet

    weights = {inspect.signature(m).parameters["reconstruction"].default for m in (CapsNet, CNN)}
    assert weights == {glossary.RECONSTRUCTION}


def test_settings_are_put_in_words_and_a_plug_ins_are_left_alone():
    assert glossary.steps("mine.py:warp (a: 1, b: 2) up to 3, shift up to 2") == [
        "mine.py:warp (a: 1, b: 2) up to 3",
        "shifts of up to 2 pixels",
    ]
    assert "differ in their parts" in glossary.phrase("objects (count: 24000, parts: different)")


def test_the_method_gives_the_data_the_recipe_and_who_was_tuned():
    text = method_of(synthetic_run(image_shape=(3, 16, 28)))
    assert "4,000 training, 200 validation and 500 test photos in 3 classes" in text
    assert "colour images of 16×28 pixels" in text
    assert "with 3 seeds, in batches of 64 photos, in the regime plain (3 epochs on 4,000" in text
    assert "was Adam. The learning rate rose linearly to 0.003 over the first quarter" in text
    assert "capsnet had no tuning on record; cnn had the learning rate tuned on validation" in text


def test_a_regime_is_described_by_the_data_that_its_trials_really_saw():
    index = Index(synthetic_run(regimes={"a": "", "b": "", "half": "rotate up to 45"}))
    text = method.regime_definition(index, index.regimes["half"])
    assert text == "3 epochs on 2,000 photos; rotations of up to 45°"


@pytest.mark.parametrize(("parameters", "warned"), [(215_000, False), (36_000, True)])
def test_a_baseline_of_another_size_is_listed_as_a_limit(parameters, warned):
    run = synthetic_run()
    *others, cnn = synthetic_run(seeds=1).summary.trials
    training = cnn.training.model_copy(update={"parameters": parameters})
    run = with_summary(run, trials=[*others, cnn.model_copy(update={"training": training})])
    assert any("not matched in size" in line for line in caveats.limits(Index(run))) == warned


@pytest.mark.parametrize(("x", "text"), [(0, "0"), (8_215_568, "8.22M"), (999_999, "1M")])
def test_large_numbers_take_a_prefix(x, text):
    assert wording.large(x) == text


def test_no_interval_goes_beyond_what_its_metric_can_be():
    run = synthetic_run(models=["capsnet"], conditions={}, extras=True)
    cells = [run.summary.cells[0].model_copy(update={"high": 1.00006})]
    run = replace(with_summary(run, cells=cells), verdicts=[verdict(low=-1.167, high=1.084)])
    index = Index(run)
    assert index.summary.cells[0].high == 1
    assert comparisons.claim_results(index)[0].contrasts[0].interval == "−100.0 to +100.0"

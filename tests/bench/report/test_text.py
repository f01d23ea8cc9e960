import inspect
from dataclasses import replace

import pytest

from bench.report import caveats, comparisons, glossary, method, rankings, wording
from bench.report.answer_tables import claim_table, verdict_table
from bench.report.index import Index
from bench.report.result_tables import result_tables
from bench.store.answers import Rank, Ranking
from bench.store.run_folder import metrics_frame
from tests.bench.report.synthetic import answer, synthetic_run, verdict, with_claims, with_summary


def claim_of(*verdicts, answered=True):
    answers = [answer(verdicts[-1])] * answered
    (claim,) = comparisons.claim_results(Index(with_claims(list(verdicts), answers)))
    return claim


def built_in(run, **references):
    models = [m.model_copy(update={"reference": references[m.name]}) for m in run.summary.models]
    return with_summary(run, models=models)


def method_of(run):
    return " ".join(method.paragraphs(Index(run)))


def test_rivals_gates_and_controls_are_apart_and_only_a_rival_can_be_supported():
    control = verdict(id="c", baseline="uniform", role="control")
    gate = verdict(id="g", baseline="untrained", role="gate", margin=0, confidence=0.9875)
    rival = verdict("refuted", (0.6, 0.7), confidence=0.9875)
    table = claim_table(claim_of(control, gate, rival))
    assert [(heading, tuple(row[-1])) for heading, (row,) in table.groups] == [
        ("Rivals (3 seeds, 98.75% intervals)", ("refuted", "decides", True)),
        ("Gates (3 seeds, 98.75% intervals)", ("passed", "", False)),
        ("Controls, not counted (3 seeds, 95% intervals)", ("ahead", "", False)),
    ]


@pytest.mark.parametrize(
    ("low", "high", "printed"),
    [
        (-0.0118, -0.0004, "−1.18 to −0.04"),
        (-0.005, 0.00996, "−0.500 to +0.996"),
        (0.03, 0.07, "+3.0 to +7.0"),
    ],
)
def test_rounding_never_takes_an_interval_onto_zero_or_the_margin(low, high, printed):
    assert claim_of(verdict(low=low, high=high)).contrasts[0].interval == printed


def test_a_claim_says_when_lower_is_better():
    claim = claim_of(verdict(means=(0.2, 0.5), under={"metric": "spread"}, higher_is_better=False))
    assert claim.terms == "Claimed: lower. Margin: 0.01."
    assert claim.contrasts[0].interval == "−0.320 to −0.280"


@pytest.mark.parametrize(
    ("answered", "low", "high", "remark"),
    [
        (True, -0.03, 0.005, "any lead is under the margin"),
        (True, -0.03, 0.02, ""),
        (False, 0.001, 0.02, "not significant after Holm's correction"),
        (False, -0.03, 0.005, ""),
    ],
)
def test_an_inconclusive_verdict_is_squared_with_its_interval(answered, low, high, remark):
    claim = claim_of(verdict("inconclusive", low=low, high=high), answered=answered)
    assert claim.contrasts[0].remark == remark


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ({}, {"condition": "clean"}, ["capsnet (rotated)", "capsnet (clean)"]),
        ({"levels": [30]}, {"levels": [90]}, ["capsnet (level 30)", "capsnet (level 90)"]),
        ({}, {"regime": "turned"}, ["capsnet", "capsnet@turned"]),
        (
            {"metric": "probe/3"},
            {"metric": "probe/1"},
            ["capsnet (iteration 3)", "capsnet (iteration 1)"],
        ),
    ],
)
def test_a_model_compared_with_itself_is_named_by_what_differs(first, second, names):
    same = verdict(baseline="capsnet")
    sides = (same.sides[0].model_copy(update=first), same.sides[1].model_copy(update=second))
    (contrast,) = claim_of(same.model_copy(update={"sides": sides})).contrasts
    assert [contrast.model, contrast.baseline] == names


def test_the_verdict_table_footnotes_caveats_and_gives_the_p_that_decided():
    claim = claim_of(verdict(), verdict("equivalent", caveats=["Both sides are at chance."]))
    table = verdict_table([("", claim)])
    ends = [[entry.text for entry in row[-2:]] for row in table.groups[0].rows]
    assert ends == [["0.004", "supported"], ["0.030", "equivalent (1)"]]
    assert table.caption.endswith("(1) Both sides are at chance.")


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


def test_each_family_has_a_leader_and_names_who_ties_with_it():
    routed = {
        name: {"use": "capsnet", "routing": {"use": name}} for name in ("em", "self", "graph")
    }
    references = routed | {"cnn": {"use": "cnn"}, "global": {"use": "cnn-global"}}

    def ranking(condition, order, ties, one_seed=()):
        ranks = [
            Rank(
                model=m,
                regime="plain",
                rank=n,
                mean=1 / n,
                low=None if m in one_seed else 0,
                high=None if m in one_seed else 1,
                tied_with=ties.get(n, []),
            )
            for n, m in enumerate(order.split(), 1)
        ]
        return Ranking(condition=condition, metric="accuracy", ranks=ranks)

    ranked = [
        ranking("clean", "cnn em self global graph", {2: [3], 3: [2]}),
        ranking("rotated", "em cnn self global graph", {1: [2, 3], 2: [1], 3: [1]}),
    ]
    run = built_in(synthetic_run(models=list(references)), **references)
    assert rankings.leaders(Index(with_summary(run, rankings=ranked))) == [
        (
            "Routings",
            "em leads, tied with self: each is first or tied for first in 2 of 2 rankings.",
        ),
        ("CNNs", "cnn leads, with no tie: it is first or tied for first in 2 of 2 rankings."),
    ]

    # What can't be tested is stored as tied, however far behind it is.
    ties = {1: [2, 3], 2: [1, 3], 3: [1, 2], 4: [5], 5: [4]}
    ranked = [ranking("clean", "self graph em cnn global", ties, one_seed=["em", "cnn"])]
    index = Index(with_summary(run, rankings=ranked))
    assert [text for _, text in rankings.leaders(index)] == [
        "self leads, tied with graph. It is untested against em: a test needs two seeds.",
        "cnn leads. It is untested against global: a test needs two seeds.",
    ]
    routings = rankings.standings(index, ranked[0])["Routings"]
    assert [standing.word for standing in routings] == ["leads", "ties", "untested"]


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

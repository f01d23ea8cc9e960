from dataclasses import replace

import pytest

from bench.report import caveats, comparisons, method, wording
from bench.report.answer_tables import ranking_table, verdict_table
from bench.report.index import Index
from bench.report.result_tables import result_tables
from tests.bench.report.synthetic import synthetic_run, verdict, with_summary


def claim_of(*verdicts, **shape):
    (claim,) = comparisons.claim_results(
        Index(replace(synthetic_run(**shape), verdicts=list(verdicts)))
    )
    return claim


@pytest.mark.parametrize(
    ("ruling", "means", "effect", "words"),
    [
        ("supported", (0.75, 0.7), "+5.0 pt", "higher than cnn, as claimed: 75.0% against 70.0%"),
        ("refuted", (0.6, 0.7), "−10.0 pt", "lower than cnn, contrary to the claim: 60.0%"),
        ("equivalent", (0.9926, 0.9933), "−0.07 pt", "within 1 point of cnn: 99.26% against"),
        ("inconclusive", (0.71, 0.7), "+1.0 pt", "can't separate capsnet from cnn"),
        ("untested", (0.7, None), "–", "3 seeds of capsnet and 0 seeds of cnn"),
    ],
)
def test_each_verdict_is_put_in_words_with_its_numbers(ruling, means, effect, words):
    (contrast,) = claim_of(verdict(ruling, means)).contrasts
    assert contrast.effect == effect
    assert words in contrast.sentence


def test_the_headline_says_so_when_no_claim_is_supported():
    run = replace(synthetic_run(), verdicts=[verdict("refuted"), verdict("equivalent")])
    assert comparisons.headline(Index(run)).endswith(
        ": none supported, 1 refuted and 1 equivalent."
    )


def test_a_lower_score_supports_a_claim_when_lower_is_better():
    lower = verdict(means=(0.2, 0.5), under={"metric": "spread"}, higher_is_better=False)
    claim = claim_of(lower)
    assert "Claimed: lower" in claim.terms
    assert "lower than cnn, as claimed: 0.200 against 0.500" in claim.contrasts[0].sentence
    assert claim.contrasts[0].interval == "−0.320 to −0.280"


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"seeds_needed": 40}, "A new experiment would need about 40 seeds a side."),
        ({}, "More seeds can't settle it, only more test photos."),
        ({"low": 0.001}, "The gap does not survive Holm's correction. More seeds"),
    ],
)
def test_an_inconclusive_verdict_says_what_would_settle_it(changes, advice):
    (contrast,) = claim_of(verdict("inconclusive", (0.71, 0.7), **changes)).contrasts
    assert contrast.remarks.startswith(advice)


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
    table = verdict_table([claim])
    ends = [[entry.text for entry in row[-2:]] for row in table.groups[0].rows]
    assert ends == [["0.004", "supported"], ["0.030", "equivalent (1)"]]
    assert table.caption.endswith("(1) Both sides are at chance.")


def test_a_result_is_shown_with_its_interval_and_its_change_from_clean():
    run = synthetic_run(models=["capsnet"])
    means = {0: 0.98, 30: 0.75, 90: 0.2}
    cells = [
        cell.model_copy(update={"mean": mean, "low": mean - 0.01, "high": mean + 0.01})
        for cell in run.summary.cells
        for mean in [means[cell.level]]
    ]
    index = Index(with_summary(run, cells=cells))
    (table,) = result_tables(index)
    assert table.header == ["Model", "Clean", "30", "90"]
    assert table.groups[0].rows[0][1:] == [
        ("98.0 ± 1.0", ""),
        ("75.0 ± 1.0", "−23.0"),
        ("20.0 ± 1.0", "−78.0"),
    ]


def test_a_ranking_names_the_ranks_that_the_data_cannot_tell_apart():
    run = synthetic_run(models=list("abcde"), extras=True)
    ranking = run.summary.rankings[0]
    first = ranking.ranks[0].model_copy(update={"tied_with": [2, 3, 5]})
    ranking = ranking.model_copy(update={"ranks": [first, *ranking.ranks[1:]]})
    table = ranking_table(Index(run), ranking)
    sentence = comparisons.ranking_sentence(Index(run), ranking)
    assert table.groups[0].rows[0][-1].text == "2–3, 5"
    assert f"can't tell it from {ranking.ranks[1].model}, " in sentence


def test_the_method_gives_the_data_the_recipe_and_who_was_tuned():
    text = method.paragraph(Index(synthetic_run(image_shape=(3, 16, 28))))
    assert "4,000 training, 200 validation and 500 test photos in 3 classes" in text
    assert "16×28 colour" in text
    assert "(200k parameters) with 3 seeds each, for 3 epochs in batches of 64" in text
    assert "was Adam. The learning rate rose linearly to 0.003 over the first quarter" in text
    assert "tuned on validation data for cnn, but not for capsnet" in text


def test_a_regime_is_described_by_the_data_that_its_trials_really_saw():
    index = Index(synthetic_run(regimes={"a": "", "b": "", "half": "rotate up to 45"}))
    text = method.regime_definition(index, index.regimes["half"])
    assert text == "2,000 photos of bugs; 3 epochs; rotate up to 45"
    assert "on 2,000 to 4,000 of the training photos" in method.paragraph(index)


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

"""The wording of answers is the subject here."""

import pytest

from bench.report.answer_notes import check_sentence, passed_checks
from bench.store.answers import Called
from tests.bench.scoring.made_up import SPREAD, answered, table

CALLED = {"caps": {"called": Called(model="the CapsNet")}}


def test_a_sentence_gives_both_scores_and_how_the_other_rivals_came_out():
    tables = {"caps": table(0.66, 0), "pooled": table(0.92, 0), "cnn": table(0.66, 0.1)}
    tables |= {"mlp": table(0.4), "floor": table(0.1), "uniform": table(0.3)}
    answer = answered(tables, roles={"floor": "gate", "uniform": "control"}, facts=CALLED)
    assert answer.sentence == (
        "No. On rotated images the CapsNet scores 66.0%, against 92.0% for pooled. The difference "
        "is −26.0 points (−26.0 to −26.0) over 5 seeds, so it is worse. Against cnn it is "
        "inconclusive. Against mlp it is better."
    )


def test_a_lead_under_the_margin_says_why_it_is_no_yes():
    open_, small = (answered({"a": table(0.708, s), "b": table(0.7, s)}) for s in (0.005, 0.001))
    assert (open_.answer, small.answer) == ("open", "negligible")
    assert "there is a lead, but its estimate is under the margin of 1 point" in open_.sentence
    assert (
        "there is a lead, but its whole interval is under the margin of 1 point" in small.sentence
    )


def test_a_side_or_a_check_that_takes_only_some_levels_names_them():
    some = {name: {"all_levels": False} for name in ("a", "b", "bag")}
    tables = {"a": table(0.9), "b": table(0.7), "bag": table(0.1)}
    answer = answered(tables, facts=some, checks=[("bag", None, 0.2)])
    assert answer.sentence.startswith("Yes. On rotated images at levels 30 and 90, a scores 90.0%")
    assert "bag under rotated at levels 30 and 90 is 10.0%" in check_sentence(answer.checks[0])


def test_a_gate_that_decides_is_called_one():
    tables = {"a": table(0.7), "b": table(0.6), "floor": table(0.8)}
    answer = answered(tables, roles={"floor": "gate"}, facts={"b": {"trained": False}})
    assert "against 80.0% for floor, which is a gate." in answer.sentence


def test_a_models_name_and_a_metrics_proper_name_keep_their_letter_case():
    fixed = {name: {"fixed": True} for name in "ab"}
    sentence = answered({"a": None, "b": None}, facts=fixed).sentence
    assert sentence.startswith(
        "Untested. a (this one network) and b (this one network) need a score"
    )
    assert SPREAD.updated(label="Brier score").noun == "Brier score"


def test_a_lower_score_is_better_where_the_metric_says_so():
    sentence = answered({"a": table(0.2, 0), "b": table(0.5, 0)}, metric=SPREAD).sentence
    assert sentence == (
        "Yes. On rotated images a scores 0.200 in vote spread (the claim says lower), against "
        "0.500 for b. The difference is −0.300 (−0.300 to −0.300) over 5 seeds, so it is better."
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "words"),
    [
        ((100, 1100), (100, 100), "11 times the FLOPs of b"),
        ((100, 300), (250, 100), "1/2.5 of the parameters and 3.0 times the FLOPs of b"),
        ((200, 100), (100, 200), None),
        ((100, 100), (0, 0), None),
    ],
)
def test_a_more_than_twofold_difference_in_size_is_in_the_sentence(ours, theirs, words):
    sizes = {"a": ours, "b": theirs}
    facts = {name: {"parameters": p, "flops": f} for name, (p, f) in sizes.items()}
    sentence = answered({"a": table(0.9), "b": table(0.7)}, facts=facts).sentence
    assert sentence.endswith(f"it has {words}." if words else "so it is better.")


def test_passed_checks_against_several_models_share_a_sentence():
    tables = {"caps": table(0.7), "cnn": table(0.5), "bag": table(0.5)}
    (alone,) = answered(tables, checks=[("bag", 0.4, None)]).checks

    def against(model, value):
        other = alone.side.model_copy(update={"model": model})
        changes = {"minus": other, "min": -0.05, "max": 0.05, "value": value}
        return alone.model_copy(update=changes | {"passed": abs(value) <= 0.05})

    checks = [against("a", -0.011), alone, against("b", 0.2), against("c", 0.032)]
    assert list(passed_checks(checks)) == [
        "2 checks passed: the accuracy of bag under rotated minus that of another model must be "
        "from −5 to 5 points, and is −1.1 points for a and 3.2 points for c.",
        "A check passed: the accuracy of bag under rotated is 50.0%, and must be at least 40%.",
    ]


def test_an_invalid_answer_gives_its_causes_and_no_lead():
    tables = {"caps": table(0.744), "cnn": table(0.513), "trivial": table(0.574)}
    answer = answered(
        tables | {"bag": table(0.5504)},
        roles={"trivial": "gate"},
        facts=CALLED | {"cnn": {"at_chance": 4}},
        checks=[("bag", 0.45, 0.55)],
    )
    assert answer.sentence == (
        "Invalid. A check failed: the accuracy of bag under rotated is 55.04%, and must be from "
        "45 to 55%. cnn ended at chance in 4 of 5 seeds. cnn does not beat "
        "trivial, which is a gate: 51.3% against 57.4% in accuracy. So this experiment says "
        "nothing about the claim."
    )

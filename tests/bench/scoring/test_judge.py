import subprocess
import sys

import pytest

from bench.report.sentences import worded
from bench.scoring.judge import judged
from bench.store.answers import Answer, Comparison, MaskingSign
from tests.bench.scoring.made_up import SPREAD, answered, table

WIN = {"caps": table(0.9), "cnn": table(0.7)}
SIGN = MaskingSign(model="m", regime="plain", condition="rotated", kind="no-gradient", found=True)


def causes(answer):
    return [(cause.kind, cause.side.model) for cause in answer.causes]


@pytest.mark.parametrize(
    ("values", "low", "high", "passed"),
    [
        (table(0.5), 0.45, 0.55, True),
        (table(0.55), 0.45, 0.55, True),
        (table(0.969), 0.45, 0.55, False),
        (table(0.3), 0.45, None, False),
        (table(0.3), None, 0.55, True),
        (table(0.5, seeds=1), 0.45, 0.55, True),
        (None, None, 0.55, False),
        (table(float("nan")), None, 0.55, False),
    ],
)
def test_a_check_that_fails_or_cannot_be_measured_voids_the_answer(values, low, high, passed):
    answer = answered(WIN | {"bag": values}, checks=[("bag", low, high)])
    assert answer.answer == ("yes" if passed else "invalid")
    assert causes(answer) == ([] if passed else [("check", "bag")])


@pytest.mark.parametrize(
    ("name", "at_chance", "word"),
    [
        ("caps", 3, "invalid"),
        ("cnn", 3, "invalid"),
        ("cnn", 2, "yes"),
        ("floor", 5, "yes"),
        ("other", 5, "yes"),
    ],
)
def test_a_model_or_rival_at_chance_in_most_seeds_voids_the_answer(name, at_chance, word):
    answer = answered(
        WIN | {"floor": table(0.1), "other": table(0.1)},
        roles={"floor": "gate", "other": "control"},
        facts={name: {"at_chance": at_chance}},
    )
    assert answer.answer == word


@pytest.mark.parametrize(
    ("model", "rival", "word"),
    [
        (table(0.744), table(0.513), "invalid"),  # shown to be under the gate
        (table(0.744), table(0.574), "invalid"),  # shown to be the same
        (table(0.744), table(0.55, 0.06), "invalid"),  # undecided, but its mean is under
        (table(0.744), table(0.6, 0.06), "yes"),
        (table(0.744), table(0.579), "yes"),  # a gate has no margin
        (table(0.6, 0.1), table(0.55, 0.06), "open"),  # more seeds may clear the rival
    ],
)
@pytest.mark.parametrize("lower", [False, True])
def test_no_lead_is_reported_over_a_rival_that_fails_a_gate(model, rival, word, lower):
    tables = {"caps": model, "cnn": rival, "trivial": table(0.574, 0)}
    options = {"metric": SPREAD} if lower else {}
    tables = {name: 1 - values for name, values in tables.items()} if lower else tables
    answer = answered(tables, roles={"trivial": "gate"}, **options)
    assert answer.answer == word
    assert causes(answer) == ([("gate", "cnn")] if word == "invalid" else [])


@pytest.mark.parametrize(
    ("name", "word", "verdicts"),
    [
        ("caps", "invalid", ["invalid", "invalid"]),
        ("cnn", "invalid", ["invalid", "invalid"]),
        ("other", "yes", ["supported", "invalid"]),
    ],
)
def test_a_masked_gradient_voids_what_rests_on_it(name, word, verdicts):
    answer = answered(
        WIN | {"other": table(0.1)}, roles={"other": "control"}, facts={name: {"masking": [SIGN]}}
    )
    assert (answer.answer, [c.verdict for c in answer.comparisons]) == (word, verdicts)


def test_a_collapsed_model_is_no_negative_control_unless_its_accuracy_is_what_is_checked():
    tables = {"caps": table(0.2), "cnn": table(0.4), "bag": table(0.5)}
    options = {"facts": {"bag": {"at_chance": 3}}, "checks": [("bag", 0.45, 0.55)]}
    assert causes(answered(tables, metric=SPREAD, **options)) == [("at-chance", "bag")]
    assert causes(answered(tables, **options)) == []


def test_the_warnings_about_a_checks_trials_are_caveats_of_the_answer():
    facts = {"bag": {"warnings": {"ended at chance": 2}}}
    answer = answered(WIN | {"bag": table(0.5)}, facts=facts, checks=[("bag", 0.45, 0.55)])
    assert answer.caveats == ["2 of 5 trials of bag ended at chance."]


def test_one_fixed_network_needs_no_second_seed_but_a_trained_one_does():
    tables = {"caps": table(0.9, seeds=1), "cnn": table(0.7)}
    assert answered(tables).answer == "untested"
    fixed = answered(tables, facts={"caps": {"fixed": True}})
    assert (fixed.answer, fixed.seeds) == ("yes", 5)


def test_the_stored_variance_components_are_enough_to_decide_again():
    answer = answered({"caps": table(0.73, 0.01), "cnn": table(0.7, 0.01)})
    stored = Answer.model_validate_json(answer.model_dump_json())
    (comparison,) = (
        Comparison.model_validate_json(c.model_dump_json()) for c in answer.comparisons
    )
    assert worded(judged(stored.updated(comparisons=[comparison]))) == answer
    stricter = judged(stored.updated(comparisons=[comparison.updated(margin=0.1)]))
    assert (answer.answer, stricter.answer) == ("yes", "negligible")


@pytest.mark.parametrize(("spread", "advised"), [(0.03, True), (0.3, False)])
def test_no_more_seeds_are_advised_than_a_run_can_train(spread, advised):
    (found,) = answered({"caps": table(0.52, spread), "cnn": table(0.5, spread)}).comparisons
    assert found.verdict == "inconclusive"
    assert (found.seeds_needed is not None) == advised


@pytest.mark.slow
def test_the_rule_and_its_wording_need_no_torch():
    code = "import sys, bench.scoring.judge, bench.report.sentences; exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
